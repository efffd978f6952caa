"""Finding what has come back, and erasing it again."""
