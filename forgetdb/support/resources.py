"""Where forgetdb's own files are."""

from pathlib import Path
from typing import Literal

KEY_FILE = "forgetdb.key"


def data_folder(name: Literal["schema", "audit"]) -> Path:
    """Finds a folder of data, which a wheel carries inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parent / name
