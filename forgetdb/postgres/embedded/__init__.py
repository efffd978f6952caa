"""A private Postgres server in a folder."""

from forgetdb.postgres.embedded.server import EmbeddedServer

__all__ = ["EmbeddedServer"]
