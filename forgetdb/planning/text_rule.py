"""Judges one unbroken text: first its blocks, and then the sentences in the blocks that are not the person's."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from types import MappingProxyType
from typing import NamedTuple

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord
from forgetdb.frozen.format1 import Digest
from forgetdb.identity.claims import Whose, by_short_name, spellings_of, whose
from forgetdb.identity.short_names import Named, find_short_names
from forgetdb.identity.sources import Found
from forgetdb.planning.block_rule import belongings, speaker_of
from forgetdb.planning.entity_rule import as_mentions_in_context, judge_mentions
from forgetdb.planning.rulings import Ruling
from forgetdb.prose.cues import has_a_pronoun
from forgetdb.prose.likelihood import Likelihood, likelihoods
from forgetdb.prose.story import Sentence, Story
from forgetdb.structure.blocks import Block, Claim
from forgetdb.structure.outline import Outline, Unit
from forgetdb.support.thresholds import CUT_FROM, REVIEW_FROM
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.mentions import Matcher, Mention, is_inside, names_surely
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import ends_a_sentence, is_label, listed_people

_BY_NAME_ALONE = (Reason.PARTIAL_NAME, Reason.OTHER_NAME)
_PRONOUN_REACH = 8
"""A "he" or "she" within so many sentences of a name shows it to be a person's."""
_FURNITURE_LINES = 5
"""A page's footer and the next one's header."""


class Subject(NamedTuple):
    """What following the target through a text needs to know of it."""

    short_names: Matcher
    is_person: bool
    may_be_person: bool
    mentions_in: Callable[[TextRecord], Sequence[Mention]]
    cut_from: float = CUT_FROM
    review_from: float = REVIEW_FROM


class Followed(NamedTuple):
    """A document, with what following the target through it has shown."""

    sentences: Sequence[TextRecord]
    rulings: Mapping[TextRecord, Ruling] = MappingProxyType({})
    mentions: Mapping[TextRecord, list[Mention]] = MappingProxyType({})
    """These include the parts of the name, as this document shows them."""
    frames: Container[TextRecord] = ()

    @property
    def names_them(self) -> bool:
        return any(map(names_surely, self.mentions.values()))

    def as_mentions(self) -> Found:
        """The mentions of each sentence, counting those by pronoun and by speaker."""
        return {s: as_mentions_in_context(s, ruling, self.mentions.get(s, [])) for s, ruling in self.rulings.items()}


def follow_text(
    sentences: Sequence[TextRecord], found: Mapping[Record, Sequence[Mention]], subject: Subject, digest: Digest
) -> Followed:
    reader = TextReader(Outline(sentences), found, subject)
    of_units, rulings, mentions = reader.rulings(digest), {}, {}
    for whole, group in groupby(enumerate(reader.outline.units), key=lambda pair: pair[1].whole):
        own = dict(group)
        if ruling := _of_the_whole([(unit, of_units.get(place)) for place, unit in own.items()]):
            rulings[whole] = ruling
        if named := [(unit, reader.mentions[place]) for place, unit in own.items() if place in reader.mentions]:
            mentions[whole] = [_moved(mention, unit.offset, whole.text) for unit, each in named for mention in each]
    return Followed(sentences, rulings, mentions, reader.outline.frames())


def _moved(mention: Mention, by: int, text: str) -> Mention:
    return mention._replace(text=text, start=mention.start + by, end=mention.end + by)


def _of_the_whole(parts: Sequence[tuple[Unit, Ruling | None]]) -> Ruling | None:
    """Joins the rulings on a record's units. One that spans several blocks loses only its parts in the person's."""
    ruled = [(unit, ruling) for unit, ruling in parts if ruling]
    if len(parts) == 1 or not ruled:
        return parts[0][1]
    order = {"review": 0, "delete": 1, "keep": 2}
    first = min((ruling for _, ruling in ruled), key=lambda ruling: order[ruling.decision])
    if not first.removes or all(unit.is_frame or (r and r.removes and not r.cuts) for unit, r in parts):
        return first._replace(cuts=())
    spans = ((unit, span) for unit, r in ruled if r.removes for span in r.cuts or [(0, unit.end - unit.start)])
    return first._replace(cuts=tuple((unit.offset + start, unit.offset + end) for unit, (start, end) in spans))


