"""Writes ledger entries as format 1 did, so that any history can be tried on both formats."""

import json
import uuid
from contextlib import contextmanager

import pytest

from forgetdb import Reason
from forgetdb.frozen.format1 import patterns_for
from forgetdb.ledger import chain, recorder

FIELDS = "closure request parents deleted marks review spared kept namesakes of status summary finished".split()
MARKS = (
    "rows names sources labels wordings as_worded sides opposites values telling_values value_patterns answers".split()
)


@contextmanager
def writing_format_1():
    record_erasure = recorder.record_erasure

    def sparing_less(entries, hasher, graph, target, plan, *more, **about):
        plan.considered = {item: [] for item in plan.kept if item.reason in (Reason.OTHER_NAME, Reason.UNRELATED)}
        plan.known.patterns = lambda digest, partial: patterns_for(plan.names, digest, partial=False)
        return record_erasure(entries, hasher, graph, target, plan, *more, **about)

    def append(entries, hasher, kind, **fields):
        body = {name: value for name, value in fields.items() if name in FIELDS}
        body["review"] = [doubt[:4] for doubt in body["review"]]
        if "marks" in body:
            body["marks"] = {name: marks for name, marks in body["marks"].items() if name in MARKS}
        body |= {"kind": kind, "id": str(uuid.uuid4()), "time": entries.now().isoformat()}
        chain.append_text(entries, hasher, json.dumps(body))
        return body["id"]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorder, "record_erasure", sparing_less)
        patch.setattr(chain, "append", append)
        yield
