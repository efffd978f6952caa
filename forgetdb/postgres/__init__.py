"""The only code that speaks SQL: queries, migrations and the embedded server."""

from forgetdb.postgres.database import Database
from forgetdb.postgres.transaction import Transaction

__all__ = ["Database", "Transaction"]
