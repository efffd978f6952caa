"""The rule by itself, in the clear and over keyed hashes. These need no database."""

import json

import pytest

from forgetdb import Reason, Row
from forgetdb.frozen.format1 import Hasher, clear, patterns_for, source_mark
from forgetdb.identity.requests import Request
from forgetdb.identity.targets import Target
from forgetdb.planning.entity_rule import judge_mentions, judge_sources
from forgetdb.planning.fact_rule import Closeness, FactRule
from forgetdb.planning.marks import Marks, marks_of
from forgetdb.text.mentions import Matcher

DIGESTS = pytest.mark.parametrize("digest", [clear, Hasher(b"key", "default")], ids=["clear", "keyed"])
FAR, NEAR, SAME, OPPOSED = Closeness(0.1), Closeness(0.6), Closeness(0.9), Closeness(0.9, contrasts=True)
CAPITAL, PREGNANT = ("Norway", "Capital", "Oslo"), ("Ann Lee", "Pregnant", "yes")


@DIGESTS
@pytest.mark.parametrize(
    ("fact", "row", "closeness", "reason"),
    [
        (CAPITAL, ("Norway", "Seat", "OSLO"), NEAR, Reason.SAME_VALUE),
        (CAPITAL, ("Norway", "Largest City", "Oslo"), NEAR._replace(apart=True), Reason.MAY_RESTATE),
        (CAPITAL, ("Norway", "Port", "Oslo"), FAR, Reason.MAY_RESTATE),
        (CAPITAL, ("Norway", "Capital 1200", "Oslo"), OPPOSED, Reason.UNRELATED),
        (CAPITAL, ("Government of Norway", "Seat", "Oslo"), FAR, Reason.DECOY),
        (CAPITAL, ("Oslo", "Capital Of", "Norway"), SAME, Reason.INVERSE),
        (CAPITAL, ("Atlas", "Entry", "Oslo lies in Norway"), FAR, Reason.MAY_RESTATE),
        (CAPITAL, ("Norway", "Currency", "krone"), FAR, None),
        (CAPITAL, ("Munch Museum", "City", "Oslo"), NEAR, None),
        (PREGNANT, ("Ann Lee", "Currently Pregnant", "yes"), SAME, Reason.SAME_VALUE),
        (PREGNANT, ("Ann Lee", "Expecting", "yes"), NEAR, Reason.MAY_RESTATE),
        (PREGNANT, ("Ann Lee", "Smoker", "yes"), FAR, Reason.UNRELATED),
        (("Ann Lee", "Employer", "Acme Corp"), ("Ann Lee", "Works At", "Acme"), NEAR, Reason.NEAR_RELATION),
        (("Ann Lee", "Born", "3 May 1990"), ("Ann Lee", "DOB", "1990-05-03"), FAR, Reason.SAME_VALUE),
        (("Ann Lee", "Follows", "Bo Kim"), ("Bo Kim", "Follows", "Ann Lee"), SAME, Reason.MAY_RESTATE),
    ],
)
def test_a_fact(digest, fact, row, closeness, reason):
    stored = (Row(1, *fact),)
    target = Target(Request(*fact[:2]), digest, stored, fact[:1], facts=stored, wordings=fact[1:2], values=fact[2:])
    marks = Marks.from_json(json.loads(json.dumps(marks_of(digest, target).to_json())))
    mentions = Matcher(patterns_for(fact[:1], digest), digest).in_record(Row(2, *row))
    ruling = FactRule(marks, digest).judge(Row(2, *row), mentions, closeness)
    assert (ruling and ruling.reason) == reason


@DIGESTS
@pytest.mark.parametrize(
    ("name", "text", "decision"),
    [
        ("Tomas Reinholt", "Estate of Tomas Reinholt", "delete"),
        ("Tomas Reinholt", "Dr. Tomas Reinholt's house", "delete"),
        ("Tomas Reinholt", "T. Reinholt", "review"),
        ("Tomas Reinholt", "Ben Reinholt", "keep"),
        ("Martin Luther", "Martin Luther King Jr.", "review"),
        ("Ann Lee", "Joann Leeds", None),
        ("ann@example.org", "mary.ann@example.org", "keep"),
        ("user_123", "user_1234", None),
        ("C++", "C#", None),
        ("佐藤花子", "2010年に佐藤花子が設立", "delete"),
    ],
)
def test_an_entity(digest, name, text, decision):
    ruling = judge_mentions(
        row := Row(1, "Memo", "Text", text), Matcher(patterns_for([name], digest), digest).in_record(row), digest
    )
    assert (ruling and ruling.decision) == decision


@DIGESTS
@pytest.mark.parametrize(
    ("sources", "removes"), [(("a",), True), (("a", "b"), False), (("a", ""), False), (("b",), None)]
)
def test_a_source(digest, sources, removes):
    ruling = judge_sources(Row(1, *CAPITAL, sources), {source_mark(digest, "a")}, digest)
    assert (ruling and ruling.removes) == removes


@pytest.mark.parametrize(
    "written",
    ["Zoé O'Dwyer", "Zoe\u0301 O’Dwyer", "Ｚｏé O&#39;Dw\u00adyer", "Zo\\u00e9 O\\'Dwyer", "Zoe%CC%81 O'Dwyer"],
)
@pytest.mark.parametrize("before", ["", "ﬁrst ½ &amp; \u200b ", "(“"])
def test_a_mention_has_offsets_into_the_text_as_stored(written, before):
    text = f"{before}{written}, and again {written}…"
    found = Matcher.of(["Zoé O'Dwyer"], partial=False).in_text(text, "object")
    assert [text[mention.start : mention.end] for mention in found] == [written] * 2
