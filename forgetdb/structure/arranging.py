"""Joins the blocks that the readers found one by one: fields into records, and text under what heads it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from forgetdb.structure.blocks import Block, Claim, Field, Opens, Rank, group
from forgetdb.structure.keys import role_of
from forgetdb.structure.page import MOST_LEVELS, Page
from forgetdb.structure.subjects import claims_of, is_surely_a_person, segments


def arranged(page: Page, blocks: Sequence[Block]) -> list[Block]:
    return _Folding(page).of(list(_with_records(page, _with_quotes(blocks))))


def _is_apart(page: Page, one: Block, other: Block) -> bool:
    return page.text.count("\n", one.end - page.base, other.start - page.base) > 1


def _with_quotes(blocks: Sequence[Block]) -> Sequence[Block]:
    """Answers may stand between the quoted parts of one message."""
    author: Claim | None = None
    for block in blocks:
        if block.is_quote and author and not block.claims:
            block.claims = [author]
        elif block.introduces or (block.opens and block.opens.rank < Rank.POST) or block.field:
            author = block.introduces
    return blocks


def _is_a_field(block: Block) -> bool:
    """Whether a labelled line is a field. One with a person's name for its key is a turn."""
    key = block.field.key if block.field else ""
    return bool(key) and (bool(role_of(key)) or not is_surely_a_person(next(iter(segments(key)), "")))


def _with_records(page: Page, blocks: Sequence[Block]) -> Iterator[Block]:
    """Groups fields into records. One ends at a blank line, and where a key comes again."""
    run: list[Block] = []
    fields: list[Field] = []
    for block, following in zip_longest(blocks, blocks[1:]):
        is_apart = bool(run) and _is_apart(page, run[-1], block)
        if own := block.field if _is_a_field(block) else None:
            is_again = any(own.key == each.key for each in (*fields[:1], *filter(_names_someone, fields[:20])))
            # Markdown needs a blank line after every field.
            is_spaced = is_apart and (len(run) == 1 or _is_apart(page, run[0], run[1])) and len(fields) == len(run)
            is_spaced &= not following or _is_apart(page, block, following)
            if is_again or (is_apart and not is_spaced):
                yield from _record(page, run, fields)
                run, fields = [], []
            run.append(block)
            fields.append(own)
        elif run and not is_apart and (not block.opens or block.opens.rank > Rank.STAMPED_TURN):
            run.append(block)
        else:
            yield from _record(page, run, fields)
            run, fields = [], []
            yield block
    yield from _record(page, run, fields)


def _names_someone(each: Field) -> bool:
    return role_of(each.key) in ("subject", "name", "given", "family", "author")


def _record(page: Page, run: Sequence[Block], fields: Sequence[Field]) -> Sequence[Block]:
    """Makes a record of some lines. Without a key that names someone, they may as well be turns."""
    claims = claims_of(fields)
    is_keyed = any(role_of(each.key) for each in fields)
    if not is_keyed and not any(claim.role == "subject" and is_surely_a_person(claim.name) for claim in claims):
        return run
    is_mail = any(role_of(each.key) == "author" for each in fields) and not any(
        claim.role == "subject" and claim.is_sure and is_surely_a_person(claim.name) for claim in claims
    )
    last = max(place for place, block in enumerate(run) if block.field)
    head, rest = (run[: last + 1], run[last + 1 :]) if is_mail else (run, [])
    record = group(_Folding(page).of(head), claims)
    record.is_record = any(map(_names_someone, fields))
    if is_mail or any(claim.role == "addressee" for claim in claims):
        record.opens = Opens(Rank.MAIL, claims)
    elif record.is_record:
        record.opens = Opens(Rank.RECORD, [claim for claim in claims if claim.role == "subject"], "nothing")
    return [record, *rest]


@dataclass
class _Open:
    opens: Opens
    blocks: list[Block] = field(default_factory=list)


class _Folding:
    def __init__(self, page: Page) -> None:
        self._page, self._open = page, [_Open(Opens(-1))]

    def of(self, blocks: Sequence[Block]) -> list[Block]:
        """Nests the blocks. Of headings and mail, the kind that comes first holds the other."""
        first = next((b.opens.rank for b in blocks if b.opens and b.opens.rank <= Rank.MAIL and b.opens.claims), 0)
        for block in blocks:
            opens, block.opens = block.opens, None
            if opens and opens.rank == first == Rank.MAIL:
                opens = opens._replace(rank=Rank.OUTERMOST)
            while opens and (self._open[-1].opens.rank >= opens.rank or len(self._open) > MOST_LEVELS):
                self._close(is_followed=self._open[-1].opens.rank == opens.rank)
            if opens:
                self._open.append(_Open(opens, [block]))
            elif block.is_signature:
                self._sign(block)
            else:
                self._open[-1].blocks.append(block)
        while len(self._open) > 1:
            self._close(is_followed=False)
        return self._open[0].blocks

    def _close(self, *, is_followed: bool) -> None:
        closing = self._open.pop()
        reach, blocks = closing.opens.reach, closing.blocks
        is_loose = reach == "nothing"
        for before, block in pairwise(blocks):
            is_bounded = reach == "paragraph" or (reach == "to the next" and not is_followed)
            is_loose |= is_bounded and (before is not blocks[0] or bool(before.children)) and self._parts(before, block)
            block.is_loose |= is_loose
        if len(blocks) == 1 and not blocks[0].is_leaf:
            blocks[0].claims = list(dict.fromkeys((*blocks[0].claims, *closing.opens.claims)))
        self._open[-1].blocks.append(blocks[0] if len(blocks) == 1 else group(blocks, closing.opens.claims))

    def _parts(self, before: Block, block: Block) -> bool:
        is_markup = self._page.text[block.start - self._page.base] == "<" and not block.is_leaf
        return is_markup or _is_apart(self._page, before, block)

    def _sign(self, signature: Block) -> None:
        """Gives a letter to its signer, and surely so if a greeting opens it."""
        while self._open[-1].opens.rank > Rank.POST:
            self._close(is_followed=False)
        top = self._open[-1]
        is_greeted = any(claim.role == "addressee" and claim.among_words for claim in top.opens.claims)
        if is_greeted:
            top.opens = top.opens._replace(claims=[*top.opens.claims, *signature.claims])
            top.blocks.append(signature)
            self._close(is_followed=False)
            return
        start = len(top.blocks)
        while start and top.blocks[start - 1].is_leaf:
            start -= 1
        for block in (body := top.blocks[start:]):
            block.is_loose = not top.opens.claims
        top.blocks[start:] = [group([*body, signature], () if top.opens.claims else signature.claims)]