class TextReader:
    """Follows the target through one outline. Places are those of its units."""

    def __init__(self, outline: Outline, found: Mapping[Record, Sequence[Mention]], subject: Subject) -> None:
        self.outline, self._subject = outline, subject
        self._records = [unit.record for unit in outline.units]
        self.mentions: Named = {
            place: own for place, unit in enumerate(outline.units) if (own := _in_unit(unit, found.get(unit.whole, ())))
        }
        self._read = cache(lambda place, text: subject.mentions_in(replace(self._records[place], text=text)))
        self._bearers = {claim: places for claim in outline.claims() if (places := outline.bearing(claim))}
        self._whose: dict[Claim, Whose] = defaultdict(lambda: Whose.NOBODYS)
        for claim, places in self._bearers.items():
            self._whose[claim] = whose(claim, partial(self._read, places[0]))
        self._anchor_claimed_names()
        self._resolve_short_names()

    def _anchor_claimed_names(self) -> None:
        """Adds a full mention for a name in two cells, or with a time after it, which no sentence shows."""
        for claim, places in self._bearers.items():
            if self._whose[claim] is Whose.THEIRS and not _having(self._among(places), Certainty.CERTAIN):
                read = (m for text in spellings_of(claim) for m in self._read(places[0], text))
                best = max(read, key=lambda mention: mention.certainty)
                for place in places:
                    text = self._records[place].text
                    self.mentions[place] = [best._replace(reason=Reason.OWN_BLOCK, text=text, start=0, end=len(text))]

    def _among(self, places: Iterable[int]) -> Named:
        return {place: self.mentions[place] for place in places if place in self.mentions}

    def _resolve_short_names(self) -> None:
        subject, records, mentions = self._subject, self._records, self.mentions
        in_full, doubts = _having(mentions, Certainty.CERTAIN), _having(mentions, Certainty.DOUBTFUL)
        # As in "the student Ann Lee Jr": the document may be about the person, though no sentence surely is.
        nearly = {place: whole for place, each in doubts.items() if (whole := [m for m in each if m.is_whole_name])}
        anchors = in_full or nearly
        self._names = list({mention.written[:MAX_NAME]: None for each in anchors.values() for mention in each})
        is_person = subject.is_person or (subject.may_be_person and _has_a_pronoun(records, anchors))
        self._is_sure = is_person and bool(in_full)
        short = find_short_names(records, anchors, subject.short_names, is_sure=self._is_sure)
        for place, parts in short.items() if subject.may_be_person else ():
            if anchors or place in mentions:
                mentions[place] = [*(m for m in mentions.get(place, ()) if not _is_reread(m, parts)), *parts]
        for claim, places in self._bearers.items():
            own = self._among(places)
            if self._whose[claim] is Whose.ANOTHERS and not claim.among_words:
                mentions |= {place: [_as_anothers(m, claim) for m in each] for place, each in own.items()}
            elif self._whose[claim] is not Whose.ANOTHERS:
                parts = [mention for each in own.values() for mention in each if not mention.is_whole_name]
                # A chunk's edge may have broken the name, so that only one of its units shows it.
                is_in_it = any(m.is_whole_name and m.certainty > Certainty.OTHER for each in own.values() for m in each)
                at_least = Whose.MAYBE_THEIRS if is_in_it and claim.role == "subject" else Whose.NOBODYS
                self._whose[claim] = max(self._whose[claim], by_short_name(claim, parts), at_least)

    def rulings(self, digest: Digest) -> dict[int, Ruling]:
        found = ((place, judge_mentions(self._records[place], each, digest)) for place, each in self.mentions.items())
        rulings = {place: ruling for place, ruling in found if ruling}
        weighed = self._likelihoods()
        for place, likelihood in weighed.items():
            if not self._is_settled(place, rulings.get(place), likelihood) and (ruling := self._ruling(likelihood)):
                rulings[place] = ruling
        for place, (is_sure, reason) in belongings(self.outline, self._whose):
            raise_ruling(rulings, place, is_sure, reason)
        self._join_broken_sentences(rulings)
        for place in (place for place in weighed if place in rulings and rulings[place].decision == "review"):
            rulings[place] = rulings[place]._replace(probability=weighed[place].probability)
        return dict(sorted(rulings.items()))

    def stories(self) -> list[tuple[list[int], Story]]:
        """The text and each record in it that has a mention, with their places. A pronoun does not leave its record."""
        scopes: dict[Block, dict[int, Block]] = defaultdict(dict)
        waiting = [(self.outline.root,) * 3]
        while waiting:
            block, scope, turn = waiting.pop()
            scope, turn = (
                block if block.is_record else scope,
                block if speaker_of(block, self._whose) is not None else turn,
            )
            if block.is_leaf:
                scopes[scope] |= dict.fromkeys(self.outline.texts_in(block), turn)
            waiting += ((child, scope, turn) for child in reversed(block.children))
        own = {place for place, each in self.mentions.items() if any(m.certainty > Certainty.OTHER for m in each)}
        own |= {
            place
            for scope in scopes.values()
            for place in scope
            if speaker_of(scope[place], self._whose) is Whose.THEIRS
        }
        return [
            (list(scope), Story([self._sentence(place, turn) for place, turn in scope.items()], self._names))
            for scope in scopes.values()
            if not own.isdisjoint(scope)
        ]

    def _sentence(self, place: int, turn: Block) -> Sentence:
        units, speaker = self.outline.units, speaker_of(turn, self._whose)
        mentions = self.mentions.get(place, ())
        own = [mention for mention in mentions if mention.certainty > Certainty.OTHER]
        gap = self.outline.view[units[place - 1].end if place else 0 : units[place].start]
        return Sentence(
            units[place].record.text,
            [mention for mention in mentions if not is_inside(mention, own)],
            opens_paragraph=gap.count("\n") > 1,
            speaker=None if speaker is None else tuple(claim.name for claim in turn.claims),
            is_their_turn=speaker is Whose.THEIRS,
        )

    def _likelihoods(self) -> dict[int, Likelihood]:
        """What the prose model makes of each sentence that has no whole name."""
        scopes = self.stories() if self._names and self._subject.may_be_person else []
        return {
            place: likelihood
            for (places, story), weighed in zip(scopes, likelihoods([story for _, story in scopes]), strict=True)
            for place, sentence, likelihood in zip(places, story.sentences, weighed, strict=True)
            if likelihood and not sentence.in_full
            # A cell or a list's item with no cue in it is left to the block that it stands in.
            if likelihood.reason is not Reason.DESCRIPTION or not is_label(sentence.text)
        }

    def _is_settled(self, place: int, now: Ruling | None, likelihood: Likelihood) -> bool:
        """Whether the ruling on a short name stands: in a list of people, a cell, or a language that is not known."""
        is_no_prose = is_label(self._records[place].text) or likelihood.probability is None
        return bool(now and now.may_remove and (now.cuts or is_no_prose))

    def _ruling(self, likelihood: Likelihood) -> Ruling | None:
        probability, reason, may_be_cut, must_be_asked, has_a_rival = likelihood
        # Where another person's fact is at stake, only half the doubt is allowed.
        cut_from = (1 + self._subject.cut_from) / 2 if has_a_rival else self._subject.cut_from
        if may_be_cut and self._is_sure and (probability or 0) >= cut_from:
            return Ruling("delete", reason, probability=probability)
        if must_be_asked or (probability or 0) >= self._subject.review_from:
            return Ruling(
                "review", Reason.PARTIAL_NAME if reason is Reason.SHORT_NAME else reason, probability=probability
            )
        return None

    def _join_broken_sentences(self, rulings: dict[int, Ruling]) -> None:
        """Doubts the other half of a sentence that a passage's edge, a line break or the end of a page has broken."""
        joints = [pair for place in range(len(self._records) - 1) if (pair := self._broken_at(place))]
        for one, other in (*joints, *((last, first) for first, last in reversed(joints))):
            if one in rulings and rulings[one].decision != "keep" and not rulings[one].cuts:
                raise_ruling(rulings, other, False, Reason.DESCRIPTION)

    def _broken_at(self, place: int) -> tuple[int, int] | None:
        units = self.outline.units[place : place + _FURNITURE_LINES + 2]
        first, text = units[0], units[0].record.text
        if first.is_frame or ends_a_sentence(text):
            return None
        gap = self.outline.view[first.end : units[1].start]
        if "\n" not in gap:
            is_a_list = listed_people(text) or listed_people(units[1].record.text)
            return None if gap.strip() or units[1].is_frame or is_a_list else (place, place + 1)
        for ahead, unit in enumerate(units[1:], 1):
            between = self.outline.view[first.end : unit.start]
            if unit.record.text[0].islower() and ends_a_sentence(unit.record.text) and not unit.is_frame:
                has_a_page_break = ahead > 1 and any(sign.isdigit() or sign == "\f" for sign in between)
                return (place, place + ahead) if has_a_page_break or not between.strip() else None
            if ends_a_sentence(unit.record.text):
                break
        return None


