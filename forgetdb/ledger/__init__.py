"""The record of erasures: keyed hashes and counts, in a hash chain. Nothing here can be turned back into text."""
