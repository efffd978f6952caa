"""Trains the prose model, and measures it on documents that it was not trained on."""
