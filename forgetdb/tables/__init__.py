"""An application's tables: all that knows of rows, keys, cascades and triggers."""
