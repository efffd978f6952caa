"""One namespace's wait, or one client's, is nobody else's."""

import asyncio
import socket
import subprocess
import sys
from contextlib import ExitStack

from benchmarks.serving import TOKEN, serving
from forgetdb import AsyncForgetDB, ForgetDB
from tests.helpers import MIRA, with_mira
from tests.servers import wait_until

LOCK = "SELECT FROM forgetdb.namespaces WHERE starts_with(namespace, %s) FOR UPDATE"


async def test_locked_namespaces_do_not_stall_a_forget_in_another(db, store, connect):
    busy = [f"{db.namespace} busy {number}" for number in range(35)]
    for name in busy:
        db.in_namespace(name).add_many(MIRA[:1], embed=False)
    with_mira(db)
    holder, watcher = connect(db, autocommit=False), connect(db)
    holder.execute(LOCK, [f"{db.namespace} busy"])
    async with AsyncForgetDB(store, namespace=db.namespace) as client:
        waiting = [asyncio.create_task(client.in_namespace(name).add_many([], embed=False)) for name in busy * 2]
        try:
            blocked = "SELECT count(*) >= 4 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
            await asyncio.to_thread(wait_until, lambda: watcher.execute(blocked).fetchone()[0])
            receipt = await asyncio.wait_for(client.forget("Mira Halvorsen"), 60)
        finally:
            holder.rollback()
        await asyncio.gather(*waiting)
    assert receipt.deleted == MIRA


def test_a_client_that_stalls_mid_body_does_not_keep_the_server_from_stopping(store):
    with serving(store) as (server, port), socket.create_connection(("127.0.0.1", port)) as client:
        head = f"POST /v1/lookup HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\nExpect: 100-continue\r\n"
        client.sendall(f"{head}Content-Length: 99\r\n\r\n".encode())
        assert b"100" in client.recv(100)
        server.terminate()
        assert server.wait(60) == 0


def test_a_forget_that_waits_for_the_lock_says_so(db, store, connect):
    holder = connect(with_mira(db), autocommit=False)
    holder.execute(LOCK, [db.namespace])
    command = [sys.executable, "-m", "forgetdb", "--db", store, "--namespace", db.namespace, "forget", MIRA[0][0], "-y"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as forget:
        said = forget.stderr.readline()
        holder.rollback()
        assert "waiting for another writer" in said
        assert forget.stdout.read().startswith("verified")


def test_many_clients_of_one_folder_share_their_connections(db, store, sql):
    with_mira(db)
    with ExitStack() as clients:
        for _ in range(120):
            assert clients.enter_context(ForgetDB(store, namespace=db.namespace)).lookup(*MIRA[0][:2])
        opened = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'forgetdb'"
        assert sql.execute(opened).fetchone()[0] < 60
