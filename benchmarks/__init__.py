"""Measurements that are too long or too noisy for tests. Run each as `python -m benchmarks.NAME`."""
