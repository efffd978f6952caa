"""Invented support tickets, case notes and chats, labelled by construction.

They are written from templates by a model. They teach short texts, which the public sets lack, and prove little.
"""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from faker import Faker

_ALONE = """
    rang this morning about a late delivery|asked for a refund|was admitted on Tuesday|has missed two payments|
    wants the account closed|was diagnosed with asthma in 2019|lives with two cats in a rented flat|called again today|
    is on sick leave until March|cannot log in|takes insulin twice a day|joined the team in 2016|rang|
    is allergic to penicillin|moved to a new address last month|leads the night shift|has a heart condition|
    did not attend the follow-up|works from home|complained about the noise|owes three months of rent|
    was promoted last year|is pregnant|paid by card|will be away next week|signed the consent form|
    was arrested in 2004|earns about 52,000 a year|sounded very upset|opened the ticket|has diabetes
"""
_WITH_ANOTHER = "met|spoke to|was referred to|emailed|had a meeting with|was seen by|thanked|called|wrote to|works with"
_OWN = """
    {His} order was sent to the wrong address|{His} blood pressure is still high|We offered {him} a voucher|
    {His} card was declined twice|I told {him} to restart the router|{His} contract ends in June|
    Please call {him} back|The results were sent to {him} by post|{His} salary was raised|
    According to the notes, {he} smokes|Last year {he} had surgery|We have asked {him} for a photo of the damage|
    {His} password has been reset|Since then {he} has been unwell
"""
_NOTES = """
    Reports poor sleep and low mood|Wants a call back before noon|Denies chest pain|Prefers contact by text|
    Lives alone|Complains of dizziness|Asked for a copy of the invoice|Needs an interpreter|Diagnosed with gout in May|
    Has a hearing aid|Was off sick in June|Is waiting for a refund|Had a fall at home
"""
_FRAGMENTS = """
    Three admissions this year|Blood pressure 150 over 95|Still off work|No known allergies|Now sleeping better|
    Moving house in the spring, so post may go astray|Usually pays late|Doesn't drive|Twelve years with the firm|
    Keen to start again in autumn|Not happy with the offer|Currently on two weeks of leave|Weight down by four kilos
"""
_IMPLIED = """
    The wound is healing well|The arrears now stand at 900|Attendance has been poor since March|
    The dose was doubled|We talked about debts, which are a worry|A pay rise was agreed|The scan showed nothing new|
    The reason is a sick parent|Both are willing to meet
"""
"""In a note on one person, these tell of that person with no word that points to them."""
_NEUTRAL = """
    The parcel is late|The office closes at five|We sent a new one|Stock is expected in May|The lift is out of order|
    Ticket closed|The next review is in six weeks|Prices rise in January|The server was restarted at noon|
    It rained all day|This is a known fault in version 4|The car park will be resurfaced|
    Refunds take five working days|Parking is free|Our opening hours have changed|The budget was approved|
    There is a backlog in the warehouse|Lunch is at one|Sales rose by 4%|The ward has twelve beds|
    No further action is needed|The meeting ended early|Deliveries resume on Monday|Backups ran as planned|
    Costs fell|Snow blocked the road|It was late|Orders ship on Friday|Nothing else happened|Parts arrive next week|
    No parking on site|Next meeting in June
"""
_FIRST_PERSON = (
    "I have not had my refund|My back still hurts|I moved house in April|I cannot open the file|I was off sick"
)
_TOLD = "I am sorry that you had to wait|Your order left today|Have you taken your tablets|You will get a letter"
_ROLES = ("customer", "patient", "client", "caller", "applicant", "tenant", "user")
_STAFF = ("engineer", "nurse", "doctor", "technician", "surveyor", "driver", "adviser", "pharmacist", "manager")
_BYSTANDERS = (*_STAFF, "courier", "guarantor", "lodger", "builder", "cleaner", "porter")
_SAID = "said that|told us that|was late because|wrote to say that|explained, when asked, that"
_WORK = "came on Monday|replaced the part|will call back|is off this week|wrote a report|has been told|found no fault"
_RELATED = {
    "female": ("mother", "sister", "daughter", "wife"),
    "male": ("father", "brother", "son", "husband"),
    None: ("doctor", "manager", "lawyer", "landlord", "colleague", "neighbour", "assistant", "teacher", "dentist"),
}
_PRONOUNS = {"female": ("she", "her", "her", "Ms"), "male": ("he", "him", "his", "Mr")}
_MISLEADING_NAMES = 0.05
"""The share of people whose given name suggests the other pronoun."""


