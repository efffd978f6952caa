"""Which rows cannot be deleted without a foreign key deleting rows that may be someone else's."""

from collections import defaultdict
from collections.abc import Sequence

from forgetdb.data.attachments import Attachment
from forgetdb.postgres.attached.effects import Referring, count_unowned, referring_to
from forgetdb.tables.attached.fields import Fields, path_of
from forgetdb.tables.attached.proposals import proposal
from forgetdb.tables.attached.row_text import RowText


def taking_strangers(fields: Fields, rows: Sequence[RowText], attached: Sequence[Attachment]) -> dict[str, int]:
    """The ids of such rows, each with how many rows it would take along."""
    by_owners: dict[tuple[str, ...], list[RowText]] = defaultdict(list)
    for row in rows:
        by_owners[row.owners].append(row)
    found: dict[str, int] = {}
    groups = list(by_owners.values())
    while groups:
        group = groups.pop()
        cascades = (r for r in referring_to(fields.rows, [row.stored.key for row in group]) if r.kind == "cascade")
        count = sum(_strangers(fields, cascade, group[0].owners, attached) for cascade in cascades)
        if count and len(group) > 1:
            groups += group[: len(group) // 2], group[len(group) // 2 :]
        elif count:
            found[group[0].ref] = count
    return found


def _strangers(fields: Fields, cascade: Referring, owners: Sequence[str], attached: Sequence[Attachment]) -> int:
    """Counts the rows of others. One with the same owner, or with nothing that says whose it is, is not one."""
    if fields.side and cascade.table == fields.side.label:
        return 0
    catalog = fields.rows.catalog
    relation = catalog.described([cascade.table])[cascade.table]
    structural = {*cascade.columns, *(relation.key if len(relation.key) == 1 else ())}
    if structural.issuperset(relation.of_kind("text", "json", "label", "binary", "integer", "other")):
        return 0
    if cascade.rows is None:
        return 1
    mapping = next((a for a in attached if a.table == cascade.table), None) or proposal(catalog, relation)
    if not mapping.owner:
        return cascade.rows
    return count_unowned(fields.rows, cascade, relation, path_of(relation, mapping.owner), owners)
