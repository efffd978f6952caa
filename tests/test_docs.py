import os
import re
import subprocess
import sys
from pathlib import Path

import typer

import forgetdb
from forgetdb.cli import app

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from commands(command, f"{name} ") if hasattr(command, "commands") else [prefix + name]


def test_every_command_call_and_error_is_in_the_reference():
    errors = [
        name for name in forgetdb.__all__ if forgetdb.ForgetDBError in getattr(getattr(forgetdb, name), "__mro__", ())
    ]
    wanted = [f"`{name}`" for name in (*commands(typer.main.get_command(app)), *errors)]
    wanted += [f"`{name}(" for name in dir(forgetdb.ForgetDB) if not name.startswith("_")]
    assert [name for name in wanted if name not in REFERENCE] == []


def test_the_readmes_example_prints_what_it_says(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    printed = subprocess.run(
        [sys.executable, "-c", example], cwd=tmp_path, check=True, capture_output=True, text=True
    ).stdout
    assert printed == example.rpartition("# ")[2]


def test_the_tutorial_prints_what_it_says(tmp_path):
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    (tmp_path / "customers.csv").write_text(re.search(r"```csv\n(.*?)```", tutorial, re.DOTALL)[1])
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", tutorial, re.MULTILINE)
    assert len(steps) > 10
    script = "".join(f"{command} 2>&1; echo @@\n" for command, _ in steps)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with forgetdb.ForgetDB(tmp_path / "store"):  # or each command would start and stop the server
        ran = subprocess.run(["sh", "-c", script], cwd=tmp_path, env=os.environ | path, capture_output=True, text=True)
    for (command, shown), printed in zip(steps, ran.stdout.split("@@\n"), strict=False):
        assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL), (command, printed)
    assert ran.stdout.count("@@\n") == len(steps)


def test_every_link_between_pages_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
            assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings], (
                page.name,
                anchor,
            )
