from tests.helpers import BYSTANDERS, MIRA, mcp_client, with_mira


async def test_forget_applies_only_a_plan_that_was_shown(db, store, namespace):
    with_mira(db)
    async with mcp_client(store, namespace) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert tools.keys() >= {"remember", "lookup", "search", "plan", "forget"}
        assert [name for name, hints in tools.items() if hints.destructive_hint] == ["replace", "unregister", "forget"]
        assert (await call("lookup", subject="DJ Northlight", relation="Birthplace"))["match"]["object"] == "Tromsdalen"
        assert len((await call("search", text="Who founded Polar Records?", k=2))["matches"]) == 2
        assert "empty" in await call("plan", entity=" ")
        assert "call `plan` first" in await call("forget", plan_id=db.plan("Mira Halvorsen").basis)

        stale = await call("plan", entity="Mira Halvorsen")
        await call("remember", subject="Halvorsen", relation="Shoe Size", object="38")
        assert "has changed" in await call("forget", plan_id=stale["plan_id"])

        plan = await call("plan", entity="Mira Halvorsen")
        assert len(plan["delete"]) == len(MIRA)
        assert "only ids" in await call("forget", plan_id=plan["plan_id"], delete=[db.lookup(*BYSTANDERS[0][:2]).id])
        assert db.receipts() == []
        receipt = await call("forget", plan_id=plan["plan_id"], delete=[plan["review"][0]["id"]])
        assert (receipt["status"], list(db.triplets())) == ("verified", BYSTANDERS)
        assert "call `plan` first" in await call("forget", plan_id=plan["plan_id"])
