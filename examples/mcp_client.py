"""An agent's view of `forgetdb mcp`: a forget needs the id of a plan that it was shown."""

import asyncio
import os

from mcp import Client, StdioServerParameters


async def main() -> None:
    server = StdioServerParameters(command="forgetdb", args=["--db", "./memory", "mcp"], env=dict(os.environ))
    async with Client(server) as client:
        await client.call_tool("remember", {"subject": "Mira Halvorsen", "relation": "Diagnosis", "object": "asthma"})
        plan = await client.call_tool("plan", {"entity": "Mira Halvorsen"})
        receipt = await client.call_tool("forget", {"plan_id": plan.structured_content["plan_id"]})
        print(receipt.structured_content["status"])


asyncio.run(main())
# Prints: verified
