"""Programs that the tests do not install themselves."""

import os
import shutil

import pytest


def program(name):
    """Its path. Without it the test skips, unless FORGETDB_NO_SKIPS is set."""
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if not path:
        (pytest.fail if os.environ.get("FORGETDB_NO_SKIPS") else pytest.skip)(f"needs {name}: apt-get install {name}")
    return path
