"""Forgetting in a LangChain table, beside a delete by metadata filter and beside vector-forget.

GUM's documents are written through LangChain in overlapping chunks, each tagged with its document's main person.
The scoring reads the table afterwards against the data's labels, and never uses forgetdb's matcher.
"""

import json
import random
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlencode

import psycopg

from benchmarks.common import Remembering, address_of, parser, scratch, table
from benchmarks.embeddings_server import embeddings_server
from benchmarks.inventing import Inventor
from benchmarks.libraries.remote import libraries
from benchmarks.passages import text_of
from benchmarks.people import documents
from forgetdb import ForgetDB
from forgetdb.postgres.attached.table_indexes import search_index
from forgetdb.tables.attached.fields import Fields

TABLE = "langchain_pg_embedding"
METHODS = ("forgetdb", "forgetdb, reviews accepted", "Delete by metadata filter", "vector-forget")
_CHUNK, _OVERLAP = 600, 150
_SHINGLE, _FEWEST_SENTENCES = 4, 3
_COLUMNS = "id, collection_id, embedding, document, cmetadata"
_FORGETS = 5

Doc = dict[str, Any]


class Bench(NamedTuple):
    folder: Path
    db: ForgetDB
    sql: psycopg.Connection[Any]
    call: Callable[..., Any]


def main_person(doc: Doc) -> Doc:
    return max(doc["people"], key=lambda person: len(person["sentences"]), default={"name": "nobody"})


@contextmanager
def loaded(docs: list[Doc], call: Callable[..., Any]) -> Iterator[Bench]:
    with scratch() as folder, ForgetDB(folder) as db:
        address = address_of(db)
        url = "postgresql:///?" + urlencode(address)
        written = [{"text": text_of(d), "source": d["id"], "owner": main_person(d)["name"]} for d in docs]
        call("langchain", url, "write", written, _CHUNK, _OVERLAP)
        with psycopg.connect(**address, autocommit=True) as sql:
            # vector-forget needs the subject in a column.
            sql.execute(f"ALTER TABLE {TABLE} ADD user_id text GENERATED ALWAYS AS (cmetadata ->> 'user_id') STORED")
            sql.execute("ANALYZE")
            yield Bench(folder, db, sql, lambda *request: call("langchain", url, *request))


def erase(bench: Bench, method: str, name: str, namespace: str) -> float:
    """Returns the seconds that it took."""
    db = bench.db.in_namespace(namespace)
    if method.startswith("forgetdb"):
        # The tag says who a document is mainly about, and not whose it is.
        db.attach(TABLE, owner="", embedder="all-MiniLM-L6-v2")
    began = time.perf_counter()
    if method.startswith("forgetdb"):
        db.forget(name, check=False, force=True, review="delete" if "accepted" in method else "report")
    else:
        bench.call("vector_forget" if method == "vector-forget" else "delete_by_filter", name)
    return time.perf_counter() - began


def shingles(text: str, size: int) -> set[tuple[str, ...]]:
    words = text.split()
    return {tuple(words[start : start + size]) for start in range(len(words) - size + 1)}


def gone_from(doc: Doc, chunks: list[str]) -> set[int]:
    """The sentences of which less than half is still there."""
    left = {size: set().union(*(shingles(c, size) for c in chunks)) for size in range(1, _SHINGLE + 1)}
    own = [shingles(sentence, min(len(sentence.split()), _SHINGLE)) for sentence in doc["sentences"]]
    return {n for n, each in enumerate(own) if 2 * sum(s in left[len(s)] for s in each) < len(each)}


def chunks_of(bench: Bench) -> dict[str, list[str]]:
    found = defaultdict(list)
    for source, text in bench.sql.execute(f"SELECT cmetadata ->> 'source', document FROM {TABLE} ORDER BY id"):
        found[source].append(text)
    return found


def compare(bench: Bench, docs: list[Doc], every: int) -> dict[str, tuple[Counter[str], list[float]]]:
    bench.sql.execute(f"CREATE TEMP TABLE intact AS SELECT {_COLUMNS} FROM {TABLE}")
    intact = chunks_of(bench)
    people = [(doc, p) for doc in docs for p in doc["people"] if len(p["sentences"]) >= _FEWEST_SENTENCES][::every]
    results: dict[str, tuple[Counter[str], list[float]]] = {method: (Counter(), []) for method in METHODS}
    for number, (doc, person) in enumerate(people):
        own = {(doc["id"], n) for n in person["sentences"]}
        bearers = {
            (d["id"], n) for d in docs for p in d["people"] if person["name"] in p["names"] for n in p["sentences"]
        }
        for method, (counts, seconds) in results.items():
            seconds.append(erase(bench, method, person["name"], f"{method} {number}"))
            now = chunks_of(bench)
            changed = (d for d in docs if now[d["id"]] != intact[d["id"]])
            gone = {(d["id"], n) for d in changed for n in gone_from(d, now[d["id"]])}
            counts.update(people=1, own=len(own), left=len(own - gone), lost=len(gone - own - bearers))
            bench.sql.execute(f"TRUNCATE {TABLE}; INSERT INTO {TABLE} ({_COLUMNS}) TABLE intact")
    return results


