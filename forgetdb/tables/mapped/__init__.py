"""The tables of a data map, as whole rows: whose they are, and what becomes of them."""
