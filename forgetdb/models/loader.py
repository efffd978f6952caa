"""What loading any model shares."""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from forgetdb.support.errors import ModelError
from forgetdb.support.forks import renew_after_fork

Model = TypeVar("Model")

# Left to themselves, the model libraries report their use to their makers, and ask the hub to convert checkpoints.
# They read these when they are first imported.
for _switch in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "DISABLE_SAFETENSORS_CONVERSION"):
    os.environ.setdefault(_switch, "1")


class TorchModel:
    """Runs one call at a time, under `_running`."""

    def __init__(self) -> None:
        self._running = threading.Lock()
        renew_after_fork(self)

    def _renew(self) -> None:
        self._running = threading.Lock()
        # OpenMP's threads are gone after a fork, and torch would wait for them for ever.
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)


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
