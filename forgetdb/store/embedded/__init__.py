"""A private Postgres server in a folder."""

from forgetdb.store.embedded.server import EmbeddedServer

__all__ = ["EmbeddedServer"]
