"""The LMLM audit's prompt files."""

from collections.abc import Iterator
from pathlib import Path

from forgetdb.data.records import Prompt
from forgetdb.formats.files import FileRow, file_errors, reading
from forgetdb.formats.json_rows import json_items, json_lines
from forgetdb.formats.row_reader import converted
from forgetdb.support.errors import BadFile, InvalidInput
from forgetdb.text.inputs import MAX_VALUE, checked_text, checked_triplet

_REQUIRED = ("subject", "relation", "gold_object", "prompt_text")


def read_prompts(path: Path, encoding: str) -> list[Prompt]:
    """One file, or every .jsonl file in a folder. A file's name gives its prompts' format."""
    with file_errors(path):
        files = sorted(file for file in path.iterdir() if file.suffix.lower() == ".jsonl") if path.is_dir() else [path]
    prompts = [prompt for file in files for prompt in _read(file, encoding)]
    if not prompts:
        raise BadFile(f"{path.name} holds no prompts")
    return prompts


def _read(path: Path, encoding: str) -> Iterator[Prompt]:
    format_name = path.stem.removeprefix("prompts_")
    with reading(path, encoding) as file:
        values = json_items(file) if path.suffix.lower() == ".json" else json_lines(file)
        yield from converted(path, (_record(*pair) for pair in values), lambda row: _prompt(row, format_name), None)


def _record(place: str, value: object) -> FileRow:
    if not isinstance(value, dict):
        return FileRow(place, {}, "expected a JSON object with " + ", ".join(_REQUIRED))
    return FileRow(place, {key.strip().lower(): str(v) if isinstance(v, int) else v for key, v in value.items()})


def _prompt(fields: dict[str, object], format_name: str) -> Prompt:
    def aliases(role: str) -> tuple[str, ...]:
        given = fields.get(f"{role}_aliases") or []
        return tuple(checked_text(alias, "alias") for alias in (given if isinstance(given, list) else [given]))

    def label(name: str) -> str | None:
        return None if fields.get(name) is None else str(fields[name])

    if missing := [name for name in _REQUIRED if fields.get(name) is None]:
        raise InvalidInput(f"the {missing[0]} is missing")
    return Prompt(
        *checked_triplet(fields["subject"], fields["relation"], fields["gold_object"]).triplet,
        checked_text(fields["prompt_text"], "prompt", MAX_VALUE),
        format_name,
        aliases("subject"),
        aliases("relation"),
        aliases("object"),
        label("prompt_id"),
        label("fact_id"),
    )
