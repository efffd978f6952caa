"""The tables of mentions in docs/how-it-works.md, read by the matcher alone."""

import re
from pathlib import Path

import pytest

from forgetdb.text.mentions import Matcher, strongest
from forgetdb.text.readings import Certainty

PAGE = (Path(__file__).parents[2] / "docs" / "how-it-works.md").read_text("utf-8")
OUTCOMES = {
    "Certain": {Certainty.CERTAIN, Certainty.RESPELLED},
    "Doubtful": {Certainty.DOUBTFUL},
    "Someone else": {Certainty.OTHER, None},
    "No mention": {Certainty.OTHER, None},
}
EXAMPLES = [
    (target.removesuffix(" (an alias)"), text, outcome)
    for target, texts, outcome in re.findall(rf"^\| (.*) \| (.*) \| ({'|'.join(OUTCOMES)})", PAGE, re.MULTILINE)
    for text in texts.split("; ")
]


@pytest.mark.parametrize(("target", "text", "outcome"), EXAMPLES)
def test_each_example(target, text, outcome):
    best = strongest(Matcher.of([target]).in_text(text, "object", cased=True))
    assert (best and best.certainty) in OUTCOMES[outcome]
