"""Conversations and agents' state. A thread is one document, however many rows store or repeat its messages."""
