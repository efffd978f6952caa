"""Seeded documents about a person, her namesakes and bystanders. No sentence stands twice, unless it is quoted."""

import random
from itertools import count

NAME = "Maria Keller"
OTHERS = ["Tom Baker", "Jonas Keller", "Maria Lindqvist", "Priya Nair"]
DEEDS = ["paid invoice", "returned parcel", "asked about policy", "complained about order", "cancelled booking"]


class Stories:
    def __init__(self, seed):
        self.draw, self._numbers = random.Random(seed), count(100)

    def deed(self):
        return f"{self.draw.choice(DEEDS)} {next(self._numbers)} last week"

    def person(self):
        return self.draw.choice([NAME, NAME, *OTHERS])

    def prose(self):
        subjects = (
            self.draw.choice([self.person(), self.person(), "She", "He", "Mrs Keller", "The shop"]) for _ in range(6)
        )
        return " ".join(f"{subject} {self.deed()}." for subject in subjects)

    def chat(self):
        return "\n".join(f"[09:1{n}] {self.person()}: I {self.deed()}." for n in range(5))

    def table(self):
        rows = (f"{person.replace(' ', ',')},{self.deed()}" for person in self.draw.sample([NAME, *OTHERS], 4))
        return "\n".join(["first name,last name,note", *rows])

    def documents(self):
        written = [self.draw.choice([self.prose, self.prose, self.chat, self.table])() for _ in range(5)]
        opening = f"{NAME} {self.deed()}. She {self.deed()} and was very upset about it."
        return [opening, *written, f"{opening.partition('. ')[2]} The shop {self.deed()}."]
