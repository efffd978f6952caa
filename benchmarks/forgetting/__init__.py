"""What each closure removes and what it costs, over four topologies. Run with `make bench`."""
