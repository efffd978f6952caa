"""Proposes a data map from the catalog and a sample of values."""
