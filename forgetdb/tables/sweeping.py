"""Reads one table against the ledger's hashes, and says of each finding what explains it, if anything does."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, NamedTuple

from forgetdb.collections.graph import Graph
from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import RowPart, TextRecord, only_texts
from forgetdb.data.sweeps import Explanation, SweepFinding
from forgetdb.datamap.rows import shown_key
from forgetdb.frozen.format1 import Digest, Form, Pattern, Trait
from forgetdb.frozen.format2 import DOUBTFUL, EXACT_ID, STEMS, group_id
from forgetdb.ledger.doubts import in_review
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.holds import Holding
from forgetdb.ledger.suppression import Suppression
from forgetdb.postgres.attached.everything import StoredTable
from forgetdb.tables.attached.row_text import row_ref
from forgetdb.tables.mapped.layout import Table
from forgetdb.tables.mapped.people import Person
from forgetdb.tables.table_rules import Tables
from forgetdb.text.mentions import Matcher, Mention, as_doubtful, opens_a_review
from forgetdb.text.readings import Certainty
from forgetdb.text.sieve import BETWEEN_CELLS, Halves, Sieve

_LENGTH_BYTE = re.compile(rb"[\x00-\x1f\x8c\xc4\xd9].", re.DOTALL)
_BACKSLASHES = re.compile(r"\\{2,}")
_TEXT_RUN = re.compile(r"[^\x00-\x08\x0e-\x1f\ufffd]{4,}")

Cells = dict[str, str]
Hit = tuple[str, str, list[Mention]]
"""The columns, their text, and the mentions in that."""
Suspect = tuple[str, Cells, list[Hit]]
"""A row's place on disk, its cells, and what was found in them."""


class Batch(NamedTuple):
    columns: Sequence[str]
    rows: list[tuple[Any, ...]]


def as_text(value: str | bytes) -> str:
    """Gives the text within bytes: in UTF-8, without the length that packed formats put before it, and in UTF-16."""
    if isinstance(value, str):
        return _BACKSLASHES.sub(r"\\", value) if "\\\\" in value else value  # JSON within JSON escapes its escapes
    readings = dict.fromkeys((value, _LENGTH_BYTE.sub(b"\0", value), value.replace(b"\0", b"")))
    return "\n".join(
        dict.fromkeys(run for each in readings for run in _TEXT_RUN.findall(each.decode(errors="replace")))
    )


def whole_patterns(patterns: Iterable[Pattern]) -> set[Pattern]:
    """Leaves out the initials and the inflected forms, which a whole database is full of."""
    return {pattern for pattern in patterns if pattern.form < Form.SHORTENED and not pattern.traits & STEMS}


class Search:
    """Finds the whole names and the identifiers of some forgotten entities."""

    def __init__(self, patterns: Set[Pattern], digest: Digest) -> None:
        self._sieve, self._matcher = Sieve(patterns, digest), Matcher(patterns, digest)

    def __call__(self, batch: Batch) -> list[Suspect]:
        read = ((place, *self.in_row(batch.columns, values)) for place, *values in batch.rows)
        return [(place, cells, hits) for place, cells, hits in read if hits]

    def _mentions(self, text: str) -> list[Mention]:
        found = self._matcher.in_text(text, "text", cased=text != text.lower())
        return [each for each in found if each.certainty >= Certainty.DOUBTFUL and opens_a_review(each)]

    def _in_halves(self, halves: Halves) -> list[Mention]:
        found = self._mentions(f"{halves.given} {halves.surname}")
        return found if halves.are_in_a_row else [as_doubtful(mention, Reason.UNCLEAR_NAME) for mention in found]

    def in_row(self, columns: Sequence[str], values: Sequence[Any]) -> tuple[Cells, list[Hit]]:
        texts = [as_text(value) if value else "" for value in values]
        is_suspect, halves = self._sieve.read(BETWEEN_CELLS.join(texts))
        if not is_suspect and not halves:
            return {}, []
        cells = dict(zip(columns, texts, strict=True))
        hits = [(name, text, found) for name, text in cells.items() if is_suspect and (found := self._mentions(text))]
        split = ((each[:2], found) for each in halves if (found := self._in_halves(each)))
        for pair, found in sorted(split, key=lambda each: -max(mention.certainty for mention in each[1])):
            # A cell that is just the half comes before one that only has it.
            names = [min((n for n in cells if half in cells[n]), key=lambda n: len(cells[n])) for half in pair]
            where = ", ".join(name for name in cells if name in names)
            if all(where != hit[0] for hit in hits):
                hits.append((where, " ".join(pair), found))
        return cells, hits


