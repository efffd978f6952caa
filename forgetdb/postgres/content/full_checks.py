"""Where the last full check of a namespace stood among Postgres's transactions, and what was written since."""

from forgetdb.postgres.content.queries import Queries, suffix

_MOST_TRANSACTIONS = 2**30
"""A row's `xmin` has 32 bits, so it can be compared with a mark that is no older than this."""


def written_since(mark: int, row: str = "t") -> str:
    """SQL for a row that the mark's snapshot did not see. It goes by `xmin`, which no writer can choose."""
    return f"age({row}.xmin) <= age(CAST('{int(mark)}' AS xid8)::xid)"


class FullChecks(Queries):
    @property
    def _name(self) -> str:
        return f"full check of {suffix(self.namespace)}"

    def mark(self) -> int:
        """Gives the oldest transaction that this one's snapshot may not see."""
        return int(self._run("SELECT pg_snapshot_xmin(pg_current_snapshot())::text").scalar_one())

    def note(self, check: str) -> None:
        self._run(
            """INSERT INTO forgetdb.settings
               VALUES (:name, concat_ws(' ', pg_current_xact_id()::xid, CAST(:check AS text)))
               ON CONFLICT (name) DO UPDATE SET value = excluded.value""",
            name=self._name,
            check=check,
        )

    def last(self) -> str | None:
        """A note that a restore has copied is passed over, since its transactions were another server's."""
        query = "SELECT value FROM forgetdb.settings WHERE name = :name AND split_part(value, ' ', 1) = xmin::text"
        value = self._run(query, name=self._name).scalar()
        return str(value).partition(" ")[2] if value else None

    def is_comparable(self, mark: int) -> bool:
        """On Citus each worker counts its own transactions."""
        has_citus = self._run("SELECT 1 FROM pg_extension WHERE extname = 'citus'").first()
        return not has_citus and 0 <= self.mark() - mark < _MOST_TRANSACTIONS

    def has_written(self, table: str, mark: int) -> bool:
        query = f"SELECT 1 FROM forgetdb.{table} t WHERE namespace = :namespace AND {written_since(mark)} LIMIT 1"
        return bool(self._run(query).first())
