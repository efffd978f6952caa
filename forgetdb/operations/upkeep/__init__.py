"""Backups, indexes, scrubs and the store at a glance."""
