"""Databases with the rules that truly hold in them. A step that begins with ^ goes from value to subject."""

import json
import random
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks.inventing import Inventor
from forgetdb import Triplet

Rules = dict[tuple[str, str], set[str]]
"""The relations that two steps imply."""


class World(NamedTuple):
    name: str
    triplets: list[Triplet]
    rules: Rules


# Each step's kind of relative, and the sexes that it shows of who it starts from and who it leads to.
_RELATIVES = {
    "father": ("parent", "?m"),
    "mother": ("parent", "?f"),
    "child": ("child", "??"),
    "husband": ("spouse", "fm"),
    "wife": ("spouse", "mf"),
    "brother": ("sibling", "?m"),
    "sister": ("sibling", "?f"),
    "uncle": ("elder", "?m"),
    "aunt": ("elder", "?f"),
    "nephew": ("younger", "?m"),
    "niece": ("younger", "?f"),
}
_REVERSE = {"parent": "child", "child": "parent", "elder": "younger", "younger": "elder"}
_IN_TURN = {
    "parent": ("parent spouse", "sibling parent"),
    "child": ("spouse child", "child sibling"),
    "spouse": ("child parent",),
    "sibling": ("parent child", "sibling sibling"),
    "elder": ("parent sibling", "sibling elder"),
    "younger": ("sibling child", "younger sibling"),
}


def family(path: Path) -> World:
    steps = _RELATIVES | {
        f"^{name}": (_REVERSE.get(kind, kind), sexes[::-1]) for name, (kind, sexes) in _RELATIVES.items()
    }
    rules: Rules = {}
    for (one, (first, before)), (other, (second, after)) in product(steps.items(), repeat=2):
        for relation, (kind, (_, sex)) in _RELATIVES.items():
            by_marriage = kind == "spouse" and before[0] not in ("?", sex)
            if f"{first} {second}" in _IN_TURN[kind] and (sex in ("?", after[1]) or by_marriage):
                rules.setdefault((one, other), set()).add(relation)
    return World("family.json", [Triplet(*row) for row in json.loads(path.read_text("utf-8"))["triplets"]], rules)


_FIRM_RULES: Rules = {
    ("Team", "Part Of"): {"Employer"},
    ("Manager", "Employer"): {"Employer"},
    ("^Manager", "Employer"): {"Employer"},
    ("^Led By", "Part Of"): {"Employer"},
    ("Team", "Led By"): {"Manager"},
    ("Manager", "^Led By"): {"Team"},
    ("Home Town", "Located In"): {"Country of Residence"},
    ("Spouse", "Home Town"): {"Home Town"},
    ("^Spouse", "Home Town"): {"Home Town"},
    ("Spouse", "Country of Residence"): {"Country of Residence"},
    ("^Spouse", "Country of Residence"): {"Country of Residence"},
    ("^Team", "Employer"): {"Part Of"},
    ("Led By", "Employer"): {"Part Of"},
    ("^Team", "Manager"): {"Led By"},
    ("^Home Town", "Country of Residence"): {"Located In"},
}
_RECORDED = 0.8


def firms(teams: int, seed: int) -> World:
    """People in teams and towns, with a fifth of the facts missing. Birthplaces and friends only correlate."""
    chance = random.Random(f"firms {seed}")
    word = Inventor(chance).word
    countries, companies = ([word(3) for _ in range(5)] for _ in range(2))
    towns = {word(3): chance.choice(countries) for _ in range(2 * teams)}
    facts = [(town, "Located In", country) for town, country in towns.items()]
    people: dict[str, str] = {}
    for team in (f"{word(3)} Unit" for _ in range(teams)):
        company, members = chance.choice(companies), [f"{word()} {word(3)}" for _ in range(5)]
        facts += [(team, "Part Of", company), (team, "Led By", members[0])]
        facts += [
            (name, relation, value)
            for name in members[1:]
            for relation, value in (("Team", team), ("Manager", members[0]))
        ]
        facts += [(name, "Employer", company) for name in members]
        people |= {name: chance.choice(list(towns)) for name in members}
    paired = chance.sample(list(people), len(people) // 4 * 2)
    for one, other in zip(paired[::2], paired[1::2], strict=True):
        people[other] = people[one]
        facts.append((one, "Spouse", other))
    for name, town in people.items():
        born = towns[town] if chance.random() < 0.25 else chance.choice(countries)
        facts += [
            (name, "Home Town", town),
            (name, "Country of Residence", towns[town]),
            (name, "Country of Birth", born),
        ]
        facts.append((name, "Friend", chance.choice([other for other in people if other != name])))
    return World("generated", [Triplet(*fact) for fact in facts if chance.random() < _RECORDED], _FIRM_RULES)
