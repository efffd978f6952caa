"""HTML, XML and a forum's [quote] tags. Emphasis and links are a part of the text that they stand in."""

from bisect import bisect_left
from typing import NamedTuple

import regex

from forgetdb.frozen.format1 import tidy
from forgetdb.structure import tables
from forgetdb.structure.arranging import arranged
from forgetdb.structure.blocks import Block, Claim, Field, Opens, Rank
from forgetdb.structure.keys import role_of
from forgetdb.structure.page import MOST_LEVELS, Page
from forgetdb.structure.subjects import LONGEST_NAME, claims_of, lifted, plain
from forgetdb.text.sentences import people_in

_INLINE = set("a abbr b big br c code del em font i img ins lang mark s small span strong sub sup u v wbr".split())
_EMPTY = {"base", "col", "hr", "input", "link", "meta"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_LISTS = {"body", "dl", "html", "main", "ol", "table", "tbody", "thead", "ul"}
"""They hold many things, and are never one record."""
_ENDED_BY = {"p": "p div table ul ol", "li": "li", "dd": "dd dt", "dt": "dd dt", "td": "td th tr", "th": "td th tr"}
_ENDED_BY["tr"] = "tr"
HTML_BLOCKS = {*_EMPTY, *_HEADINGS, *_ENDED_BY} | set(
    """address article aside blockquote body caption details div dl figure footer form head header html main nav ol
    pre section summary table tbody tfoot thead ul""".split()
)
_TAG = regex.compile(
    r"""<(?P<end>/?)(?P<name>\p{L}[\w:.-]*+)(?P<rest>(?:\s(?:"[^"<]*+"|'[^'<]*+'|[^<>"'])*+)?/?)>"""
    r"|\[(?P<end>/?)(?P<name>(?i:quote|zitat))(?P<rest>[= ][^\]\n]{0,200})?\]|<[?!][^<>]*+>"
)
_ATTRIBUTE = regex.compile(r"""([\w:.-]++)=(?|"([^"]*)"|'([^']*)')""")
_QUOTED_AUTHOR = regex.compile(r"""[= ](?:\w+=)?["']?(.+?)(?:["',;]| \w+=|$)""")
_ANY_TAG = regex.compile(r"<[^<>]*>")
_BREAK = regex.compile(r"(?i)<br ?/?>(?:\r?\n)?|<!\[CDATA\[|\]\]>")


class Tag(NamedTuple):
    start: int
    end: int
    name: str
    rest: str
    is_closing: bool

    @property
    def key(self) -> str:
        """What an element says that it holds."""
        if self.name not in HTML_BLOCKS | _INLINE:
            return "author" if self.name == "cite" else self.name
        said = (value for name, value in _ATTRIBUTE.findall(self.rest) if name in ("class", "itemprop"))
        return next((word for value in said for word in value.split() if role_of(word)), "")


def _tags(page: Page) -> list[Tag]:
    """Finds the tags that make blocks. In "<ann> hello", nothing closes the brackets, so they are no tag."""
    every = [
        Tag(*found.span(), _name(found), found["rest"] or "", bool(found["end"])) for found in _TAG.finditer(page.text)
    ]
    closed, tags = {tag.name for tag in every if tag.is_closing} | HTML_BLOCKS | {"[quote", "!"}, []
    open_inline: dict[str, list[bool]] = {}
    for tag in (tag for tag in every if tag.name in closed or tag.rest.endswith("/")):
        if tag.name not in _INLINE:
            tags.append(tag)
        elif tag.is_closing:
            tags += [tag] * (open_inline.get(tag.name) or [False]).pop()
        else:
            open_inline.setdefault(tag.name, []).append(bool(tag.key))
            tags += [tag] * bool(tag.key)
    return tags


def _name(found: regex.Match[str]) -> str:
    if not found["name"]:
        return "br" if found[0].startswith("<![CDATA[") else "!"
    return "[quote" if found[0][0] == "[" else found["name"].lower()


def next_tag(page: Page, start: int) -> int:
    tags = page.once(_tags)
    place = bisect_left(tags, (start,))
    return tags[place].start if place < len(tags) else len(page.text)


def read(page: Page, start: int) -> Block | None:
    if page.text[start] not in "<[" or next_tag(page, start) != start:
        return None
    return _Reader(page, bisect_left(page.once(_tags), (start,))).element(())


def broken_line(page: Page, number: int) -> list[Block]:
    """Reads text with <br> in it, and no element around it."""
    line = page.line(number)
    view = _with_breaks(line.text)
    return page.inside(line.start, line.end, view) if "\n" in view and not tables.read(page, number) else []


def _with_breaks(text: str) -> str:
    return _BREAK.sub(lambda found: " " * (len(found[0]) - 1) + " \n"[found[0][1] in "bB"], text)


class _Reader:
    def __init__(self, page: Page, place: int) -> None:
        self._page, self._tags, self._place = page, page.once(_tags), place

    def element(self, around: tuple[str, ...]) -> Block:
        page, tag = self._page, self._tags[self._place]
        self._place += 1
        children, at, end = list[Block](), tag.end, tag.end
        is_open = not (tag.is_closing or tag.name in _EMPTY | {"!"} or tag.rest.endswith("/"))
        while is_open and len(around) < MOST_LEVELS:
            inner = self._tags[self._place] if self._place < len(self._tags) else None
            children += self._text(at, at := inner.start if inner else len(page.text))
            if inner and inner.is_closing and inner.name == tag.name:
                self._place, end = self._place + 1, inner.end
                break
            if not inner or inner.name in (around if inner.is_closing else _ENDED_BY.get(tag.name, "").split()):
                end = children[-1].end - page.base if children else end
                break
            children.append(self.element((*around, tag.name)))
            at = children[-1].end - page.base
        return self._described(page.frame(tag.start, end, children), tag, at)

    def _text(self, start: int, end: int) -> list[Block]:
        text = self._page.text[start:end]
        return self._page.inside(start, end, _with_breaks(text), arrange=False) if text.strip() else []

    def _described(self, block: Block, tag: Tag, inner_end: int) -> Block:
        page, name = self._page, tag.name
        words = plain(tidy(_ANY_TAG.sub(" ", page.text[tag.end : min(inner_end, tag.end + 8 * LONGEST_NAME)])))
        own = Field(tag.key, " ".join(words.split()), (page.span(tag.end, inner_end),))
        only = block.children[0] if len(block.children) == 1 else None
        if name == "[quote":
            author = _QUOTED_AUTHOR.match(tag.rest)
            block.claims = [Claim("author", author[1], (page.span(tag.start, tag.end),))] if author else []
        if name in ("td", "th", "dt", "dd"):
            block.field, block.outlasts_its_text = (
                own._replace(key=dict(_ATTRIBUTE.findall(tag.rest)).get("rowspan", name)[:4]),
                name in ("td", "th"),
            )
        elif name in _HEADINGS:
            block.opens = Opens(int(name[1]), [Claim("subject", own.value, own.spans)])
        elif name == "hr":
            block.opens = Opens(Rank.MAIL)
        elif name in ("blockquote", "[quote") or regex.search(r"""class=["'][^"']*quote["' ]""", tag.rest):
            block.is_quote = True
        elif name == "tr":
            tables.describe([block], block)  # a chunk may have no table around it
            return block
        elif own.key and block.children and next_tag(page, tag.end) >= inner_end:
            block.field = own
        elif only and name in ("p", "div", "li"):
            block.field, block.opens, block.introduces = only.field, only.opens, only.introduces
            only.field = only.opens = only.introduces = None
        if name in ("table", "tbody", "thead") or any(self._is_a_row(child) for child in block.children):
            self._read_rows(block)
        elif name == "dl":
            block.children = self._paired(block.children)
        self._find_subject(block, tag)
        return block

    def _is_a_row(self, block: Block) -> bool:
        return self._page.text.startswith(("<tr", "<TR"), block.start - self._page.base)

    def _read_rows(self, table: Block) -> None:
        within = (row for child in table.children for row in ([child] if self._is_a_row(child) else child.children))
        tables.describe([row for row in within if self._is_a_row(row)], table)

    @staticmethod
    def _paired(children: list[Block]) -> list[Block]:
        pairs: list[Block] = []
        for child in children:
            term = pairs[-1].children[0].field if pairs and pairs[-1].children else None
            if term and child.field and child.field.key == "dd":
                pairs[-1].children.append(child)
                pairs[-1].end, pairs[-1].field = child.end, child.field._replace(key=term.value)
                pairs[-1].claims = [Claim("speaker", term.value, term.spans)]
            else:
                pairs.append(Block("group", child.start, child.end, [child]))
        return pairs

    def _find_subject(self, block: Block, tag: Tag) -> None:
        """Finds whom an element is about. One with one set of fields is one record, with whatever else it holds."""
        page, is_html = self._page, tag.name in HTML_BLOCKS | _INLINE
        attributes = []
        for found in _ATTRIBUTE.finditer(page.text, tag.start, tag.end) if tag.name != "[quote" else ():
            field = Field(found[1], tidy(found[2]), (page.span(*found.span(2)),))
            if not is_html or (found[1].startswith("data-") and role_of(found[1])):
                attributes.append(page.frame(*found.span(), page.leaf(*found.span(2)), field=field))
        fields = [child.field for child in (*attributes, *block.children) if child.field]
        is_one = len({each.key for each in fields if role_of(each.key)}) == sum(bool(role_of(f.key)) for f in fields)
        if fields and is_one and tag.name not in _LISTS:
            block.claims, block.is_record = [*block.claims, *claims_of(fields)], True
            for child in block.children:
                child.field = None
            block.field = block.field or (lifted(tag.key, block.claims) if role_of(tag.key) else None)
        elif is_html and tag.name not in _LISTS and len(block.children) > 1:
            is_a_post = block.is_quote or tag.name == "article"
            block.claims = [*block.claims, *(c._replace(is_sure=c.is_sure and is_a_post) for c in _at_the_top(block))]
        block.children = attributes + arranged(page, block.children)


def _at_the_top(block: Block) -> list[Claim]:
    """Finds the small box at the top of a post or a card that says whose it is, unless another box is like it."""
    boxes = [child for child in block.children if child.children]
    named = [[*box.claims, *(box.opens.claims if box.opens else ())] if not box.is_quote else [] for box in boxes]
    people = [[c for c in claims if c.role != "addressee" and people_in(plain(c.name))] for claims in named]
    is_small = bool(boxes) and boxes[0].end - boxes[0].start <= 4 * LONGEST_NAME
    return people[0] if is_small and not any(people[1:]) else []