class _Character(NamedTuple):
    given: str
    surname: str
    gender: str

    @property
    def name(self) -> str:
        return f"{self.given} {self.surname}"


class _Writer:
    """Writes one text. The pronouns go on with whoever is in focus, as a reader would take them."""

    def __init__(self, draw: random.Random, cast: list[_Character]) -> None:
        self._draw, self._cast = draw, cast
        self._role, self._introduced = draw.choice(_ROLES), list[_Character]()
        self.lines: list[tuple[str, set[_Character]]] = []

    def _pick(self, choices: str) -> str:
        return self._draw.choice(choices.split("|")).strip()

    def _say(self, text: str, *about: _Character) -> None:
        self.lines.append((text[0].upper() + text[1:] + ".", set(about)))

    def _call(self, who: _Character) -> str:
        if who not in self._introduced:
            self._introduced.append(who)
            return who.name
        title = _PRONOUNS[who.gender][3]
        return self._draw.choice([who.name, who.given, who.surname, f"{title} {who.surname}"])

    def _go_on(self, who: _Character) -> None:
        he, him, his, _ = _PRONOUNS[who.gender]
        is_main = self._introduced[:1] == [who]
        ways = ["he", "his", "role", "note", "aside", "quote", "they"]
        for _ in range(self._draw.choice([0, 1, 1, 2, 3])):
            way = self._draw.choices(ways, [8, 5, 2 * is_main, 2, 3, 1, 0.5])[0]
            if way == "aside":
                self._say(self._pick(_NEUTRAL))
            elif way == "his":
                self._say(self._pick(_OWN).format(he=he, him=him, His=his), who)
            elif way == "quote":
                self._say(f'"{self._pick(_FIRST_PERSON)}," {he} said', who)
            elif way == "note":
                self._say(self._pick(_NOTES), who)
            else:
                role = self._draw.choice([f"the {self._role}", self._role])
                subject = {"he": he, "they": "they", "role": role}[way]
                self._say(f"{subject} {self._pick(_ALONE)}", who)

    def episode(self) -> None:
        who, other = self._draw.sample(self._cast, 2)
        odds = {"alone": 6, "two": 2, "relative": 2, "neutral": 3, "stranger": 0.5, "staff": 1.5, "reported": 1.5}
        (kind,) = self._draw.choices(list(odds), list(odds.values()))
        if kind == "neutral":
            self._say(self._pick(_NEUTRAL))
        elif kind == "stranger":
            self._say(
                f"{self._draw.choice(['a', 'another', 'the new'])} {self._draw.choice(_ROLES)} {self._pick(_ALONE)}"
            )
            self._go_on(other._replace(surname=""))
        elif kind == "staff":
            self._say(f"the {self._draw.choice(_STAFF)} {self._pick(_WORK)}")
            if self._draw.random() < 0.5:
                self._say(f"{_PRONOUNS[other.gender][0]} {self._pick(_WORK)}")
        elif kind == "reported":
            who = self._draw.choice([who, who._replace(surname="")])
            called = self._call(who) if who.surname else f"the {self._draw.choice(_BYSTANDERS)}"
            self._say(f"{called} {self._pick(_SAID)} {_PRONOUNS[who.gender][0]} {self._pick(_ALONE)}", who)
            self._go_on(who)
        elif kind == "alone":
            self._say(f"{self._call(who)} {self._pick(_ALONE)}", who)
            self._go_on(who)
        else:
            noun = self._draw.choice([*_RELATED[other.gender], *_RELATED[None]])
            called = self._call(who)
            second = other if kind == "two" else other._replace(surname="")
            whom = self._call(other) if kind == "two" else f"{_PRONOUNS[who.gender][2]} {noun}"
            self._say(f"{called} {self._pick(_WITH_ANOTHER)} {whom}", who, second)
            # Only the gender tells who is meant. The odds lean to the other, whose fact must not be cut on a guess.
            self._go_on(self._draw.choices([who, second], [2, 3])[0])

    def case_note(self) -> None:
        """A note on one person, which returns to them after every aside."""
        who, (he, him, his, _) = self._cast[0], _PRONOUNS[self._cast[0].gender]
        self._say(f"{self._call(who)} {self._pick(_ALONE)}", who)
        for _ in range(self._draw.randint(5, 12)):
            own = (
                *(f"{subject} {self._pick(_ALONE)}" for subject in (he, f"the {self._role}", self._call(who))),
                self._pick(_OWN).format(he=he, him=him, His=his),
                *map(self._pick, (_NOTES, _FRAGMENTS, _IMPLIED)),
            )
            way = self._draw.choices(["own", "neutral", "episode"], [6, 3, 1.5])[0]
            if way == "episode":
                self.episode()
            elif way == "neutral":
                self._say(self._pick(_NEUTRAL))
            else:
                self._say(self._draw.choices(own, [3, 1.5, 3, 2, 1.5, 1.5, 1.5])[0], who)

    def turn(self) -> None:
        """Two people talk, perhaps about a third."""
        one, other, *absent = self._cast
        for speaker, listener in ((one, other), (other, one)):
            start, kind = len(self.lines), self._draw.choice(["self", "you", "neutral", *["gossip"] * len(absent)])
            if kind == "gossip":
                self._say(f"{self._call(absent[0])} {self._pick(_ALONE)}", absent[0])
                self._go_on(absent[0])
            else:
                choices = {"self": _FIRST_PERSON, "you": _TOLD, "neutral": _NEUTRAL}[kind]
                self._say(self._pick(choices), *[listener] * (kind == "you"))
            said = self.lines[start:]
            self.lines[start:] = [(f"{speaker.name}: {text}", about | {speaker}) for text, about in said]


