"""The tables that an application already has, as one collection."""
