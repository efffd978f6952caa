"""Adapters over the public API. Each imports its framework, so import only the one that you use."""
