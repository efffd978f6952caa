"""Attaching an application's tables, and mapping its database."""
