"""Removing erased bytes from Postgres's files."""
