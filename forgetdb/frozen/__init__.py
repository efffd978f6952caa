"""One module for each released format. None of them is ever edited."""
