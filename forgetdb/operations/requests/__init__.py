"""A request's status and its certificate."""
