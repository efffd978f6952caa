import json
import re
import shlex

import psycopg
import pytest

import forgetdb
from forgetdb.models import DEFAULT_EMBEDDER, embedder_for, unit_vectors
from tests.manual import COMMAND, FILES, PAGES, ROOT, Reader, examples
from tests.outside import program
from tests.servers import TcpServer, database_of

REFERENCE = PAGES["reference.md"]
WITHOUT_EXAMPLES = {"benchmarks.md", "development.md", "performance.md"}


def langchain_has_written(url):
    """The table that rag-and-agents.md starts from, as PGVector makes it. tests/attached uses the library itself."""
    chunks = re.findall(r"^\| `(u-\d)` \| (.*) \|$", PAGES["rag-and-agents.md"], re.MULTILINE)
    vectors = unit_vectors(embedder_for(DEFAULT_EMBEDDER), [text for _, text in chunks])
    with psycopg.connect(url) as connection:
        connection.execute(
            """CREATE TABLE langchain_pg_embedding (
               id varchar PRIMARY KEY, collection_id uuid, embedding vector, document varchar, cmetadata jsonb)"""
        )
        for number, ((owner, text), vector) in enumerate(zip(chunks, vectors, strict=True), 1):
            values = number, json.dumps(vector.tolist()), text, json.dumps({"user_id": owner})
            connection.execute("INSERT INTO langchain_pg_embedding VALUES (%s, NULL, %s, %s, %s)", values)


def the_shop_is_there(url):
    with psycopg.connect(url) as connection:
        connection.execute(FILES["shop.sql"])


GIVEN = {"README.md": the_shop_is_there, "rag-and-agents.md": langchain_has_written}
"""What a page supposes to be in the database already."""


@pytest.fixture(scope="module")
def server():
    """Set up as running.md asks, so that a scrub can pass."""
    with TcpServer(fsync="off", wal_recycle="off", log_min_messages="fatal") as server:
        yield server


@pytest.fixture
def reader(server, tmp_path):
    url = server.new_database()
    for grant in re.findall(r"^GRANT .*?;", PAGES["running.md"], re.MULTILINE):
        server.admin(grant, database_of(url))
    with Reader(url, tmp_path) as reader:
        yield reader


def follow(page, reader):
    found = list(examples(page))
    assert any(example.shown for example in found)
    for example in found:
        printed = reader.run(example)
        assert example.fits(printed), f"{example.code}\nprinted:\n{printed}\nand the page shows:\n{example.shown}"


@pytest.mark.parametrize("name", sorted(PAGES.keys() - WITHOUT_EXAMPLES))
def test_the_examples_print_what_the_page_shows(name, reader):
    if "$ curl" in PAGES[name]:
        program("curl")
    if name in GIVEN:
        GIVEN[name](reader.url)
    follow(PAGES[name], reader)


@pytest.mark.parametrize(
    "page",
    [
        "```console\n$ forgetdb --version\n...none...\n```",
        "```console\n$ echo one; echo two\none\n```",
        "```console\n$ echo one\none\n$ forgetdb unheard-of\n```",
        "```python\nprint(1 + 1)  # 3\n```",
    ],
)
def test_a_wrong_example_fails(page, tmp_path):
    with Reader("unused", tmp_path) as reader, pytest.raises(AssertionError, match="and the page shows"):
        follow(page, reader)


def test_the_commands_that_are_not_run_have_the_options_shown():
    for page in PAGES.values():
        for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL):
            for line in re.findall(r"(?:^|&& )forgetdb ([^&\n]*)", block, re.MULTILINE):
                words, command = shlex.split(line, comments=True), COMMAND
                for word in words:
                    command = getattr(command, "commands", {}).get(word, command)
                known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
                assert not hasattr(command, "commands"), line
                assert {word for word in words if word.startswith("--")} <= known, line


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from commands(command, f"{name} ") if hasattr(command, "commands") else [prefix + name]


def test_every_command_call_and_error_is_in_the_reference():
    errors = [
        name for name in forgetdb.__all__ if forgetdb.ForgetDBError in getattr(getattr(forgetdb, name), "__mro__", ())
    ]
    wanted = [f"`{name}`" for name in (*commands(COMMAND), *errors)]
    wanted += [f"`{name}(" for name in dir(forgetdb.ForgetDB) if not name.startswith("_")]
    assert [name for name in wanted if name not in REFERENCE] == []


def test_every_link_between_pages_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, (page.name, anchor)
