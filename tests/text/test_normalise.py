import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from forgetdb.frozen import format2
from forgetdb.frozen.format1 import (
    clear,
    erased_mark,
    key_text,
    name_key,
    tokenise,
    value_keys,
    value_terms,
    word_terms,
)
from forgetdb.frozen.format2 import erased_mark_of_keys
from forgetdb.text.mentions import Matcher
from forgetdb.text.readings import Certainty
from forgetdb.text.spellings import plain_words, run_words
from forgetdb.text.terms import mention_queries
from forgetdb.text.wordings import contrast

TEXT = st.text(st.characters(exclude_categories=["Cs", "Cn"], exclude_characters="\0\\&%"), max_size=30)
WORDS = st.lists(st.text("abcdeéøßñöдж'-", min_size=1, max_size=8), min_size=1, max_size=4)
NAMELIKE = st.lists(
    st.sampled_from(["Ann", "lee", "Dr", "de", "É", "7", "佐", "C++", ", ", " ", ".", "_", "(", "-", "'s"]), max_size=9
).map("".join)


@given(TEXT, st.sampled_from(["NFC", "NFD"]))
def test_unicode_forms_are_one_name(text, form):
    assert name_key(unicodedata.normalize(form, text)) == name_key(text)


@given(WORDS)
def test_case_spacing_and_escapes_are_one_name(words):
    name = " ".join(words)
    spellings = [
        name.upper(),
        "_".join(words),
        f" {'  '.join(words)}\t",
        name.replace("'", "\\'"),
        name.replace("'", "’"),
    ]
    assert {name_key(spelling) for spelling in spellings} == {name_key(name)}
    assert name_key(name_key(name)) == name_key(name)


@given(TEXT.filter(name_key) | NAMELIKE.filter(name_key))
def test_every_name_is_a_certain_mention_of_itself(name):
    assert any(m.whole and m.certainty == Certainty.CERTAIN for m in Matcher.of([name]).in_text(name, "subject"))


@given(NAMELIKE.filter(name_key), NAMELIKE, NAMELIKE)
def test_the_index_finds_whatever_the_matcher_would(name, before, after):
    for text in (before + name + after, before):
        if Matcher.of([name]).in_text(text, "object"):
            assert any(query <= word_terms(text) for query in mention_queries([name]))


def test_key_text_is_upstreams():
    assert key_text(" Geri_Halliwell", "Famous For ") == "geri halliwell famous for"


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "January 27, 1997",
            "27th of Jan. 1997",
            "1997-01-27",
            "27/01/1997",
            "01/27/1997",
            "27.1.1997",
            "1997年1月27日",
        ],
        ["91,000", "91000", "91 000", "$91k", "91.000", "91,000.00"],
        ["2 million", "2,000,000", "€2m"],
        ["+44 20 7946 0958", "442079460958"],
        ["three", "3"],
    ],
)
def test_spellings_of_one_value(spellings):
    assert all(value_keys(spelling) & value_keys(spellings[0]) for spelling in spellings)


@pytest.mark.parametrize(
    "pair",
    [
        ("007", "7"),
        ("-5", "5"),
        ("A-", "A"),
        ("C", "C++"),
        (".no", "NO"),
        ("1.5", "15"),
        ("1.5", "1/5"),
        ("3 May 1990", "1990"),
    ],
)
def test_different_values(pair):
    assert not value_keys(pair[0]) & value_keys(pair[1])


def test_contrasting_relations():
    assert contrast("Birth Date", "Date of Death")
    assert contrast("Medal 2021", "Medal 2022")
    assert not contrast("Birth Date", "DOB")
    assert not contrast("Place of Birth", "Birthplace")


@given(st.text("abT01 -.", max_size=12) | st.sampled_from(["one million", "May", "twelve", "first of May"]))
def test_plain_words_are_those_that_the_tokeniser_gives(text):
    if (words := plain_words(text)) is not None:
        assert words == [token.folded for token in tokenise(text)]
        assert not text.replace(" ", "").isalpha() or set(words) == value_terms(text)


@given(st.text("aT1 .(+#%&@-_`'\n\x1fé", max_size=14))
def test_the_quick_run_words_are_those_of_the_format(text):
    assert run_words(text) == format2.run_words(text)


_GAPS = st.sampled_from([*"   --.'(", ", ", ". ", " .", "  ", "- ", "'s "])
_WORDS = [
    "Olga",
    "Olgi",
    "olga",
    "Wierzbicka",
    "Wierzbickiej",
    "B",
    "Ann",
    "Lee",
    "Mueller",
    "Muller",
    "Jan",
    "van",
    "7",
]


@given(st.lists(st.tuples(st.sampled_from(_WORDS), _GAPS), min_size=1, max_size=5))
@example([("Olgi", " "), ("Wierzbickiej", " ")])
@example([("Ann", " "), ("B", " "), ("Lee", " ")])
def test_the_quick_look_at_plain_words_hides_no_mention(parts):
    text = "".join(word + gap for word, gap in parts)[:-1]
    for name in ("Olga Wierzbicka", "Ann Lee", "Jan van Müller", "Ann-Olga Lee 7"):
        for matcher in (Matcher.of([name], partial=False), Matcher.of([name])):
            assert matcher.in_text(text, "object") == matcher._read_text(text, "object", False)


def test_an_erased_mark_is_the_same_from_keys():
    fields = ("Ann_LEE ", "Größe", "１７０")
    assert erased_mark_of_keys(clear, map(name_key, fields)) == erased_mark(clear, fields)
