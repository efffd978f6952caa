"""The command line. It is thin, and uses the public API only."""

from forgetdb.cli import (
    alias_commands,
    audit_commands,
    data_commands,
    demo,
    entity_commands,
    forget_commands,
    map_commands,
    request_commands,
    rule_commands,
    serve_commands,
    table_commands,
    text_commands,
    upkeep_commands,
)
from forgetdb.cli.app import app, main

__all__ = [
    "alias_commands",
    "app",
    "audit_commands",
    "data_commands",
    "demo",
    "entity_commands",
    "forget_commands",
    "main",
    "map_commands",
    "request_commands",
    "rule_commands",
    "serve_commands",
    "table_commands",
    "text_commands",
    "upkeep_commands",
]
