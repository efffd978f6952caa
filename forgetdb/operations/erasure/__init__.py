"""Planning, forgetting, reviewing, holding and allowing."""
