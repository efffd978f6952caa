"""The real libraries whose tables can be attached. Their pins conflict with ours, so they run in another process."""
