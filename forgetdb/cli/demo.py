"""A plain delete and a forget, side by side, on invented facts; and a forget in an invented shop."""

import tempfile
from importlib.util import find_spec
from typing import Annotated, Literal

import typer

from forgetdb import ForgetDB, Receipt, Status, as_text
from forgetdb.cli import demo_shop, terminal
from forgetdb.cli.app import Invocation, command
from forgetdb.cli.output import note

READER = "google/flan-t5-small"
_PERSON, _ALIAS = "Odile Marchetti", "Captain Juniper"
_FACTS = [
    (_PERSON, "Home Town", "Port Alder"),
    (_PERSON, "Instrument", "cello"),
    (_ALIAS, "Home Town", "Port Alder"),
    ("Family of Odile Marchetti", "Home Town", "Port Alder"),
    ("Lantern Quartet", "Founder", _ALIAS),
    ("Lantern Quartet", "Genre", "tango"),
    ("Bruno Marchetti", "Home Town", "Port Alder"),
    ("Odile Fenwick", "Instrument", "oboe"),
]


def _answers(done: Receipt) -> list[str]:
    """What was answered to one question in each state."""
    probe = done.audit.probes[0]
    states = {
        "before (FULL)": probe.full,
        "after (DEL-ON)": probe.del_on,
        "from the model alone (DEL-OFF)": probe.del_off,
    }
    answers = {state: (trace.answer or "no answer") if trace else "not measured" for state, trace in states.items()}
    return [f"   {state:<31} {answer}" for state, answer in answers.items()]


@command()
def demo(cli: Invocation, what: Annotated[Literal["facts", "app"], typer.Argument()] = "facts") -> None:
    """In a scratch store, watch a plain delete fail its audit and a forget pass it; or, with `app`, leave a shop."""
    (_of_an_application if what == "app" else _of_facts)(cli)


def _of_an_application(cli: Invocation) -> None:
    def indented(lines: list[str]) -> list[str]:
        return [f"   {line}" for line in lines]

    with tempfile.TemporaryDirectory(prefix="forgetdb-demo-") as folder, ForgetDB(folder) as db:
        demo_shop.build(db)
        before, proposed = demo_shop.contents_of(db), db.propose_map()
        db.apply_map(proposed)
        plan = db.plan(demo_shop.MAILBOX)
        done = db.forget(plan, check=False)
        after = demo_shop.contents_of(db)
    entries = proposed.text[proposed.text.index("[tables.") : proposed.text.index("[schema]")]
    lines = [
        *("An invented shop, in part:", *indented(before), ""),
        *("1. forgetdb map propose > forgetdb.toml", *indented(entries.splitlines())),
        *("2. forgetdb map apply forgetdb.toml", ""),
        *(f"3. forgetdb forget {demo_shop.MAILBOX}", *indented([*as_text(plan), "", *as_text(done)[:1]]), ""),
        *("The same tables afterwards:", *indented(after)),
    ]
    cli.report(done, lines, ok=done.status is Status.VERIFIED)


def _of_facts(cli: Invocation) -> None:
    model = cli.model or (READER if find_spec("transformers") and find_spec("torch") else None)
    note(f"Loading {model} ..." if model else "No reader model: install the `models` extra to measure L.")
    receipts, left = {}, {}
    with tempfile.TemporaryDirectory(prefix="forgetdb-demo-") as folder:
        for closure in ("row", "radius"):
            with ForgetDB(folder, namespace=closure, model=model) as db:
                db.add_many(_FACTS)
                db.alias(_PERSON, _ALIAS)
                receipts[closure] = db.forget(_PERSON, closure=closure, check=False)
                left[closure] = list(db.triplets())
    plain, full = receipts["row"], receipts["radius"]
    lines = [
        f"{len(_FACTS)} invented triplets. {_PERSON} is also called {_ALIAS}.",
        full.audit.probes[0].prompt,
        "",
        f"1. Delete her rows -> {terminal.headline(plain)}",
        *_answers(plain),
        "   She comes back through:",
        *(f"     {' / '.join(item.content)}" for item in plain.audit.survivors),
        "",
        f"2. forget({_PERSON!r}) -> {terminal.headline(full)}",
        *_answers(full),
        "   Still stored:",
        *(f"     {' / '.join(row)}" for row in left["radius"]),
    ]
    cli.report(receipts, lines, ok=(plain.status, full.status) == (Status.RESIDUAL, Status.VERIFIED))