def left_on_disk(docs: list[Doc], call: Callable[..., Any], method: str) -> str:
    """Of the sentences that the method removed for the first document's main person, those still in the files."""
    doc = docs[0]
    with loaded(docs, call) as bench:
        erase(bench, method, main_person(doc)["name"], "default")
        if method.startswith("forgetdb"):
            bench.db.scrub(attached=True)
        bench.sql.execute("CHECKPOINT")
        live = " ".join(text for chunks in chunks_of(bench).values() for text in chunks)
        removed = [
            s.encode() for s in (sentence[:40] for sentence in doc["sentences"]) if len(s) == 40 and s not in live
        ]
        files = [path.read_bytes() for path in bench.folder.rglob("*") if path.is_file()]
        return f"{sum(any(needle in content for content in files) for needle in removed)} of {len(removed)}"


def at_scale(docs: list[Doc], rows: int) -> list[object]:
    """Filler rows are GUM's lower-case words in random order, with random vectors."""
    words = [word for doc in docs for word in text_of(doc).split() if word.isalpha() and word.islower()]
    chance, embedder = random.Random(1), Remembering()
    inventor = Inventor(chance)
    names = [f"{inventor.word()} {inventor.word(3)}" for _ in range(2 * _FORGETS + 1)]
    about = [
        f"The ferry was late on day {n}. {name} wrote report {n}. The sea was calm."
        for name in names
        for n in range(10)
    ]
    with scratch() as folder, ForgetDB(folder) as db:
        with psycopg.connect(**address_of(db), autocommit=True) as sql:
            sql.execute(f"""CREATE TABLE {TABLE} (id varchar PRIMARY KEY, collection_id uuid, embedding vector(384),
                            document varchar, cmetadata jsonb)""")
            pool = [json.dumps([round(chance.gauss(0, 0.05), 4) for _ in range(384)]) for _ in range(1_000)]

            def write(texts: dict[int, str], vector_of: Callable[[str], str]) -> None:
                with sql.cursor().copy(f"COPY {TABLE} (id, embedding, document, cmetadata) FROM STDIN") as copy:
                    for n, text in texts.items():
                        labels = {"source": f"file{n // 5}", "user_id": f"u{n // 50}"}
                        copy.write_row((f"row-{n}", vector_of(text), text, json.dumps(labels)))

            write(dict(enumerate(about)), lambda text: json.dumps(embedder.embed([text])[0].tolist()))
            db.attach(TABLE, embedder="all-MiniLM-L6-v2")
            filler = {n: " ".join(chance.choices(words, k=70)) + "." for n in range(len(about), rows)}
            write(filler, lambda _: chance.choice(pool))
            sql.execute("VACUUM ANALYZE")
        cells: list[object] = [f"{rows:,}"]
        for index in (False, True):
            if index:  # not by attaching again, which would compare the embedder with the filler's vectors
                with db._session.read() as contents:
                    fields = contents.tables.attached.opened()[0].fields
                with db._session.database.outside_a_transaction(db.namespace) as transaction:
                    search_index(Fields(transaction.catalog, fields.relation, fields.attachment).rows).build()
            seconds = []
            for _ in range(_FORGETS):
                began = time.perf_counter()
                db.forget(names.pop(), check=False)
                seconds.append(time.perf_counter() - began)
            cells.append(f"{median(seconds):.2f} s")
        tracemalloc.start()
        db.forget(names.pop(), check=False)
        cells.append(f"{tracemalloc.get_traced_memory()[1] / 2**20:.1f} MB")
        tracemalloc.stop()
        return cells


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--every", type=int, default=1, help="take every n-th person only")
    arguments.add_argument("--rows", type=int, nargs="*", default=[10_000, 100_000], help="sizes to time a forget at")
    arguments.add_argument("--times-only", action="store_true")
    options = arguments.parse_args()
    docs = documents(options.data / "people" / "gum.jsonl")
    if not options.times_only:
        with embeddings_server() as (endpoint, _), libraries(endpoint) as call:
            with loaded(docs, call) as bench:
                results = compare(bench, docs, options.every)
            rows = [
                [
                    method,
                    c["people"],
                    f"{c['left'] / c['own']:.1%}",
                    c["lost"],
                    left_on_disk(docs, call, method),
                    f"{median(s):.2f} s",
                ]
                for method, (c, s) in results.items()
            ]
        table(
            ["Method", "People", "Their sentences left", "Others' sentences lost", "Removed, but on disk", "Time"], rows
        )
    table(["Rows", "No index", "With the index", "Client's peak memory"], [at_scale(docs, n) for n in options.rows])


if __name__ == "__main__":
    main()
