"""Normalising text and finding mentions. Pure: no database, model or file."""
