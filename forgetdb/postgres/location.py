"""Where a store lives: a folder or a postgresql:// URL."""

import os
import re
from pathlib import Path

import platformdirs

from forgetdb.support.errors import InvalidInput

_POSTGRES_URL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
# Taken for a folder, these would put a password into a file name.
_OTHER_CONNECTION_STRING = re.compile(r"://|^postgres(?:ql)?:|(?:^|\s)(?:host|dbname|password)\s*=")


def locate(target: str | os.PathLike[str] | None) -> Path | str:
    """The folder, or the URL in the form that libpq reads."""
    if target is None:
        target = os.environ.get("FORGETDB_URL") or platformdirs.user_data_path("forgetdb") / "store"
    text = os.fspath(target) if isinstance(target, str | os.PathLike) else None
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise InvalidInput("the target must be a folder or a postgresql:// URL")
    if scheme := _POSTGRES_URL.match(text.strip()):
        return "postgresql://" + text.strip()[scheme.end() :]
    if _OTHER_CONNECTION_STRING.search(text):
        raise InvalidInput("the target is neither a folder nor a URL that begins with postgresql://")
    return Path(text).expanduser().absolute()
