"""Every interface leaves the same store, and every example prints what it says."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.serving import TOKEN
from forgetdb import AsyncForgetDB
from forgetdb.integrations.langchain import ForgetDBRetriever
from tests.chat_server import chat_server
from tests.helpers import BYSTANDERS, MIRA, Cli, http_client, mcp_client, with_mira

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))
NAME = "DJ Northlight"


def end_state(db):
    (receipt,) = db.receipts()
    return {
        "triplets": list(db.triplets()),
        "aliases": db.aliases(),
        "receipt": (receipt.kind, receipt.closure, receipt.status, len(receipt.deleted_ids), receipt.audit),
        "retrieved": [document.page_content for document in ForgetDBRetriever(db=db).invoke(NAME)],
        "suppressed": db.add_many(MIRA).suppressed,
        "verified": db.verify().ok,
    }


async def test_the_same_erasure_through_each(db, store, namespace, port):
    stores = {
        way: with_mira(db.in_namespace(f"{namespace} {way}")) for way in ("python", "cli", "async", "http", "mcp")
    }
    stores["python"].forget(NAME)
    Cli(store, stores["cli"].namespace)("forget", NAME, "--yes")
    async with AsyncForgetDB(store, namespace=stores["async"].namespace) as client:
        await client.forget(NAME)
    with http_client(port, namespace=stores["http"].namespace) as api:
        api.post("forget", json={"entity": NAME})
    async with mcp_client(store, stores["mcp"].namespace) as agent:
        plan = await agent.call_tool("plan", {"entity": NAME})
        await agent.call_tool("forget", {"plan_id": plan.structured_content["plan_id"]})
    states = {way: end_state(client) for way, client in stores.items()}
    assert states == dict.fromkeys(stores, states["python"])
    assert (states["python"]["triplets"], states["python"]["suppressed"]) == (BYSTANDERS, len(MIRA))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example(example, tmp_path, port):
    environment = os.environ | {"FORGETDB_TOKEN": TOKEN, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with chat_server() as (endpoint, _):
        arguments = {"http_client": [f"http://127.0.0.1:{port}"], "chat_endpoint": [endpoint, "m"]}.get(
            example.stem, []
        )
        printed = subprocess.check_output(
            [sys.executable, example, *arguments], cwd=tmp_path, env=environment, text=True
        )
    assert printed == example.read_text().rpartition("# Prints: ")[2]
