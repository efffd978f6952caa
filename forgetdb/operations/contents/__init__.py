"""Writing and reading facts, documents, aliases and entities."""
