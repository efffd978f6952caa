"""What rows and their keys settle, at each step of a forget. `table_rules.py` is the way in."""
