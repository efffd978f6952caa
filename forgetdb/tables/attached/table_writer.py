"""Carries out an erasure's actions on one attached table."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from forgetdb.collections.actions import Action, Delete
from forgetdb.data.records import Vectors
from forgetdb.frozen.format1 import Digest
from forgetdb.models import Embedder
from forgetdb.models.table_embedders import vectors_from
from forgetdb.postgres.attached.catalog import CONTENTS
from forgetdb.postgres.attached.table_rows import Rewording
from forgetdb.postgres.attached.table_vectors import Slots, written
from forgetdb.postgres.attached.tally import Writes
from forgetdb.support.errors import StalePlan, TableError
from forgetdb.tables.attached.calibration import has_size, recipe_for
from forgetdb.tables.attached.cells import cells_of, lies_in
from forgetdb.tables.attached.fields import Fields
from forgetdb.tables.attached.row_edits import edited, new_hashes, new_values
from forgetdb.tables.attached.row_text import RowText

_NO_TEXT = "(erased)"
"""Embedded for a row that has no text left, and must have a vector."""


@dataclass(slots=True)
class Edit:
    row: RowText
    document: str
    columns: list[str]
    vectors: dict[str, Vectors | None] = field(default_factory=dict)
    """Those that are made again, or dropped."""
    reported_key: str | None = None
    """What the database made of it, for a row that is known by its contents."""

    @property
    def key(self) -> str:
        """As it is after the edit."""
        if self.reported_key:
            return self.reported_key
        old, values = json.loads(self.row.stored.key), json.loads(self.document)
        is_renewed = not old.keys().isdisjoint(self.columns)
        return (
            json.dumps({name: values[name] for name in old}, separators=(",", ":"))
            if is_renewed
            else self.row.stored.key
        )


def deletes_row(actions: Sequence[Action]) -> bool:
    return any(isinstance(action, Delete) and action.with_holder for action in actions)


class TableWriter:
    """All that can fail outside the database, the embedder above all, is done when this is made."""

    def __init__(
        self,
        fields: Fields,
        actions: Mapping[RowText, Sequence[Action]],
        beside: Sequence[RowText],
        embedder: Embedder | None,
        fits: Callable[[Vectors], bool],
        digest: Digest,
    ) -> None:
        """`fits` says whether the embedder can make a vector in the place of a stored one."""
        self._fields, self._embedder, self._fits = fields, embedder, fits
        self.deleted = [row for row in actions if deletes_row(actions[row])]
        changed = {row: new_values(row, own) for row, own in actions.items() if not deletes_row(own)}
        self.cut = changed.keys()
        hashes = {row: new_hashes(row, cells, digest) for row, cells in changed.items()}
        renamed = {old: new for each in hashes.values() for old, new in each.items()}
        # A neighbour may keep the hash of a deleted row's text as a link to it.
        gone = {
            row: dict.fromkeys((cell for cell, role, _ in row.by_cell if role == "text"), "") for row in self.deleted
        }
        renamed |= {old: "" for row in self.deleted for old in new_hashes(row, gone[row], digest)}
        staying = [*changed, *(row for row in beside if row not in actions)]
        edits = (
            Edit(row, *edited(row, changed.get(row, {}), self._links(row, renamed) | hashes.get(row, {})))
            for row in staying
        )
        self.edits = [edit for edit in edits if edit.columns]
        self.old_vectors: dict[str, Slots] = (
            fields.vectors.of(row.stored.key for row in actions) if fields.vectors else {}
        )
        self._embed()

    @staticmethod
    def _links(row: RowText, renamed: Mapping[str, str]) -> dict[str, str]:
        """The hashes in a row that are of another row's text. It may have the same text, and then they are its own."""
        own = {cell.value for cell in row.cells if len(cell.path) < 3}
        return {old: new for old, new in renamed.items() if old not in own}

    def _embed(self) -> None:
        fields, recipe = self._fields, self._fields.attachment.recipe
        if self._embedder and not recipe and self.edits:
            recipe = recipe_for(fields, self._embedder, self.old_vectors)
        wanted: list[tuple[Edit, str, str]] = []
        for edit in self.edits:
            old_vectors = self.old_vectors.get(edit.row.stored.key, {})
            for slot, new in _reworded(fields, edit, old_vectors, recipe).items():
                can_be_made = new and self._embedder and self._fits(old_vectors[slot])
                if fields.vectors and fields.vectors.may_be_missing and not can_be_made:
                    edit.vectors[slot] = None
                else:
                    wanted.append((edit, slot, new or _texts(fields, edit.document) or _NO_TEXT))
        if not wanted:
            return
        if not self._embedder:
            raise TableError(f"{fields.label} needs an embedder for this change; nothing was changed")
        made = vectors_from(self._embedder, [text for _, _, text in wanted], fields.label)
        for (edit, slot, _), vector in zip(wanted, made, strict=True):
            before = self.old_vectors[edit.row.stored.key][slot]
            if not has_size(before, len(vector)):
                raise TableError(f"{fields.label} has vectors of another model in these rows; nothing was changed")
            vector = np.pad(vector, (0, len(before) - len(vector)))
            was_unit = abs(np.linalg.norm(before) - 1) < 0.01
            edit.vectors[slot] = vector / np.linalg.norm(vector) if was_unit else vector

    def lock(self) -> None:
        rows = [*self.deleted, *(edit.row for edit in self.edits)]
        locked = self._fields.rows.by_keys((row.stored.key for row in rows), lock=True)
        is_repeated = len({row.key for row in locked}) < len(locked) and CONTENTS not in self._fields.key
        if is_repeated or any(None in json.loads(row.stored.key).values() for row in rows):
            raise TableError(f"the key of {self._fields.label} is null or repeated in some rows; nothing was changed")
        if {row[:2] for row in locked} != {row.stored[:2] for row in rows}:
            raise StalePlan(f"rows of {self._fields.label} changed while the plan was made; try again")

    def write(self, done: Writes) -> None:
        """Adds what it does to `done`."""
        fields = self._fields
        for edit in self.edits:
            document, columns, key = edit.document, edit.columns, edit.row.stored.key
            if fields.vector and not fields.side and edit.vectors:
                vector = None if (made := edit.vectors[""]) is None else written(made)
                document = f"{{{json.dumps(fields.vector)}:{json.dumps(vector)},{document[1:]}"
                columns = [*columns, fields.vector]
            everything = " ".join(cell.value for cell in cells_of(edit.document))
            rewording = Rewording(_texts(fields, edit.row.stored.document), _texts(fields, edit.document), everything)
            keys = fields.rows.update(key, document, columns, rewording)
            done.updated[fields.label] += len(keys)
            edit.reported_key = keys[0] if keys and CONTENTS in fields.key else None
            for slot, new in edit.vectors.items():
                if fields.vectors:
                    fields.vectors.put_beside(key, slot, new)
        if self.deleted:
            done.deleted[fields.label] += fields.rows.delete([row.stored.key for row in self.deleted])


def _reworded(fields: Fields, edit: Edit, slots: Slots, recipe: str | None) -> dict[str, str | None]:
    """The new text of each vector that may have been made from something that the edit changes."""
    old, new = (
        {slot: fields.embedded_text(document, slot, recipe) for slot in slots}
        for document in (edit.row.stored.document, edit.document)
    )
    changed = {fields.library.slot_group(slot) for slot in slots if old[slot] is None or old[slot] != new[slot]}
    return {slot: new[slot] for slot in slots if fields.library.slot_group(slot) in changed}


def _texts(fields: Fields, document: str) -> str:
    cells = [cell for cell in cells_of(document) if cell.kind == "string"]
    return " ".join(cell.value for each in fields.text for cell in cells if lies_in(cell.path, each)).strip()
