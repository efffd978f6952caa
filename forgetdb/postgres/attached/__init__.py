"""The SQL for tables that belong to an application."""
