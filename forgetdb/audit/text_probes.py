"""FULL and DEL-ON for the collections that hold text: each deleted excerpt is asked for in its own words."""

from dataclasses import replace

from forgetdb.audit.probes import Case
from forgetdb.audit.results import Audit, TextProbe
from forgetdb.collections.protocol import Collections
from forgetdb.planning.items import doubted
from forgetdb.reasons import Reason
from forgetdb.records import Record, TextRecord

_MOST_PROBES = 50


def _asked(case: Case) -> list[TextRecord]:
    deleted = [record for record in case.deleted if isinstance(record, TextRecord)]
    return deleted[:: -(-len(deleted) // _MOST_PROBES) or 1]


def _returned(collections: Collections, record: TextRecord) -> Record | None:
    """Under any id: a copy gives the answer as well as the original."""
    retrieved = collections.holding(record.id).probe(record.text)
    return next((found for found in retrieved if any(record.text in text for _, text in found.fields)), None)


def ask_full(collections: Collections, case: Case) -> list[TextProbe]:
    return [TextProbe(record.id, full=bool(_returned(collections, record))) for record in _asked(case)]


def replay(collections: Collections, case: Case, audit: Audit) -> None:
    listed = {item.id for item in (*audit.survivors, *audit.possible)}
    for place, record in enumerate(_asked(case)):
        if found := _returned(collections, record):
            audit.text_probes[place] = replace(audit.text_probes[place], del_on=True)
            if found.id not in listed:
                listed.add(found.id)
                audit.survivors.append(doubted(found, Reason.SURVIVOR))
