"""What a forget does in a data map's tables, one line for each table and action."""

from collections import defaultdict
from collections.abc import Sequence

from forgetdb.datamap.tables import ARROW, RowChange
from forgetdb.support.english import first_few, plural

_PLANNED = {"hold": "hold", "review": "review", "keep": "nothing to erase"}
_DONE = _PLANNED | {"delete": "deleted", "anonymise": "anonymised", "unlink": "unlinked", "hold": "held"}


def described(rows: Sequence[RowChange], *, done: bool = False) -> list[str]:
    """Describes the changes to rows. What is `done` is shown without its keys, which may name the person."""
    groups: dict[tuple[str, str, str], list[RowChange]] = defaultdict(list)
    for row in rows:
        groups[row.table, row.action, "" if done else row.path].append(row)
    lines = []
    for (table, action, path), alike in groups.items():
        columns = list(dict.fromkeys(column for row in alike for column in row.columns))
        which = f"{table} {alike[0].key}:" if len(alike) == 1 and not done else f"{table}: {plural(len(alike), 'row')},"
        what = f" {plural(len(columns), 'column')}" * (action == "anonymise") + f" ({first_few(columns, 12)})" * bool(
            columns
        )
        how = f"; through {path}" * (ARROW in path or "." in path.removeprefix(table))
        lines.append(f"{which} {(_DONE if done else _PLANNED).get(action, action)}{what}{how}")
    return lines
