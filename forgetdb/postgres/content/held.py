"""Queries on the records that holds have kept."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from forgetdb.data.records import HeldRecord, Row, RowPart, TextRecord
from forgetdb.postgres.content.queries import Queries


def _written(held: HeldRecord) -> str:
    record = held.record
    fields: dict[str, object] = {"id": record.id, "cuts": held.cuts, "holds": held.holds}
    fields |= {name: getattr(record, name) for name in ("sources", "owners", "erased_labels")}
    if isinstance(record, Row):
        fields["triplet"] = record.triplet
    else:
        fields |= {"text": "" if record.part else record.text, "table": record.table, "key": record.key}
        fields["document"] = "" if record.part else record.document
    return json.dumps(fields, ensure_ascii=False)


def _read(mark: str, receipts: Sequence[str], written: str) -> HeldRecord:
    fields = json.loads(written)
    labels: dict[str, Any] = {name: tuple(fields[name]) for name in ("sources", "owners", "erased_labels")}
    record: Row | TextRecord
    if "triplet" in fields:
        record = Row(fields["id"], *fields["triplet"], **labels)
    else:
        part = RowPart(fields["table"], fields["key"], "", "", "", in_profile=False) if fields["table"] else None
        record = TextRecord(fields["id"], fields["text"], **labels, document=fields["document"], part=part)
    return HeldRecord(mark, record, tuple(receipts), tuple(map(tuple, fields["cuts"])), tuple(fields["holds"]))


class HeldRows(Queries):
    def _fetch(self, condition: str, **parameters: object) -> list[HeldRecord]:
        query = f"SELECT mark, receipts, record FROM forgetdb.held WHERE namespace = :namespace AND {condition}"
        return [_read(*row) for row in self._run(f"{query} ORDER BY position", **parameters)]

    def all(self) -> list[HeldRecord]:
        return self._fetch("true")

    def of_receipts(self, ids: Iterable[str]) -> list[HeldRecord]:
        return self._fetch("receipts && CAST(:ids AS text[])", ids=list(ids))

    def tables_by_hold(self) -> dict[str, set[str]]:
        """The application's tables in which each hold has kept rows."""
        query = """SELECT DISTINCT json_array_elements_text(fields -> 'holds'), fields ->> 'table'
                   FROM forgetdb.held, CAST(record AS json) fields
                   WHERE namespace = :namespace AND fields ->> 'table' IS NOT NULL"""
        found: dict[str, set[str]] = {}
        for hold, table in self._run(query):
            found.setdefault(hold, set()).add(table)
        return found

    def containing(self, needles: Sequence[Sequence[str]]) -> list[HeldRecord]:
        patterns = [pattern for pattern in self._like_patterns(needles).values() if pattern.strip("%")]
        return self._fetch("forgetdb.row_letters(record) LIKE ANY(CAST(:like AS text[]))", like=patterns)

    def put(self, records: Sequence[HeldRecord]) -> None:
        """Stores held records. One that is held already then waits for both forgets."""
        distinct = {held.mark: held for held in records}.values()
        self._run(
            """INSERT INTO forgetdb.held (namespace, mark, receipts, record)
               SELECT :namespace, mark, string_to_array(receipts, ' '), record FROM unnest(
                   CAST(:marks AS text[]), CAST(:receipts AS text[]), CAST(:records AS text[])
               ) given (mark, receipts, record)
               ON CONFLICT (namespace, mark) DO UPDATE
               SET receipts = ARRAY(SELECT DISTINCT unnest(held.receipts || excluded.receipts))""",
            marks=[held.mark for held in distinct],
            receipts=[" ".join(held.receipts) for held in distinct],
            records=list(map(_written, distinct)),
        )

    def delete(self, records: Iterable[HeldRecord]) -> None:
        query = "DELETE FROM forgetdb.held WHERE namespace = :namespace AND mark = ANY(CAST(:marks AS text[]))"
        self._run(query, marks=[held.mark for held in records])
