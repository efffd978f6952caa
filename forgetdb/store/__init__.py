"""The only code that speaks SQL: queries, migrations and the embedded server."""

from forgetdb.store.database import Database
from forgetdb.store.transaction import Transaction

__all__ = ["Database", "Transaction"]
