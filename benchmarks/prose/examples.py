"""Turns labelled documents into the model's examples, by the same reading as a forget makes."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from benchmarks.passages import letters, text_of
from forgetdb import Passage
from forgetdb.collections.passages import records_of
from forgetdb.frozen.format1 import clear
from forgetdb.identity.known import Known
from forgetdb.identity.mention_finder import settled
from forgetdb.identity.sources import short_names
from forgetdb.planning.text_rule import Subject, TextReader
from forgetdb.prose.story import Story
from forgetdb.prose.trees import Numbers
from forgetdb.structure.outline import Outline
from forgetdb.text.mentions import Matcher, Mention


class Example(NamedTuple):
    """One person in one stretch of a document."""

    story: Story
    labels: Numbers


def reader_of(outline: Outline, name: str) -> TextReader:
    matcher = Matcher(Known([name]).patterns(clear, partial=True))

    def mentions_in(record: Any) -> list[Mention]:
        return [settled(mention, contested=False) for mention in matcher.in_record(record)]

    subject = Subject(Matcher(short_names([name], clear)), True, True, mentions_in)
    return TextReader(outline, {unit.whole: mentions_in(unit.whole) for unit in outline.units}, subject)


def examples_in(doc: dict[str, Any]) -> Iterator[Example]:
    """Each of our sentences takes the label of the labelled sentence in which its middle lies."""
    outline = Outline(list(records_of([Passage(0, text_of(doc), key="document")])))
    ends = list(accumulate(len(letters(sentence)) for sentence in doc["sentences"]))
    seen = [0, *accumulate(not sign.isspace() for sign in outline.text)]
    numbers = np.searchsorted(ends, [seen[(unit.start + unit.end) // 2] for unit in outline.units], "right")
    for person in doc["people"]:
        labels = np.isin(numbers, person["sentences"]).astype(float)
        for places, story in reader_of(outline, person["name"]).stories():
            yield Example(story, labels[places])
