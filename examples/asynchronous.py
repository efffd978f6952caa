"""Forgetting from asyncio."""

import asyncio

from forgetdb import AsyncForgetDB


async def main() -> None:
    async with AsyncForgetDB("./memory") as db:
        await db.add("Mira Halvorsen", "Diagnosis", "asthma")
        receipt = await db.forget("Mira Halvorsen")
        print(receipt.status, await db.lookup("Mira Halvorsen", "Diagnosis"))


asyncio.run(main())
# Prints: verified None
