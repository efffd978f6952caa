"""Facts that other rows imply, scored by rules that the product is not given."""
