"""The errors that forgetdb raises, but for the one that carries a receipt. Messages are one line, without
passwords or stored values.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence


class ForgetDBError(Exception):
    """The root of all forgetdb errors."""


class InvalidInput(ForgetDBError, ValueError):
    """An argument cannot be used. Nothing was changed."""


class BadFile(InvalidInput):
    """A file cannot be read or written. Nothing was changed."""


class AmbiguousName(InvalidInput):
    """A name stands for several entities or relations, listed in `candidates`."""

    def __init__(self, candidates: Sequence[str], known_by: Mapping[str, Sequence[str]] | None = None) -> None:
        self.candidates = sorted(candidates)
        self.known_by = dict(known_by or {})
        """Each one's names and identifiers. They stay out of the message, which may be logged."""
        super().__init__("the name is ambiguous; use one of: " + ", ".join(map(repr, self.candidates)))

    def __reduce__(self) -> tuple[type[AmbiguousName], tuple[object, ...]]:
        return type(self), (self.candidates, self.known_by)


class StalePlan(ForgetDBError):
    """The store changed, after the plan was made, in a way that affects the plan."""


class LargeErasure(ForgetDBError):
    """A forget would remove an unusually large share of the store, and was not forced."""


class TableError(ForgetDBError):
    """An application's table cannot be read or changed as its mapping says. Nothing was changed."""


class TableBusy(TableError):
    """The application kept a lock on its table or rows for too long. Nothing was changed, so try again."""


class StoreError(ForgetDBError):
    """The database refused or failed an operation, or is not fit to hold a store."""

    def __init__(self, message: str, *, sqlstate: str = "") -> None:
        self.sqlstate = sqlstate
        super().__init__(message)


class StoreUnavailable(StoreError):
    """The database cannot be reached or started, or the connection was lost."""


class WrongKey(ForgetDBError):
    """The ledger key is missing, too short, or not the one the store was made with."""


class BrokenLedger(ForgetDBError):
    """Receipts were edited, removed or reordered."""


class ModelError(ForgetDBError):
    """An embedder or reader cannot be loaded, misbehaves, or does not fit the store."""


class PartlyEmbedded(UserWarning):
    """A search ran while some triplets had no vector, and so could not find them."""


class IgnoredColumns(UserWarning):
    """A file of triplets has its subjects under `name`, and a column beside it that may tell namesakes apart."""


class UnattachedTables(UserWarning):
    """A forget found nothing, while the database has tables with text that are not attached."""
