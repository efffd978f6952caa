"""A page as lines of text."""

from collections import defaultdict
from collections.abc import Iterator

from forgetdb.reports.pages import Entry, Listing, Page, Table

_LONGEST_FIELD = 160
_BESIDE_A_CUT = 40


def lines_of(page: Page, *, everything: bool) -> list[str]:
    lines = [page.verdict] * bool(page.verdict) + [f"  {remark}" for remark in page.remarks]
    for section in page.sections:
        if isinstance(section, Listing):
            lines += _listing(section, None if everything else section.most)
        elif isinstance(section, Table) and section.audience != "page":
            lines += _table(section)
    return [*lines, *page.advice]


def _table(table: Table) -> Iterator[str]:
    rows = [row for row in (table.header, *table.rows) if row]
    cells = [["not measured" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield f"{table.title}:"
    yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_FIELD else text[:_LONGEST_FIELD] + "..."


def _around_cut(text: str) -> str:
    """Shortens a text around its cut, which stands between double brackets and is shown whole."""
    start, end = max(text.find("[[") - _BESIDE_A_CUT, 0), text.rfind("]]") + 2 + _BESIDE_A_CUT
    return "..." * bool(start) + " ".join(text[start:end].split()) + "..." * (end < len(text))


def _listing(listing: Listing, most: int | None) -> Iterator[str]:
    """Rows under their group and reason, at most `most` under each."""
    groups: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in listing.rows:
        groups[entry.group][entry.reason].append(entry)
    yield f"{listing.title} ({len(listing.rows):,}):"
    for group, by_reason in groups.items():
        for reason, entries in by_reason.items():
            yield f"  {reason}" + f" (group {group})" * bool(group)
            for entry in entries[:most]:
                notes = f"  ({', '.join(entry.notes)})" * bool(entry.notes)
                is_cut = len(entry.fields) == 1 and entry.context
                text = _around_cut(entry.context[0]) if is_cut else " / ".join(map(_clipped, entry.fields))
                yield f"    [{entry.id}] {text}{notes}"
            if most and len(entries) > most:
                yield f"    and {len(entries) - most:,} more"
        beside = dict.fromkeys(
            line
            for entries in by_reason.values()
            for entry in entries
            if len(entry.fields) > 1
            for line in entry.context
        )
        yield from (f"      beside: {_clipped(line)}" for line in list(beside)[:most])
