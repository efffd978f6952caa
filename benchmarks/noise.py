"""How often writes about other people reopen a closed request, and how many true returns are caught.

Names are as common as they are in the United States. Nobody else has an erased person's very name, which no rule
could tell from theirs.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Callable

from faker.providers.person.en_US import Provider

from benchmarks.common import table
from forgetdb import Counts, ForgetDB

Write = Callable[[ForgetDB, str, str, int], Counts]

ORDINARY: dict[str, Write] = {
    "as a subject": lambda db, first, last, n: db.add_many([(f"{first} {last}", "Desk", f"D{n}")], embed=False),
    "as a value": lambda db, first, last, n: db.add_many([(f"Order {n}", "Signed by", f"{first} {last}")], embed=False),
    "in a sentence": lambda db, first, last, n: db.add_text(
        f"The parcel is late. {first} {last} rang about it on day {n}.", source=f"ticket-{n}", embed=False
    ),
    "in a possessive": lambda db, first, last, n: db.add_text(
        f"We have sent {first} {last}'s refund number {n}.", source=f"ticket-{n}", embed=False
    ),
}
DISGUISED: dict[str, Write] = {
    "in capitals": lambda db, first, last, n: ORDINARY["in a sentence"](db, first.upper(), last.upper(), n),
    "inverted": lambda db, first, last, n: ORDINARY["as a value"](db, f"{last},", first, n),
    "with a middle initial": lambda db, first, last, n: ORDINARY["in a sentence"](db, f"{first} K.", last, n),
    "with a second surname": lambda db, first, last, n: ORDINARY["in a sentence"](db, first, f"{last}-Okafor", n),
    "inflected": lambda db, first, last, n: db.add_text(
        f"Rozmawiałem wczoraj z {first.removesuffix('a')}{'ą' if first[-1] == 'a' else 'em'} {last}em.",
        source=f"ticket-{n}",
        embed=False,
    ),
}


def main(argv: list[str] | None = None) -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--erasures", type=int, default=500)
    arguments.add_argument("--writes", type=int, default=9_600)
    arguments.add_argument("--seed", type=int, default=2)
    options = arguments.parse_args(argv)
    chance, many = random.Random(options.seed), 2 * (options.erasures + options.writes)
    columns = (chance.choices(list(n), list(n.values()), k=many) for n in (Provider.first_names, Provider.last_names))
    people = list(dict.fromkeys(zip(*columns, strict=True)))
    erased, others = people[: options.erasures], people[options.erasures :][: options.writes]
    with tempfile.TemporaryDirectory() as folder, ForgetDB(folder) as db:
        for number, name in enumerate(map(" ".join, erased)):
            db.add(name, "Home town", f"Harbour {number}")
            db.forget(name, check=False, force=True, confirm_name=True)
        writes = list(ORDINARY.values())
        lost = sum(bool(writes[n % len(writes)](db, *name, n).suppressed) for n, name in enumerate(others))
        reopened = sum(request.status != "verified" for request in db.requests(limit=options.erasures))
        reasons = Counter(item.reason.name for item in db.reviews())
        rows = [
            ["Requests reopened", f"{reopened} of {len(erased)}", f"{reopened / len(erased):.1%}"],
            ["Others' writes refused or cut", f"{lost} of {len(others):,}", f"{lost / len(others):.1%}"],
        ]
        for place, (how, write) in enumerate((ORDINARY | DISGUISED).items(), 1):
            counts = [write(db, *name, place * many + n) for n, name in enumerate(erased[:100])]
            caught = sum(bool(each.suppressed or each.review) for each in counts)
            rows.append([f"True returns caught, {how}", f"{caught} of {len(counts)}", f"{caught / len(counts):.0%}"])
    table(["", "Count", "Share"], rows)
    print("Reasons for reopening:", dict(reasons))


if __name__ == "__main__":
    main()
