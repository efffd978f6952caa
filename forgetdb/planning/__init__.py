"""What to delete, keep or review. Pure: the store is seen only through the protocols in `collections`."""
