"""After a forget, the store is the one that was never given the erased rows."""

import uuid

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from benchmarks.common import Remembering
from forgetdb import AmbiguousName, ForgetDB
from forgetdb.operations.contents import alias
from forgetdb.postgres.transaction import CONTENT_TABLES
from tests.helpers import BYSTANDERS

NAMES = ["Arlo Quint", "Bea Varga", "Cyrus Oduya", "Dana Pirelli", "Emil Sato", "Fay Lindgren"]
RELATIONS = ["Employer", "Works For", "Home Town", "Mentor"]
names, relations = st.sampled_from(NAMES), st.sampled_from(RELATIONS)
values = st.sampled_from([*NAMES, "Kestrel Air", "Narvik", *(f"a gift from {name}" for name in NAMES[:2])])
triplets = st.tuples(names | names.map(str.upper), relations, values)


def contents(sql, namespace):
    """Everything stored, less row ids, times and vectors' last digits."""
    queries = [
        "SELECT subject, relation, object, sources FROM forgetdb.triplets",
        "SELECT subject, relation, object FROM forgetdb.key_vectors LEFT JOIN forgetdb.triplets USING (namespace, id)",
        "SELECT id FROM forgetdb.wording_vectors",
        "SELECT kind, name, alias FROM forgetdb.aliases",
        "SELECT kind, text FROM forgetdb.registrations",
        "SELECT kind, name, referent, claimants FROM forgetdb.names",
        "SELECT record FROM forgetdb.held",
        "SELECT relation, path FROM forgetdb.rules",
    ]
    assert len(queries) == len(CONTENT_TABLES)
    return [sorted(sql.execute(f"{query} WHERE namespace = %s", [namespace]).fetchall()) for query in queries]


def test_random_histories(store, sql):
    embedder = Remembering()

    def new_db():
        return ForgetDB(store, namespace=str(uuid.uuid4()), embedder=embedder)

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.db, self.given = new_db(), []

        def teardown(self):
            self.db.close()

        @initialize(rows=st.lists(triplets, min_size=6, max_size=12))
        def start(self, rows):
            for row in rows:
                self.add(row)

        @rule(row=triplets)
        def add(self, row):
            self.given += [row] * self.db.add(*row).added

        @rule(name=names, other=names)
        def alias_or_merge(self, name, other):
            try:
                self.db.alias(name, other)
            except AmbiguousName as error:
                assert len(error.candidates) > 1  # noqa: PT017

        @rule()
        def alias_relation(self):
            self.db.alias_relation("Employer", "Works For")

        @rule(name=names, relation=st.none() | relations)
        def forget(self, name, relation):
            try:
                plan = self.db.plan(name, relation)
            except AmbiguousName:
                return
            own = {known.casefold() for known in plan.names}
            aliases = [a for a in self.db.aliases() if relation or not own & {a.name.casefold(), a.alias.casefold()}]
            receipt = self.db.forget(name, relation, review="keep")
            naming = [row for row in self.given if any(known in text.casefold() for known in own for text in row)]
            assert set(receipt.deleted) <= set(naming)
            assert relation or set(receipt.deleted) == set(naming)
            self.given = [row for row in self.given if row not in receipt.deleted]
            self.compare_with_a_fresh_store(aliases)

        def compare_with_a_fresh_store(self, aliases):
            assert self.db.aliases() == aliases
            with new_db() as fresh:
                fresh.add_many(self.given)
                # The declarations as they stand: through `alias`, each would be filed under today's own names.
                with fresh._session.write() as (stored, _):
                    retriever = stored.graph
                    for declared in aliases:
                        retriever.names.declare(declared)
                        alias._repoint(retriever.transaction, declared.kind, [declared.name])
                assert list(self.db.triplets()) == list(fresh.triplets())
                assert contents(sql, self.db.namespace) == contents(sql, fresh.namespace)
                for question in ((name, relation) for name in NAMES for relation in (*RELATIONS, "workplace")):
                    ours, theirs = self.db.lookup(*question), fresh.lookup(*question)
                    assert (ours and ours.triplet) == (theirs and theirs.triplet)
            assert (self.db.verify().returned, self.db.verify().unreviewed) == ([], [])

    limits = settings(
        max_examples=12, phases=[Phase.generate], stateful_step_count=14, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Machine, settings=limits)


def assert_only_bystanders_remain(db, open_db, sql):
    fresh = open_db(namespace=f"{db.namespace} fresh")
    fresh.add_many(BYSTANDERS)
    assert contents(sql, db.namespace) == contents(sql, fresh.namespace)


def test_an_entity_with_2500_facts(db, open_db, sql):
    db.add_many([("Arlo Quint", f"Visit {number % 50}", f"room {number}") for number in range(2500)] + BYSTANDERS)
    receipt = db.forget("Arlo Quint", force=True)
    assert (len(receipt.deleted), len(receipt.audit.facts)) == (2500, 200)
    assert_only_bystanders_remain(db, open_db, sql)


def test_an_entity_with_aliases_and_no_facts(db, open_db, sql):
    db.add_many(BYSTANDERS)
    db.alias("Arlo Quint", "The Tinker", "A.Q.")
    assert db.forget("The Tinker").status == "verified"
    assert_only_bystanders_remain(db, open_db, sql)


@pytest.mark.long
def test_2000_near_identical_vectors_in_the_radius(db, open_db, sql):
    decoys = [("Office of Norway", f"Seat {number}", "Oslo") for number in range(2000)]
    db.add_many([("Norway", "Seat", "Oslo"), *decoys, *BYSTANDERS])
    assert len(db.plan("Norway", "Seat", closure="ball").delete) == 2001
    assert len(db.forget("Norway", "Seat", force=True).deleted) == 2001
    assert_only_bystanders_remain(db, open_db, sql)
