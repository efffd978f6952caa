"""Queries on what forgetdb stores, one module for each kind."""
