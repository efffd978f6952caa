"""What loading any model shares."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from forgetdb.errors import ModelError

Model = TypeVar("Model")


def model_name(given: str | os.PathLike[str]) -> str:
    """A hub name as it is; a folder as an absolute path, so that it means the same from anywhere."""
    name = os.fspath(given)
    if not name.strip() or "\0" in name:
        raise ModelError("the model's name is empty or malformed")
    return str(Path(name).resolve()) if os.path.isdir(name) else name  # noqa: PTH112 (no error on a long name)


def load(name: str, build: Callable[[bool], Model]) -> Model:
    """Call `build(local_files_only)`. A model in the cache is loaded without asking the hub."""
    try:
        try:
            return build(True)
        except (OSError, ValueError):
            return build(False)
    except ImportError as error:
        raise ModelError(
            f"the model {name!r} needs {error.name or 'a library'}: install forgetdb's `models` extra"
        ) from None
    except Exception as error:  # the hub and the model libraries share no base class
        raise ModelError(
            f"cannot load the model {name!r}: it is unknown, unreachable or of an unsupported kind "
            f"({type(error).__name__})"
        ) from None


def quieten_transformers() -> None:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


def on_best_device(model: Any) -> Any:
    import torch

    return model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
