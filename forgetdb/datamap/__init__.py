"""The data map as plain data: whose the rows of each table are, its file, and how a schema differs from it."""
