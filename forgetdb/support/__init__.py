"""What any layer may need: errors, limits, wording and files."""
