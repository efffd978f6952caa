"""Documents from files: plain text, Markdown, transcripts, mail, and rows with a column of text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

from forgetdb.data.documents import Document, Part
from forgetdb.data.records import Progress, Row
from forgetdb.formats import mail_files
from forgetdb.formats.columns import TEXTS, TRIPLETS, Columns, plain_heading
from forgetdb.formats.files import STANDARD_STREAM, file_errors, reading
from forgetdb.structure.keys import role_of
from forgetdb.support.errors import BadFile, InvalidInput
from forgetdb.text.inputs import MAX_DOCUMENT, checked_document, checked_text

DOCUMENTS = (".md", ".markdown", ".vtt", ".srt", *mail_files.SUFFIXES)
"""A lone .txt file is read as annotated text, unless its format is given."""
SUFFIXES = (".txt", *DOCUMENTS)


class Turn(NamedTuple):
    """A row of text. With a speaker, it is one line of a conversation."""

    document: Document
    speaker: str | None


@dataclass(frozen=True, slots=True)
class TripletsOrTexts:
    """A table is read as triplets if it has their columns. `text` names a column of text instead."""

    text: str | None = None

    @property
    def texts(self) -> Columns:
        return replace(TEXTS, required={"text": plain_heading(self.text)}) if self.text else TEXTS

    @property
    def expected(self) -> str:
        return self.text or f"{TRIPLETS.expected} (or text)"

    def locate(self, headings: Iterable[str]) -> dict[str, int] | None:
        titles = list(headings)
        if self.text:
            return _with_speaker(self.texts.locate(titles), titles)
        # A misspelt column of a table of triplets must not turn it into text.
        roles = sum(
            bool(Columns({role: names}, {}).locate(titles))
            for role, names in TRIPLETS.required.items()
            if role != "subject"
        )
        return TRIPLETS.locate(titles) or (None if roles else _with_speaker(TEXTS.locate(titles), titles))


def _with_speaker(located: dict[str, int] | None, titles: list[str]) -> dict[str, int] | None:
    """Finds the speaker's column, under any title from "Sender Name" to "Absender". Beside a time, "name" counts."""
    if not located:
        return None
    if "speaker" in located:
        # A role such as "user" says less than a name beside it.
        plain = list(map(plain_heading, titles))
        is_named = plain[located["speaker"]] == "role" and "name" in plain
        return located | {"speaker": plain.index("name")} if is_named else located
    is_a_chat = any(word in plain_heading(title) for title in titles for word in ("time", "date", "message"))
    free = {number: role_of(title) for number, title in enumerate(titles) if number not in located.values()}
    speakers = (n for role in ("author", *["name", "subject"] * is_a_chat) for n in free if free[n] == role)
    return located if (number := next(speakers, None)) is None else located | {"speaker": number}


def _name_of(speaker: object) -> object:
    """Gives the speaker's name, which JSON may hold in an object."""
    if not isinstance(speaker, dict):
        return speaker
    roles = {key: role_of(key) for key, value in speaker.items() if value and isinstance(value, str)}
    names = [speaker[key] for role in ("name", "subject", "identifier") for key in roles if roles[key] == role]
    return max(names, key=lambda name: " " in name, default=speaker.get("id"))


def _joined_text(text: object) -> object:
    """Joins a message that an export gives as a list of parts, as some do for links and emphasis."""
    parts = [part.get("text") if isinstance(part, dict) else part for part in text] if isinstance(text, list) else ()
    return "".join(map(str, parts)) if parts and all(isinstance(part, str) for part in parts) else text


def as_turn(fields: dict[str, object], source: str | None, owner: str | None) -> Turn:
    name = _name_of(fields.get("speaker"))
    speaker = checked_text(name, "speaker").strip() if name else None
    own_source, own_owner = fields.get("source") or None, fields.get("owner") or owner or speaker
    document = checked_document(
        _joined_text(fields.get("text")),
        own_source or source,
        own_owner,
        fields.get("id") or None,
        fields.get("metadata") or None,
    )
    return Turn(document._replace(is_whole_source=bool(own_source or speaker)), speaker)


def joined(rows: Iterable[Row | Turn]) -> Iterator[Row | Document]:
    """The turns of a conversation, or the rows of one source, make one document where they follow each other."""

    def whole(row: Row | Turn) -> object:
        if isinstance(row, Row):
            return Row
        return row.document._replace(parts=()) if row.document.is_whole_source or row.document.id else object()

    for key, group in groupby(rows, whole):
        if key is Row:
            yield from cast(Iterator[Row], group)
            continue
        turns = list(cast(Iterator[Turn], group))
        parts = [_as_part(turn, ends_a_line=bool(turn.speaker) or turn is not turns[-1]) for turn in turns]
        if sum(len(part.text) for part in parts) > MAX_DOCUMENT:
            raise BadFile(f"a conversation or source is longer than the limit of {MAX_DOCUMENT:,} characters")
        yield turns[0].document._replace(parts=tuple(parts))


def _as_part(turn: Turn, *, ends_a_line: bool) -> Part:
    text, owners = turn.document.parts[0]
    text = f"{turn.speaker}: {text}" if turn.speaker else text
    return Part(text + "\n" * (ends_a_line and not text[-1].isspace()), owners)


def _read(path: Path, encoding: str, source: str | None, owner: str | None) -> Iterator[Document]:
    if path.suffix.lower() in mail_files.SUFFIXES:
        for text in mail_files.messages(path):
            # Each message of a mailbox is a document of its own.
            whole = path.suffix.lower() == ".eml"
            yield from (d._replace(is_whole_source=whole) for d in _as_document(text, path, encoding, source, owner))
        return
    with reading(path, encoding) as file:
        text = file.read(MAX_DOCUMENT + 1)
    yield from _as_document(text, path, encoding, source, owner)


def _as_document(text: str, path: Path, encoding: str, source: str | None, owner: str | None) -> Iterator[Document]:
    if len(text) > MAX_DOCUMENT:
        raise BadFile(f"{path.name} is longer than the limit of {MAX_DOCUMENT:,} characters")
    if "\0" in text:
        raise BadFile(f"{path.name} is binary, or not {encoding} text; if it is UTF-16, give --encoding utf-16")
    try:
        yield from [checked_document(text, source, owner)] if text.strip() else ()
    except InvalidInput as error:
        raise BadFile(f"{path.name}: {error}") from None


def read_texts(
    path: Path, encoding: str, source: str | None, owner: str | None, skipped: list[str] | None, progress: Progress
) -> Iterator[Document]:
    """Reads a file or a folder. A file's source is its name, and in a folder its path from that folder's name on."""
    if not path.is_dir():
        yield from _read(path, encoding, source or (None if path == STANDARD_STREAM else path.name), owner)
        return
    with file_errors(path):
        names = (
            file.relative_to(path) for file in path.rglob("*") if file.suffix.lower() in SUFFIXES and file.is_file()
        )
        shown = sorted(name for name in names if not any(part.startswith(".") for part in name.parts))
    if not shown:
        raise BadFile(f"{path.name} has no file that ends in {', '.join(SUFFIXES)}")
    for number, name in enumerate(shown):
        progress("Reading files", number, len(shown))
        try:
            yield from _read(path / name, encoding, f"{source or path.resolve().name}/{name.as_posix()}", owner)
        except BadFile as error:
            if skipped is None:
                raise
            skipped.append(str(error))
