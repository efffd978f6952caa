"""Tables whose cells are parted by commas, semicolons, tabs, bars or runs of blanks."""

import re
from collections.abc import Sequence

from forgetdb.structure.blocks import Block, Claim, Field
from forgetdb.structure.keys import role_of
from forgetdb.structure.page import Page
from forgetdb.structure.subjects import LONGEST_NAME, claims_of, is_surely_a_person, leading_name, plain
from forgetdb.text.sentences import Span, ends_a_sentence

_QUOTED = r' *"(?:[^"]|""){0,20000}+" *'
_CELLS = {
    "\t": re.compile(rf"({_QUOTED}|[^\t\n]*+)(\t|\r?\n|$)"),
    "|": re.compile(r"((?:[^|\n\\]|\\.?)*+)(\||\n|$)"),
    "│": re.compile(r"([^│\n]*+)(│|\n|$)"),
    ";": re.compile(rf"({_QUOTED}|[^;\n]*+)(;|\r?\n|$)"),
    ",": re.compile(rf"({_QUOTED}|[^,\n]*+)(,|\r?\n|$)"),
    "  ": re.compile(r"((?:[^ \n]| (?! ))*+)( {2,}(?=\S)|[ \r]*+\n|[ \r]*+$)"),
}
_RULE = re.compile(r"[-=+|: ─-╿]{3,}")
_LABELLED = re.compile(r"[^\W\d][^:\"]*[:：](?:\s|$)")
_FORCED = {"csv": ",;\t", "tsv": "\t"}
_MOST_PROSE_WORDS = 4


def _row(page: Page, start: int, separator: str) -> list[Span]:
    cells = []
    while found := _CELLS[separator].match(page.text, start):
        cells.append(found.span(1))
        if not found[2].startswith(separator) or found[2].endswith("\n") or not (start := found.end()):
            break
    if separator in "|│":
        edges = {0, len(cells) - 1}
        return [cell for n, cell in enumerate(cells) if n not in edges or page.text[slice(*cell)].strip()]
    return cells


def _rows(page: Page, number: int, separator: str, most: int) -> list[tuple[int, list[Span]]]:
    """Each with the number of its first line. A rule has no cells."""
    rows, width = list[tuple[int, list[Span]]](), 0
    while (line := page.line(number)).text and len(rows) < most:
        is_a_rule = bool(_RULE.fullmatch(line.text))
        start = page.text.rfind("\n", 0, line.start) + 1 if separator == "\t" and rows else line.start
        cells = [] if is_a_rule else _row(page, start, separator)
        is_ragged = len(rows) > 1 and width <= 2 * len(cells) > 2 and not line.opens_paragraph
        width = width or len(cells)
        if not (is_a_rule or is_ragged or len(cells) == width > 1) or (line.opens_paragraph and len(rows) == 1):
            break
        if line.opens_paragraph and rows and page.format not in _FORCED:
            break
        rows.append((number, cells))
        number = page.number_at(max(cells[-1][1] if cells else 0, line.end))
    return rows


def _is_a_table(page: Page, rows: Sequence[tuple[int, list[Span]]], separator: str) -> bool:
    """Whether the lines are a table. Prose has commas too, with a blank after each."""
    texts = [[page.text[start:end] for start, end in cells] for _, cells in rows if cells]
    if not texts or separator in _FORCED.get(page.format, ""):
        return bool(texts)
    if separator in "|│" and page.line(rows[0][0]).text[0] == separator:
        return True
    if len(texts) < 2 or any(_LABELLED.match(row[0]) for row in texts[:2]):
        return False
    if separator not in (",", ";", "  ") or (separator != "  " and not all(row[1][:1] == " " for row in texts)):
        return True
    has_header = all(len(cell.split()) <= _MOST_PROSE_WORDS for cell in texts[0]) and any(map(role_of, texts[0]))
    is_prose = any(ends_a_sentence(row[0]) for row in texts) or ends_a_sentence(texts[0][-1])
    return not is_prose and (has_header or (separator == "  " and len(texts) + len(texts[0]) > 4))


def read(page: Page, number: int) -> Block | None:
    text = page.line(number).text
    for separator in _CELLS:
        if separator in text and _is_a_table(page, _rows(page, number, separator, 3), separator):
            rows = [_block(page, *row) for row in _rows(page, number, separator, len(page.lines))]
            describe(rows, table := Block("group", rows[0].start, rows[-1].end, rows))
            return table
    return None


def _block(page: Page, number: int, cells: Sequence[Span]) -> Block:
    line = page.line(number)
    last = page.text.rfind("\n", line.start, cells[-1][1]) if cells else -1
    end = page.line(page.number_at(last)).end if last >= 0 else line.end
    return page.frame(line.start, end, [_cell(page, *(min(max(e, line.start), end) for e in cell)) for cell in cells])


def _cell(page: Page, start: int, end: int) -> Block:
    text = page.text[start:end]
    start, end = (end - len(text.lstrip()), start + len(text.rstrip())) if text.strip() else (start, start)
    quotes = int(end - start > 1 and page.text[start] == page.text[end - 1] == '"')
    value = plain(page.text[start + quotes : min(end - quotes, start + 4 * LONGEST_NAME)])
    children = page.value(start + quotes, end - quotes) if quotes or "<br" in text else page.leaf(start, end)
    return page.frame(start, end, children, field=Field("", value, (page.span(start, end),)), outlasts_its_text=True)


def describe(rows: Sequence[Block], table: Block) -> None:
    """Says whose each row is. A table may also be one form, or have a column for each person.

    A cell's key is the number of rows that it spans, if that is given.
    """
    cells = [[(cell, cell.field) for cell in row.children if cell.field] for row in rows]
    filled = [(row, own) for row, own in zip(rows, cells, strict=True) if own]
    if not filled:
        return
    for row in rows:
        row.claims = ()
    header = [field for _, field in filled[0][1]]
    keys = [field.value for field in header]
    has_header = any(map(role_of, keys)) and not any(map(is_surely_a_person, keys))
    if all(len(own) == 2 for _, own in filled) and not has_header * role_of(keys[0]):
        form = [own[1][1]._replace(key=own[0][1].value) for _, own in filled]
        if sum(role_of(each.key) in ("subject", "name") and bool(leading_name(each.value)) for each in form) == 1:
            table.claims = claims_of(form)
            return
    in_columns = sum(map(is_surely_a_person, keys[1:])) > 1 and not is_surely_a_person(keys[0])
    in_columns &= not any(is_surely_a_person(field.value) for _, own in filled[1:] for _, field in own)
    above: Sequence[Claim] = ()
    spanned = 0
    for row, own in filled:
        row.is_record = True
        named = (
            field._replace(key=keys[n] if has_header and n < len(keys) else "") for n, (_, field) in enumerate(own)
        )
        if in_columns and len(filled) > 1:
            for (cell, _), field in zip(own, header, strict=False):
                cell.claims = [Claim("subject", field.value, field.spans)]
        elif not (has_header and row is filled[0][0]):
            row.claims = claims_of(list(named))
            # A name that is written once may head several rows.
            if own[0][1].value and len(own) >= len(header):
                above, spanned = row.claims, sum(int(f.key) - 1 for _, f in own[:2] if f.key.isdecimal())
            elif not any(is_surely_a_person(leading_name(claim.name)) for claim in row.claims):
                row.claims, spanned = [c._replace(is_sure=c.is_sure and spanned > 0) for c in above], spanned - 1