def documents(count: int, seed: int) -> Iterator[dict[str, Any]]:
    """Makes documents in the form of the public sets."""
    draw, fake = random.Random(seed), Faker(["en_US", "en_GB", "de_DE", "es_ES", "en_IN"])
    Faker.seed(seed)
    for number in range(count):
        genders = [draw.choice(list(_PRONOUNS)) for _ in range(draw.choice([2, 2, 3]))]
        cast = [
            _Character(getattr(fake, f"first_name_{g}")().split()[0], fake.last_name().split()[-1], g) for g in genders
        ]
        cast = [
            c._replace(gender=draw.choice(list(_PRONOUNS))) if draw.random() < 2 * _MISLEADING_NAMES else c
            for c in cast
        ]
        if draw.random() < 0.15:
            cast[1] = cast[1]._replace(surname=cast[0].surname)
        writer, is_chat = _Writer(draw, cast), draw.random() < 0.15
        if not is_chat and draw.random() < 0.3:
            writer.case_note()
        else:
            for _ in range(draw.randint(1, 5)):
                writer.turn() if is_chat else writer.episode()
        sentences = [text for text, _ in writer.lines]
        people = [
            {
                "name": who.name,
                "names": [who.name],
                "gender": who.gender,
                "sentences": [n for n, (_, about) in enumerate(writer.lines) if who in about],
            }
            for who in cast
            if any(who.name in sentence for sentence in sentences)
        ]
        yield {"id": f"ticket-{number}", "sentences": sentences, "people": people, "joint": "\n" if is_chat else " "}
