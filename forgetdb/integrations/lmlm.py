"""A drop-in for upstream LMLM's database manager:

LlamaForLMLM.from_pretrained_with_db(path, db_manager=DatabaseManager(db))
"""

import re

from forgetdb import ForgetDB, ForgetDBError, InvalidInput

try:
    from lmlm.database.database_manager import DatabaseLookupError as _Upstream
except ImportError:

    class _Upstream(Exception):  # type: ignore[no-redef]
        def __init__(self, message: str, failure_type: str) -> None:
            super().__init__(message)
            self.failure_type = failure_type


_OPENING = re.compile(r"<\|db_entity\|>|\[dblookup\(")
_CALLS = (
    re.compile(r"<\|db_entity\|>(?P<subject>.*?)<\|db_relationship\|>(?P<relation>.*?)<\|db_return\|>", re.DOTALL),
    re.compile(r"""\[dblookup\(\s*['"](?P<subject>.*?)['"],\s*['"](?P<relation>.*?)['"]\s*\)\s*->""", re.DOTALL),
)
_LONGEST_CALL = 2_100


class DatabaseLookupError(_Upstream, ForgetDBError):  # type: ignore[misc]
    """No fact answers the call. Where the `lmlm` package is installed, this is also its error of that name."""


class DatabaseManager:
    """Answers an LMLM's calls from `db`, in that client's retrieval mode."""

    def __init__(self, db: ForgetDB) -> None:
        self.db = db
        self._threshold: float | None = None

    def init_topk_retriever(self, default_threshold: float | None = None, **_: object) -> None:
        """Upstream's threshold is a cosine between keys, and so applies under flat retrieval only."""
        self._threshold = default_threshold if self.db.retrieval == "flat" else None

    def retrieve_from_database(self, text: str, threshold: float | None = None) -> str:
        """The value for the last call in `text`. No threshold lets entity retrieval leave the entity."""
        start = max((opening.start() for opening in _OPENING.finditer(text)), default=0)
        call = next(filter(None, (form.match(text, start, start + _LONGEST_CALL) for form in _CALLS)), None)
        if not call:
            raise DatabaseLookupError("the text holds no whole lookup call", "no_match_found")
        try:
            subject, relation = call["subject"].strip(), call["relation"].strip()
            match = self.db.lookup(subject, relation, threshold=self._threshold if threshold is None else threshold)
        except InvalidInput as error:
            raise DatabaseLookupError(str(error), "no_match_found") from None
        if not match:
            raise DatabaseLookupError("no stored fact answers the call", "no_retrieval_data_found")
        return match.object
