"""Reads a document into blocks: messages, quotes, records, rows and sections. Each family has one small reader."""
