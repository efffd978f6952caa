"""How the store's tables are laid out, indexed, migrated and dumped."""
