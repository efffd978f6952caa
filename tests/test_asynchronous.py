import asyncio
import inspect

import pytest

from forgetdb import AsyncForgetDB, ForgetDB, InvalidInput, StoreUnavailable
from tests.helpers import BYSTANDERS, MIRA, with_mira


def test_every_call_has_its_twin():
    public = {name for name in dir(ForgetDB) if not name.startswith("_")}
    blocking = {name for name in public if not inspect.iscoroutinefunction(getattr(AsyncForgetDB, name))}
    assert blocking == {"in_namespace", "triplets"}


async def test_waiting_forgets_hold_up_neither_the_loop_nor_lookups(db, store, namespace, connect):
    with_mira(db)
    writer = connect(db, autocommit=False)
    writer.execute("SELECT FROM forgetdb.namespaces WHERE namespace = %s FOR UPDATE", [namespace])
    async with AsyncForgetDB(store, namespace=namespace) as client:
        forgets = [asyncio.create_task(client.forget("Mira Halvorsen")) for _ in range(10)]
        await asyncio.sleep(0.1)
        assert (await client.lookup(*MIRA[0][:2])).object == MIRA[0][2]
        assert (await asyncio.wait_for(client.in_namespace("elsewhere").status(), 60)).triplets == 0
        assert not any(task.done() for task in forgets)
        writer.rollback()
        assert sorted(len(receipt.deleted) for receipt in await asyncio.gather(*forgets)) == [0] * 9 + [4]
        assert [row async for row in client.triplets()] == BYSTANDERS
        async with client.in_namespace("elsewhere") as other:
            assert await other.lookup(*BYSTANDERS[0][:2]) is None
        with pytest.raises(InvalidInput):
            await client.forget("")
    with pytest.raises(StoreUnavailable, match="closed"):
        await client.status()
