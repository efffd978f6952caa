"""A plan as a JSON file whose decisions can be edited."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

from forgetdb.data.records import Alias, Triplet
from forgetdb.formats.files import reading, writing
from forgetdb.identity.requests import Request
from forgetdb.planning.items import Excerpt, Item, Shown
from forgetdb.planning.plans import Plan
from forgetdb.planning.rulings import Decision
from forgetdb.support.errors import BadFile, InvalidInput
from forgetdb.text.inputs import checked_choice

_FORMAT = "forgetdb plan 1"
_HELP = (
    "Set each decision to delete, keep or review. An alias that is taken out stays. "
    "This file holds erased text: delete it afterwards."
)


def write(path: Path, plan: Plan) -> None:
    decisions = plan.decisions()
    items: list[Shown] = [*plan.items(), *plan.excerpts]
    rows = [
        {
            "decision": decisions[item.id],
            "id": item.id,
            **dict[str, object](item.fields),
            **({"table": item.table, "key": item.key} if isinstance(item, Excerpt) and item.table else {}),
            "reason": item.reason,
            "group": item.group,
            **({"probability": item.probability} if isinstance(item, Excerpt) and item.probability else {}),
            **({"context": item.context} if item.context else {}),
        }
        for item in items
    ]
    document = {
        "format": _FORMAT,
        "help": _HELP,
        "request": asdict(plan.request),
        "basis": plan.basis,
        "rows": rows,
        "aliases": plan.aliases,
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
        plan.aliases = [Alias(*fields) for fields in document.get("aliases", ())]
        plan.lists_aliases = "aliases" in document
        for number, row in enumerate(document["rows"], 1):
            item = (
                Excerpt(row["id"], row["text"])
                if "text" in row
                else Item(int(row["id"]), *map(row.__getitem__, Triplet._fields))
            )
            what = f"the decision on row {item.id}" if isinstance(item, Item) else f"decision {number}"
            decision = checked_choice(row["decision"].strip().lower(), what, get_args(Decision))
            plan.place(replace(item, group=row.get("group", "")), decision)
    except json.JSONDecodeError as error:
        raise BadFile(f"{path.name}: line {error.lineno} is not valid JSON") from None
    except InvalidInput as error:
        raise BadFile(f"{path.name}: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        raise BadFile(f"{path.name} is not a plan that forgetdb wrote") from None
    return plan
