"""Runs the examples of a page of the manual, in order, as its reader would.

- In a `console` block, a line that begins with `$ ` is a command, and the lines under it are its output.
- In a `python` block, the comment on or under a line that calls `print` is that line's output.
- In an output, `...` stands for any text.
- A block that follows "as `name.ext`:" is a file, which the examples of every page can use.
- A block under `<!-- not run: why -->` is left out, and so is an `sh` block.
"""

import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, chdir, nullcontext, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import NamedTuple
from unittest.mock import patch

import typer

from forgetdb import ForgetDB
from forgetdb.cli import app
from forgetdb.postgres.embedded import binaries
from tests.servers import free_port

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
FILES = {
    name: content
    for page in PAGES.values()
    for name, content in re.findall(r"as\s`([\w.-]+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL)
}
COMMAND = typer.main.get_command(app)
SERVICE_PORT = "8321"
KEY = "a key that is long enough for the manual"


class Example(NamedTuple):
    language: str
    code: str
    shown: str

    def fits(self, printed):
        trimmed = re.sub(r" +$", "", printed, flags=re.MULTILINE).strip("\n")
        return re.fullmatch(".*".join(map(re.escape, self.shown.strip("\n").split("..."))), trimmed, re.DOTALL)


def examples(page):
    for left_out, language, block in re.findall(r"(<!-- not run: [^\n]*\n)?```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "console" and not left_out:
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                yield Example(language, command, shown)
        elif language == "python" and not left_out:
            yield Example(language, block, "\n".join(re.findall(r"print\(.*\)\s+# (.*)", block)))


class Reader(ExitStack):
    """Someone at a terminal, in an empty folder. Any database URL that they type stands for `url`."""

    def __init__(self, url, folder):
        super().__init__()
        self.url, self.folder, self.port = url, folder, str(free_port())
        self.variables, self.kept_open = {}, set()

    def __enter__(self):
        for name, content in FILES.items():
            (self.folder / name).write_text(content, "utf-8")
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], str(binaries.bin_folder())])
        settings = {"FORGETDB_URL": self.url, "FORGETDB_KEY": KEY, "PATH": path, "PSQLRC": os.devnull}
        self.enter_context(patch.dict(os.environ, settings))
        self.enter_context(chdir(self.folder))
        return self

    def run(self, example):
        """Returns what it printed."""
        if example.language == "python":
            return self._python(example.code)
        command = re.sub(r"postgresql://\S+", self.url, example.code).replace(SERVICE_PORT, self.port)
        return self._command(command).replace(self.port, SERVICE_PORT)

    def _python(self, code):
        with redirect_stdout(io.StringIO()) as printed:
            try:
                exec(code, self.variables)
            finally:
                if "db" in self.variables:
                    self.callback(self.variables["db"].close)
        return printed.getvalue()

    def _command(self, command):
        if setting := re.fullmatch(r"export (\w+)=(.*)", command):
            inner = re.fullmatch(r"\$\((.*?)\)(?: +#.*)?", setting[2])
            os.environ[setting[1]] = self._command(inner[1]).strip() if inner else setting[2]
            return ""
        if command.startswith("unset "):
            del os.environ[command.split()[1]]
            return ""
        if command.endswith(" &"):
            return self._in_background(shlex.split(command)[:-1])
        return self._in_process(command) if command.startswith("forgetdb ") else _shell(command)

    def _in_background(self, words):
        process = self.enter_context(subprocess.Popen(words, stderr=PIPE, text=True))
        self.callback(process.terminate)
        return process.stderr.readline()

    def _in_process(self, command):
        """A process for each command would spend most of its time on imports."""
        command, _, file = command.partition(" > ")
        words = [os.path.expandvars(word) for word in shlex.split(command, comments=True)[1:]]
        self._keep_open(words)
        shown = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        output = Path(file).open("w", encoding="utf-8") if file else nullcontext(shown)  # noqa: SIM115
        with output as stdout, redirect_stdout(stdout), redirect_stderr(shown), suppress(SystemExit):
            COMMAND.main(words, "forgetdb")
        return shown.buffer.getvalue().decode()

    def _keep_open(self, words):
        """Otherwise each command would start and stop the server of a folder."""
        folder = words[1] if words[0] == "--db" else None
        if folder and folder not in self.kept_open and Path(folder).exists():
            self.kept_open.add(folder)
            self.enter_context(ForgetDB(folder))


def _shell(command):
    direct = os.environ | {"no_proxy": "127.0.0.1"}
    return subprocess.run(command, shell=True, env=direct, stdout=PIPE, stderr=STDOUT, text=True).stdout
