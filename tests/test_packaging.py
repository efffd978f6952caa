import os
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    """Built through the sdist, and installed beside no checkout. Its dependencies are this environment's."""
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "site"]
    subprocess.run([*install, next(tmp_path.glob("*.whl"))], check=True, capture_output=True)
    environment = os.environ | {"PYTHONPATH": f"{tmp_path / 'site'}{os.pathsep}{sysconfig.get_path('purelib')}"}

    def forgetdb(*arguments):
        # -S keeps the editable install of the checkout out of sight.
        command = [sys.executable, "-S", "-m", "forgetdb", "--db", "store", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True).stdout

    forgetdb("add", "Ann Lee", "Age", "41")
    assert forgetdb("forget", "Ann Lee", "--yes").startswith("verified: 1 triplet")
    assert forgetdb("verify").startswith("ok")
