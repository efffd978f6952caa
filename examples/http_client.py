"""Forget over HTTP, and purge a cache from the feed. Give it the address of `forgetdb serve`."""

import os
import sys

import httpx

headers = {"Authorization": f"Bearer {os.environ['FORGETDB_TOKEN']}"}
# Without trust_env=False, names would go through any proxy that the environment sets.
with httpx.Client(base_url=sys.argv[1], headers=headers, trust_env=False) as api:
    api.post("/v1/triplets", json={"triplets": [["Mira Halvorsen", "Diagnosis", "asthma"]]}, timeout=60)
    match = api.post("/v1/lookup", json={"subject": "Mira Halvorsen", "relation": "Diagnosis"}).json()
    cache = {match["id"]: match["object"]}

    receipt = api.post("/v1/forget", json={"entity": "Mira Halvorsen"}, timeout=60).raise_for_status().json()
    for erasure in api.get("/v1/erasures", params={"after": 0}).json():
        for triplet_id in erasure["triplet_ids"]:
            cache.pop(triplet_id, None)
    print(receipt["status"], cache)
# Prints: verified {}
