"""WebVTT, SRT and SBV. A speaker who is named once goes on speaking in the cues after."""

import regex

from forgetdb.structure.blocks import Block, Claim
from forgetdb.structure.page import Page
from forgetdb.structure.subjects import is_name_like

_TIME = r"\d+(?::\d+){1,2}[.,]\d+"
_TIMING = regex.compile(rf"{_TIME}(?: *--> *|,){_TIME}")
_SPEAKER = regex.compile(
    r"(?m)<v(?:\.[\w.-]+)? (?P<name>[^<>\n]+)>|^(?:- ?|>> ?)?(?:<[ib]>|<font[^<>]*>)?"
    r"(?:[\[(（【](?P<name>[^\n\])）】]{1,60})[\])）】]:? *(?=\S)"
    r"|(?P<name>[^\n:：<>.!?]{1,60}?)(?:：| ?:(?:</\w+>)?\s))"
    r"|^(?:- ?|>> ?)"
)


def _timing_at(page: Page, number: int) -> int | None:
    """Finds a cue's timing. Its number or id may stand above that."""
    if _TIMING.match(page.line(number).text):
        return number
    has_id = " " not in page.line(number).text and not page.line(number + 1).opens_paragraph
    return number + 1 if has_id and _TIMING.match(page.line(number + 1).text) else None


def read(page: Page, number: int) -> Block | None:
    cues: list[Block] = []
    speaker: Claim | None = None
    while (timing := _timing_at(page, number)) is not None:
        last = timing
        while not page.line(last + 1).opens_paragraph and _timing_at(page, last + 1) is None:
            last += 1
        at, end, turns = page.line(timing).end, page.line(last).end, []
        labels = [found for found in _SPEAKER.finditer(page.text, at, end) if _changes_speaker(found)]
        for label, stop in zip([None, *labels], [*(found.start() for found in labels), end], strict=True):
            start = label.start() if label else at
            if label and label["name"]:
                speaker = Claim("author", label["name"], (page.span(*label.span()),))
            elif label and speaker:
                speaker = speaker._replace(is_sure=False)
            words = page.text[label.end() if label else at : stop].rstrip().removesuffix("</v>")
            leaves = page.leaf(first := label.end() if label else at, first + len(words))
            if leaves or label:
                start = start if label else leaves[0].start - page.base
                stop = start + len(page.text[start:stop].rstrip())
                turns.append(page.frame(start, stop, leaves, claims=[speaker] if speaker else []))
        cues.append(page.frame(page.line(number).start, end, turns))
        number = last + 1
    return Block("group", cues[0].start, cues[-1].end, cues) if cues else None


def _changes_speaker(found: regex.Match[str]) -> bool:
    name = (found["name"] or "").partition(" (")[0]
    is_a_sound = found[0].lstrip("-> ")[:1] in "[(" and name.islower()
    return found[0].startswith("<v") or (not is_a_sound and (len(name.split()) < 3 or is_name_like(name)))
