"""Every measurement at one size of store."""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

import faiss
import numpy as np
import psycopg

from benchmarks.common import scratch
from benchmarks.speed.baseline import Baseline
from benchmarks.speed.measuring import command, longest_wait, median_ms, seconds
from benchmarks.speed.population import REWORDINGS, Population, Synthetic
from forgetdb import Embedder, ForgetDB, Item, Plan
from forgetdb.frozen.format1 import key_text
from forgetdb.identity.known import Known
from forgetdb.identity.requests import Request
from forgetdb.identity.targets import Target
from forgetdb.ledger.recorder import record_audit, record_erasure
from forgetdb.models import DEFAULT_EMBEDDER, embedder_for
from forgetdb.planning import closures
from forgetdb.planning.tracing import Traced

QUERIES = 300
ERASURES = 10_000


class Clocked:
    """An embedder that keeps count of its calls and its time."""

    name = DEFAULT_EMBEDDER

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self.calls, self.seconds = embedder, 0, 0.0

    def embed(self, texts: Sequence[str]) -> Any:
        began = time.perf_counter()
        vectors = self._embedder.embed(texts)
        self.calls, self.seconds = self.calls + 1, self.seconds + time.perf_counter() - began
        return vectors


class Scale:
    def __init__(self, triplets: int, folder: Path) -> None:
        self.figures: dict[str, float | str] = {}
        self._people, self._folder = Population(triplets), folder
        self._file = folder / "database.json"
        self._file.write_text(json.dumps({"triplets": self._people.rows}))
        targets = set(self._people.targets)
        self._forgotten, self._spare = self._people.targets[:-3], self._people.targets[-3:]
        rows = [row for row in self._people.rows if row.relation in REWORDINGS and not targets & set(row)]
        self._asked = random.Random(1).sample(rows, QUERIES)

    def _note(self, name: str, figure: float | str) -> None:
        self.figures[name] = figure
        print(f"{len(self._people.rows):,}: {name}: {figure}", file=sys.stderr, flush=True)

    def measure(self, *, real_vectors: bool) -> None:
        with scratch() as store:
            self._load_text(store)
            if not real_vectors:
                with ForgetDB(store, embedder=Synthetic()) as db:
                    self._note("synthetic vectors and HNSW, s", seconds(db.embed))
                self._use(store, real_vectors=False)
                return
        embedder = Clocked(embedder_for(DEFAULT_EMBEDDER))
        with scratch() as store, ForgetDB(store, embedder=embedder) as db:
            took = seconds(lambda: db.load(self._file))
            self._note("load with vectors, s", took)
            self._note("load with vectors, % of the embedder's rate", 100 * embedder.seconds / took)
            self._use(store, real_vectors=True)

    def _load_text(self, store: Path) -> None:
        loaded, first = command(store, "load", self._file, "--no-embed"), self._asked[0]
        found = command(store, "lookup", first.subject, first.relation)
        assert found.output.splitlines()[0] == first.object
        self._note("load without vectors and first lookup, s", loaded.seconds + found.seconds)
        self._note("load, MB", loaded.megabytes)

    def _use(self, store: Path, *, real_vectors: bool) -> None:
        embedder = Clocked(embedder_for(DEFAULT_EMBEDDER))
        with (
            ForgetDB(store, embedder=embedder) as db,
            psycopg.connect(**db._session.database.embedded_server().address(), autocommit=True) as sql,
        ):
            assert db.status().indexed
            # Otherwise autovacuum would do this, on one of the cores, in the middle of some timing.
            sql.execute("VACUUM ANALYZE")
            self._note("on disk, MB", sql.execute("SELECT pg_database_size('postgres') / 2^20").fetchall()[0][0])
            baseline = self._baseline(db)
            self._lookups(db, store, embedder)
            if real_vectors:
                self._searches(store, "", baseline)
            self._forgets(store, sql)
            self._fact_forgets(db)
            self._note("export, MB", command(store, "export", self._folder / "export.json").megabytes)
            self._verify(db, store)
            db.embed()
            if real_vectors:
                self._harder_searches(db, store, baseline)
            del baseline
            self._scrubs(db)

    def _scrubs(self, db: ForgetDB) -> None:
        def scrub(client: ForgetDB) -> None:
            assert client.scrub(wait=60).ok

        self._note("scrub after all that, s", seconds(lambda: scrub(db)))
        timings = []
        for name in self._spare:
            db.forget(name, check=False)
            timings.append(longest_wait(db, self._asked[0][:2], lambda: scrub(db)))
        self._note("scrub, s", sorted(timings)[len(timings) // 2][0])
        self._note("longest lookup during scrub, s", max(waited for _, waited in timings))
        with scratch() as store, ForgetDB(store) as alone:
            for label, small in (("alone", alone), ("beside it", db.in_namespace("tiny"))):
                small.add_many(self._people.rows[:200])
                small.forget(self._people.rows[0].subject, check=False, force=True)
                self._note(f"scrub of a small namespace {label}, s", seconds(lambda small=small: scrub(small)))

    def _exact_index(self, db: ForgetDB) -> faiss.Index:
        index = faiss.IndexFlatIP(384)
        with db._session.snapshot() as contents:
            retriever = contents.graph
            for _, vectors in retriever.transaction.vectors._scan():
                index.add(np.ascontiguousarray(vectors))
        return index

    def _baseline(self, db: ForgetDB) -> Baseline:
        baseline = Baseline(self._exact_index(db))
        self._note("baseline build, s", baseline.build_seconds([key_text(*row[:2]) for row in self._people.rows]))
        self._note("baseline lookup, ms", median_ms(baseline.best_score, [key_text(*r[:2]) for r in self._asked[:60]]))
        faiss.write_index(baseline.index, saved := str(self._folder / "index.faiss"))
        start = [sys.executable, "-m", "benchmarks.speed.baseline", saved]
        took = median_ms(lambda _: subprocess.run(start, check=True, capture_output=True), range(3))
        self._note("baseline start-up, s", took / 1000)
        return baseline

    def _lookups(self, db: ForgetDB, store: Path, embedder: Clocked) -> None:
        known = [row[:2] for row in self._asked]
        calls = embedder.calls
        self._note("lookup, ms", median_ms(lambda query: db.lookup(*query), known))
        self._note("lookup_many, ms a query", 1000 * seconds(lambda: db.lookup_many(known)) / len(known))
        self._note("embedding calls in lookups", embedder.calls - calls)
        assert [match.object for match in db.lookup_many(known)] == [row.object for row in self._asked]
        reworded = [(subject, REWORDINGS[relation]) for subject, relation in known]
        forget_wordings = db._session._wordings.clear
        self._note("reworded lookup, ms", median_ms(lambda query: (forget_wordings(), db.lookup(*query)), reworded))
        self._note("reworded lookup, asked before, ms", median_ms(lambda query: db.lookup(*query), reworded))
        runs = sorted(command(store, "lookup", *query) for query in known[:5])
        self._note("lookup command, s", runs[2].seconds)
        self._note("lookup commands that import torch", sum(run.imported_torch for run in runs))

    def _searches(self, store: Path, label: str, baseline: Baseline, namespace: str = "default") -> None:
        """A result agrees with exact search if its cosine is the best one."""
        with ForgetDB(store, namespace=namespace, retrieval="flat") as db:
            stored = [row for row in db.triplets() if row.relation in REWORDINGS]
            asked = [(row.subject, REWORDINGS[row.relation]) for row in random.Random(2).choices(stored, k=QUERIES)]
            kinds = {
                "flat lookup": [key_text(*query) for query in asked],
                "search": [f"What is the {relation.lower()} of {subject}?" for subject, relation in asked],
                "search, name misspelt": [f"What is the {r.lower()} of {s[:-2]}{s[-1]}?" for s, r in asked],
            }
            for kind, texts in kinds.items():
                found = []

                def ask(number: int, kind: str = kind, texts: list[str] = texts, found: list[Any] = found) -> None:
                    flat = kind == "flat lookup"
                    found.append(db.lookup(*asked[number], threshold=-1) if flat else db.search(texts[number])[0])

                self._note(f"{kind}{label}, ms", median_ms(ask, range(QUERIES)))
                best = baseline.index.search(baseline.encode(texts), 1)[0][:, 0]
                agreed = np.mean([match.score > score - 1e-4 for match, score in zip(found, best, strict=True)])
                self._note(f"{kind}{label}, % agreement", 100 * float(agreed))

    def _harder_searches(self, db: ForgetDB, store: Path, baseline: Baseline) -> None:
        with ForgetDB(store, namespace="small") as small:
            small.add_many(self._people.rows[: len(self._people.rows) // 100])
            baseline.index = self._exact_index(small)
        self._searches(store, ", 1% namespace", baseline, "small")
        with db._session.write() as (contents, _):
            retriever = contents.graph
            ids = [row.id for row in retriever.rows.stream()]
            retriever.transaction.erase(random.Random(3).sample(ids, len(ids) // 5))
        baseline.index = self._exact_index(db)
        self._searches(store, ", 20% erased", baseline)

    def _forgets(self, store: Path, sql: psycopg.Connection[Any]) -> None:
        def scanned() -> int:
            time.sleep(1)  # a backend reports its counts as it ends
            query = """SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables
                       WHERE relname ~ '^(triplets|key_vectors)'"""
            return int(sql.execute(query).fetchall()[0][0])

        before, statuses = scanned(), Counter[str]()
        with ForgetDB(store) as db:
            took = median_ms(lambda name: statuses.update([db.forget(name, check=False).status]), self._forgotten)
        self._note("forget, ms", took)
        self._note("forgets", ", ".join(f"{count} {status}" for status, count in statuses.most_common()))
        self._note("rows and vectors read by a forget", (scanned() - before) / statuses.total())
        with ForgetDB(store) as db:
            if waiting := db.reviews():
                db.review(keep=[item.id for item in waiting])

    def _fact_forgets(self, db: ForgetDB) -> None:
        """In turns with and without the search for chains."""
        taken: dict[bool, list[float]] = {True: [], False: []}
        for number, row in enumerate(self._asked[-80:]):
            with nullcontext() if number % 2 else mock.patch.object(closures, "trace", return_value=(Traced(), {})):
                taken[bool(number % 2)].append(seconds(lambda row=row: db.forget(*row, check=False, review="keep")))
        self._note("forget of one fact, ms", 1000 * median(taken[True]))
        self._note("forget of one fact, times its cost without chains", median(taken[True]) / median(taken[False]))

    def _verify(self, db: ForgetDB, store: Path) -> None:
        """The past erasures are written straight into the ledger: making them one by one would take an hour."""
        session, people = db._session, list(self._people.sizes)
        with session.write() as (contents, _):
            retriever = contents.graph
            for name in (self._people.new_name() for _ in range(ERASURES)):
                items = tuple(Item(-1, *row) for row in self._people.facts(name, people))
                target = Target(Request(name), session.hasher, items, (name,), facts=items)
                plan = Plan(target.request, delete=list(items), known=Known([name]))
                receipt = record_erasure(contents.entries, session.hasher, retriever, target, plan, {}, [])
                record_audit(contents.entries, session.hasher, receipt, "verified", {})
        # Their plans would have asked about the stored names that are like theirs.
        db.apply_ledger()
        if waiting := db.reviews():
            db.review(keep=[item.id for item in waiting])
        verified = command(store, "verify")
        assert verified.output.startswith("ok")
        self._note("verify, s", verified.seconds)
        self._note("verify, MB", verified.megabytes)
        db.add_many(
            (row for _ in range(100) for row in self._people.facts(self._people.new_name(), people)), embed=False
        )
        if waiting := db.reviews():
            db.review(keep=[item.id for item in waiting])
        changed = command(store, "verify", "--changed")
        assert "only what was written" in changed.output
        self._note("verify --changed after 1,000 writes, s", changed.seconds)
