import hashlib

import pytest

from forgetdb.text import given_names
from forgetdb.text.mentions import Matcher, strongest

MARIA = Matcher.of(["Maria Keller"])


@pytest.mark.parametrize(
    ("text", "certainty"),
    [
        ("Yesterday Maria Keller rang twice", "CERTAIN"),
        ("Ring Dr Maria Keller about it", "CERTAIN"),
        ("Ring Ms Keller about the invoice", "DOUBTFUL"),
        ("Ring Keller about the invoice", "DOUBTFUL"),
        ("It is late. Ask Keller about it", "DOUBTFUL"),
        ("Termin Frau Keller", "DOUBTFUL"),
        ("Ana Maria Keller rang twice", "DOUBTFUL"),
        ("Ben Keller joins in May", "OTHER"),
        ("we met Zorblat Keller today", "OTHER"),
    ],
)
def test_a_capital_that_the_sentence_explains_makes_nobody_else(text, certainty):
    assert strongest(MARIA.in_text(text, "object", cased=True)).certainty.name == certainty


def test_the_given_names_are_those_that_the_rules_were_measured_with():
    lists = [sorted(given_names._known(ending).items()) for ending in ("", "_female", "_male")]
    assert hashlib.sha256(repr(lists).encode()).hexdigest()[:16] == "d1aa28777226eca6"
