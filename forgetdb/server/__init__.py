"""The HTTP service and its workbench, over the public API only. Needs the `server` extra."""
