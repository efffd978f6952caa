"""The command line. It is thin, and uses the public API only."""

from forgetdb.cli import auditing, demo, erasing, naming, serving, storing, upkeep
from forgetdb.cli.app import app, main

__all__ = ["app", "auditing", "demo", "erasing", "main", "naming", "serving", "storing", "upkeep"]