def _in_unit(unit: Unit, mentions: Sequence[Mention]) -> list[Mention]:
    if unit.record is unit.whole:
        return list(mentions)
    size = unit.end - unit.start
    moved = (_moved(mention, -unit.offset, unit.record.text) for mention in mentions)
    return [m._replace(start=max(m.start, 0), end=min(m.end, size)) for m in moved if m.start < size and m.end > 0]


def _as_anothers(mention: Mention, claim: Claim) -> Mention:
    """The "Lee" in Tom Lee's cell for surnames."""
    is_a_part = not mention.is_whole_name and mention.written in claim.name and len(mention.text) <= 2 * len(claim.name)
    return mention._replace(certainty=Certainty.OTHER, reason=Reason.OTHER_NAME) if is_a_part else mention


def _having(mentions: Named, certainty: Certainty) -> Named:
    such = {place: [m for m in each if m.certainty == certainty] for place, each in mentions.items()}
    return {place: each for place, each in such.items() if each}


def _is_reread(mention: Mention, parts: Iterable[Mention]) -> bool:
    return mention.reason in _BY_NAME_ALONE and any((p.start, p.end) == (mention.start, mention.end) for p in parts)


def _has_a_pronoun(sentences: Sequence[TextRecord], named: Iterable[int]) -> bool:
    return any(has_a_pronoun(each.text) for place in named for each in sentences[place : place + _PRONOUN_REACH])


def raise_ruling(rulings: dict[int, Ruling], place: int, is_sure: bool, reason: Reason) -> None:
    now = rulings.get(place, Ruling("keep", reason))
    if now.decision == "keep" or (is_sure and (not now.removes or now.cuts)):
        rulings[place] = Ruling("delete" if is_sure else "review", reason)
