"""Mail, transcripts and chat exports from files."""

import json
from email.message import EmailMessage

import pytest

from forgetdb import BadFile
from tests.passages.test_cutting import MARIA, stored

TURNS = [("Tom Baker", "The van is late."), (MARIA, "I am ill. It began in May.")]


def mail(sender, body):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = f"{sender} <a@example.org>", "desk@example.org", "Grüße"
    message.set_content(body + " Grüße!", cte="base64")
    message.add_attachment(b"\0\1", maintype="image", subtype="png")
    return message.as_string()


FILES = {
    "box.mbox": "".join(f"From a@example.org Tue Feb  4 08:10:00 2025\n{mail(*turn)}\n" for turn in TURNS),
    "talk.srt": "\n".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{a}: {b}\n" for n, (a, b) in enumerate(TURNS, 1)),
    "talk.VTT": "WEBVTT\n" + "".join(f"\n00:01.000 --> 00:02.000\n<v {a}>{b}\n" for a, b in TURNS),
    "chat.csv": "Sent at,Sender Name,Content\n" + "".join(f"10:02,{a},{b}\n" for a, b in TURNS),
    "log.csv": "time;name;text\n" + "".join(f"10:02;{a};{b}\n" for a, b in TURNS),
    "chat.json": json.dumps({"messages": [{"author": {"id": "7", "name": a}, "content": b} for a, b in TURNS]}),
}


@pytest.mark.parametrize("name", FILES)
def test_what_she_said_in_a_file_goes(db, tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    db.load(tmp_path / name)
    assert "It began in May." in stored(db)
    assert db.forget(MARIA).status == "verified"
    assert ("May" in stored(db), "Tom Baker" in stored(db), "The van is late." in stored(db)) == (False, True, True)


def test_a_message_is_stored_decoded_and_without_its_attachments(db, tmp_path):
    (tmp_path / "one.eml").write_text(mail(*TURNS[0]))
    db.load(tmp_path)
    headers = "From: Tom Baker <a@example.org>\nTo: desk@example.org\nSubject: Grüße\n"
    assert stored(db) == headers + "\nThe van is late. Grüße!\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mbox", b"Dear Tom,\n", "no mbox file"),
        ("a.eml", b"Dear Tom,\n", "no mail"),
        ("a.eml", b"From: a@example.org\n\nGr\xfc\xdfe", "character set"),
    ],
)
def test_a_file_that_is_no_mail_is_refused(db, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadFile, match=cause):
        db.load(tmp_path / name)
    assert not db.passages()
