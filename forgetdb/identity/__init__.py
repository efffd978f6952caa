"""Who the target is: its names, twins and identifiers. Pure: the store is seen through protocols only."""
