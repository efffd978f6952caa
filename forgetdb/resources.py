"""Finds the data folders, which a wheel carries inside the package and a checkout beside it."""

from pathlib import Path
from typing import Literal


def data_folder(name: Literal["schema", "audit"]) -> Path:
    package = Path(__file__).parent
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parent / name
