"""The tables that a library derives from its others: lists of ids, hashes and entities."""

import json
from collections.abc import Mapping

from forgetdb.postgres.attached.table_rows import Rewording
from forgetdb.postgres.attached.tally import Writes
from forgetdb.tables.attached.cells import cells_of, lies_in
from forgetdb.tables.attached.fields import Fields
from forgetdb.tables.libraries.library import Change, Erased


def note_change(erased: Erased, fields: Fields, old: str, new: str | None) -> None:
    """Notes what became of a row, given as JSON before and after."""
    if not (column := fields.library.id_column) or (id_ := json.loads(old).get(column)) is None:
        return
    text = " ".join(cell.value for cell in cells_of(new or "{}") if any(lies_in(cell.path, f) for f in fields.text))
    erased.rows[str(id_)] = Change(str(json.loads(new)[column]), text) if new else Change(None)
    erased.sources.update(cell.value for cell in cells_of(old) if cell.path == fields.source and cell.kind != "key")


def follow(fields: Fields, erased: Mapping[str, Erased], done: Writes) -> None:
    """Brings one table in line with what was `erased` in each layout, and adds what it does to `done`."""
    followed = [erased[layout] for layout in fields.library.follows if layout in erased]
    changes = {id_: change for each in followed for id_, change in each.rows.items()}
    together, rows = Erased(changes, {source for each in followed for source in each.sources}), fields.rows
    keys = [row.key for row in rows.with_words([*changes, *together.sources])] if changes else []
    going = []
    for row in rows.by_keys(keys, lock=True) if keys else ():
        if (new := fields.library.follow(old := json.loads(row.document), together)) is None:
            going.append(row.key)
        elif columns := [name for name in old if new[name] != old[name]]:
            done.updated[fields.label] += len(rows.update(row.key, json.dumps(new), columns, Rewording()))
    if going:
        done.deleted[fields.label] += rows.delete(going)
