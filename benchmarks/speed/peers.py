"""Load, search and the deletion of one entity, in forgetdb or in mem0 on pgvector.

A script, because mem0 runs in an environment of its own. It prints one line of JSON.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from typing import Any

from psycopg.conninfo import make_conninfo

from benchmarks.speed.measuring import median_ms, seconds
from benchmarks.speed.population import Population
from forgetdb import ForgetDB
from forgetdb.models import DEFAULT_EMBEDDER, embedder_for, unit_vectors

Calls = tuple[Callable[[], object], Callable[[str], object], Callable[[str], object]]


class _SameEmbedder:
    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return unit_vectors(embedder_for(DEFAULT_EMBEDDER), texts).tolist()


def _mem0(db: ForgetDB, people: Population, folder: str) -> Calls:
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)
    from mem0 import Memory

    # With infer=False no language model is called, and the embedder is replaced below.
    unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}}
    address = make_conninfo(**db._session.database.embedded_server().address())
    store = {"provider": "pgvector", "config": {"connection_string": address, "embedding_model_dims": 384}}
    memory: Any = Memory.from_config(
        {"vector_store": store, "llm": unused, "embedder": unused, "history_db_path": f"{folder}/history.db"}
    )
    memory.embedding_model = _SameEmbedder()

    def load() -> None:
        for row in people.rows:
            memory.add(" ".join(row), user_id="all", metadata={"subject": row.subject}, infer=False)

    def delete(name: str) -> None:
        found = memory.get_all(filters={"user_id": "all", "subject": name}, top_k=1000)["results"]
        assert len(found) == people.sizes[name]
        for row in found:
            memory.delete(row["id"])

    return load, lambda text: memory.search(text, filters={"user_id": "all"}, top_k=5), delete


def main(system: str, triplets: int) -> None:
    people = Population(triplets)
    with tempfile.TemporaryDirectory() as folder, ForgetDB(f"{folder}/store") as db:
        ours: Calls = (lambda: db.add_many(people.rows), db.search, lambda name: db.forget(name, check=False))
        load, search, delete = _mem0(db, people, folder) if system == "mem0" else ours
        questions = [f"What is the {row.relation.lower()} of {row.subject}?" for row in people.rows[:: triplets // 200]]
        figures = {
            "load, s": seconds(load),
            "search, ms": median_ms(search, questions),
            "delete one entity, ms": median_ms(delete, people.targets),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
