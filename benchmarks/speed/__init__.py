"""Speed and scale, as ratios to upstream LMLM's method in the same run. Run with `make bench-speed`."""
