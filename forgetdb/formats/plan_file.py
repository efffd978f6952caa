"""A plan as a JSON file whose decisions can be edited."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from forgetdb.closure import Item, Plan, Request
from forgetdb.closure.plans import Decision
from forgetdb.errors import BadFile, InvalidInput
from forgetdb.formats.files import reading, writing
from forgetdb.inputs import checked_choice

_FORMAT = "forgetdb plan 1"


def write(path: Path, plan: Plan) -> None:
    decisions = plan.decisions()
    rows = [
        {"decision": decisions[item.id], "id": item.id, **item.triplet._asdict(), "reason": item.reason}
        for item in plan.items()
    ]
    document = {
        "format": _FORMAT,
        "help": "Set each decision to delete, keep or review. This file holds erased text: delete it afterwards.",
        "request": asdict(plan.request),
        "basis": plan.basis,
        "rows": rows,
    }
    with writing(path) as file:
        json.dump(document, file, indent=2, ensure_ascii=False)
        file.write("\n")


def read(path: Path) -> Plan:
    with reading(path) as file:
        text = file.read()
    try:
        document = json.loads(text)
        if document["format"] != _FORMAT:
            raise BadFile("it is of another version")
        plan = Plan(Request(**document["request"]), basis=document["basis"])
        for row in document["rows"]:
            decision = checked_choice(
                row["decision"].strip().lower(), f"the decision on row {int(row['id'])}", get_args(Decision)
            )
            plan.place(Item(int(row["id"]), row["subject"], row["relation"], row["object"]), decision)
    except json.JSONDecodeError as error:
        raise BadFile(f"{path.name}: line {error.lineno} is not valid JSON") from None
    except InvalidInput as error:
        raise BadFile(f"{path.name}: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        raise BadFile(f"{path.name} is not a plan that forgetdb wrote") from None
    return plan
