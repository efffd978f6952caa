"""The audit's reading finds the same rows whatever the database's locale."""

import sys
import unicodedata
import uuid

import pytest

from forgetdb import ForgetDB
from forgetdb.audit import plain_text
from forgetdb.postgres.storage import indexes
from tests.helpers import put_back

LOCALES = {
    "C": "LOCALE 'C'",
    "Turkish": "LOCALE_PROVIDER icu ICU_LOCALE 'tr-TR' LOCALE 'C'",
    "Unicode": "LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8' LOCALE 'C'",
}
HIDDEN = {
    "Иван Петров": "письмо для ИВАНА ПЕТРОВА",
    "Ingrid Iversen": "ingridiversen1980",
    "Νίκος Παππάς": "ΝΙΚΟΣΠΑΠΠΑΣ1",
    "Jürgen Straßer": "JURGENSTRASSER7",
    "Işıl Kıratlıoğlu": "ISILKIRATLIOGLU7",
}


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("locale", LOCALES)
def test_a_name_that_only_the_reading_finds(tcp_server, with_key, monkeypatch, locale, indexed):
    name = f"db_{uuid.uuid4().hex}"
    tcp_server.admin(f"CREATE DATABASE {name} OWNER app TEMPLATE template0 {LOCALES[locale]}")
    tcp_server.admin("CREATE EXTENSION vector", name)
    monkeypatch.setattr(indexes, "LARGE", 4 if indexed else 100)
    with ForgetDB(tcp_server.url(name, "app")) as db, tcp_server.connect(name) as sql:
        db.add_many((person, "Age", "41") for person in HIDDEN)
        assert db.status().indexed == indexed
        for person, text in HIDDEN.items():
            put_back(sql, db.namespace, ("Ticket", "Note", text))
            assert [item.object for item in db.forget(person, check=False).review] == [text]


def test_postgres_and_python_squash_every_character_alike(sql):
    known = [c for c in map(chr, range(1, sys.maxunicode)) if unicodedata.ucd_3_2_0.category(c) not in ("Cn", "Cs")]
    texts = ["".join(known[start : start + 50]) for start in range(0, len(known), 50)]
    squashed = sql.execute("SELECT forgetdb.squash(text) FROM unnest(%s::text[]) text", [texts]).fetchall()
    assert [row[0] for row in squashed] == ["".join(plain_text._words(text)) for text in texts]


def test_a_rows_letters_are_its_squashed_text(sql):
    texts = ["".join(map(chr, range(1, 128))), "Ann  Lee", "Jürgen Straßer"]
    differs = "forgetdb.letters(t, 'A b', t, ARRAY[t, '']) <> forgetdb.squash(concat_ws(' ', t, 'A b', t, t))"
    assert sql.execute(f"SELECT t FROM unnest(%s::text[]) t WHERE {differs}", [texts]).fetchall() == []
