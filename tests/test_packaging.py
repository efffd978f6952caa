import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.long
def test_the_wheel_runs_in_a_fresh_environment_with_no_extras(tmp_path):
    """Dependencies are resolved anew: the extras cap some versions, and would hide a release that breaks us."""

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        "venv/bin/python",
        "install",
        "--no-compile",
        next(tmp_path.glob("*.whl")),
    )
    forgetdb = (tmp_path / "venv/bin/forgetdb", "--db", "store")
    run(*forgetdb, "add", "Ann Lee", "Age", "41")
    assert run(*forgetdb, "forget", "Ann Lee", "--yes").startswith("verified: 1 triplet")
    assert run(*forgetdb, "verify").startswith("ok")
