"""What each closure removes and what it costs, over five topologies. Run with `make bench`."""