class Explainer:
    """What the map, the holds and the reviewers say of a finding. They have no part in what is read."""

    def __init__(
        self, tables: Tables, collections: Collections, graph: Graph, history: History, holds: Holding
    ) -> None:
        self._tables, self._collections, self._history, self._holds = tables, collections, history, holds
        self._suppression, self._entities = Suppression(history, graph), graph.entities

    def _decided(self, *, kept: bool) -> dict[tuple[str, str], set[str]]:
        """The forgets for which each row, or each thread, was put to review."""
        asked = in_review(self._collections, self._history.hasher, self._history.in_force(), kept=kept)
        found: dict[tuple[str, str], set[str]] = defaultdict(set)
        for record in (r for r in only_texts(asked) if r.part and asked[r].ruling.reason is not Reason.SURVIVOR):
            receipts = asked[record].receipts
            parents = (parent for id_ in receipts for parent in self._history.erasures[id_].parents)
            found[str(record.table), str(record.key)].update(receipts, parents)
        return found

    @cached_property
    def _reviews(self) -> dict[Explanation, dict[tuple[str, str], set[str]]]:
        return {"review": self._decided(kept=False), "keep": self._decided(kept=True)}

    def findings(self, table: StoredTable, place: str, cells: Cells, hit: Hit) -> Iterator[SweepFinding]:
        columns, text, mentions = hit
        key = json.dumps({name: cells[name] for name in table.key}) if table.key and not place else ""
        shown = shown_key(key) if key and set(table.key) <= cells.keys() else place or "(unknown)"
        record = self._record(table.label, key, shown, text)
        weighed = self._suppression.mentions_in(record)
        named: dict[Erasure, list[Mention]] = defaultdict(list)
        for mention in mentions:
            for erasure in self._history.by_pattern[mention.pattern]:
                named[erasure] += [mention] * (erasure.is_of_entity and not erasure.receipt.lifted)
        named = {erasure: own for erasure, own in named.items() if own}
        for erasure, own in named.items():
            if any(self._history.erasures[parent] in named for parent in erasure.parents):
                continue  # it repeats one that is reported
            best = max(own, key=lambda mention: (mention.certainty, mention.pattern.traits & Trait.IDENTIFIER))
            id_ = group_id(
                self._history.hasher, "sweep", "\0".join((table.label, columns, shown, text, best.pattern.key))
            )
            is_namesakes = all(_is_a_namesakes(mention, weighed.get(erasure)) for mention in own)
            is_namesakes = is_namesakes and not self._has_come_back(erasure, own)
            explanation = self._explanation(erasure, record, cells, columns, own) or (
                "namesake" if is_namesakes else None
            )
            yield SweepFinding(
                id_,
                table.label,
                columns,
                shown,
                erasure.receipt.id,
                "identifier" if best.pattern.traits & Trait.IDENTIFIER else "name",
                certain=best.certainty >= Certainty.RESPELLED,
                explanation=explanation,
                requests=tuple(erasure.receipt.requests),
            )

    def _has_come_back(self, erasure: Erasure, mentions: Sequence[Mention]) -> bool:
        """Whether someone with the name has an erased identifier too, and no reviewer has let them stay."""
        for person in self._entities.like({mention.written for mention in mentions}):
            places = [(row.table, row.shown_key) for row in person.rows] if isinstance(person, Person) else []
            is_kept = any(erasure.receipt.id in self._reviews["keep"].get(place, ()) for place in places)
            if not is_kept and any(erasure in self._suppression.naming(text) for text in person.identifiers):
                return True
        return False

    def _mapped(self, label: str) -> Table | None:
        layout = self._tables.mapped.layout
        return table if layout and (table := layout.tables.get(label)) and table.is_personal else None

    def _record(self, label: str, key: str, shown: str, text: str) -> TextRecord:
        ref, table = row_ref(self._history.hasher, label, key), self._mapped(label)
        rows = table.rows.by_keys([key]) if table and key and list(table.relation.key) == list(json.loads(key)) else []
        return TextRecord(f"{ref}.sweep", text, part=RowPart(label, shown, ref, rows[0].key if rows else "", "", False))

    def _explanation(
        self, erasure: Erasure, record: TextRecord, cells: Mapping[str, str], column: str, mentions: Sequence[Mention]
    ) -> Explanation | None:
        label, table = str(record.table), self._mapped(str(record.table))
        if holds := self._holds.on(record, self._history.target_marks([erasure.receipt.id])):
            return "keep" if all("table" in self._history.holds[id_].on for id_ in holds) else "hold"
        threads = self._tables.threads.stores.values()
        places = [(label, str(record.key))]
        places += [(t.label, cells.get(str(t.table.thread), "")) for t in threads if table in (t.table, *t.table.parts)]
        for explanation, decided in self._reviews.items():
            if any(erasure.receipt.id in decided.get(place, ()) for place in places):
                return explanation
        # An anonymised row keeps its key, and the rows that stay keep their links to it.
        is_a_key = table and (column,) in table.structure and (column,) not in table.identity
        is_kept = table and (table.erase == "anonymise" or table.is_person or table.of_kind("points_to"))
        return "keep" if is_a_key and is_kept and all(m.pattern.traits & EXACT_ID for m in mentions) else None


def _is_a_namesakes(mention: Mention, weighed: Sequence[Mention] | None) -> bool:
    """Whether another person had the name when it was erased, or has it now. A known namesake's is not `weighed`."""
    if weighed is None:
        return True
    same = (each for each in weighed if (each.start, each.pattern) == (mention.start, mention.pattern))
    is_borne = any(each.reason in (Reason.OTHER_NAME, Reason.AMBIGUOUS_NAME) for each in same)
    return is_borne or bool(mention.pattern.traits & DOUBTFUL)
