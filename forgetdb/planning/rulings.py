"""What the rule says of one record, and what is then done to it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from forgetdb.collections.actions import Action, Delete, Redact, Unlabel
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Ref

Decision = Literal["delete", "review", "keep"]


class Ruling(NamedTuple):
    decision: Decision
    reason: Reason
    labels: tuple[str, ...] = ()
    """If there are any, the decision is about these source labels, and the record stays."""
    withdraws: bool = False
    """Whether those sources cease to vouch for the record, or only lose their names."""
    group: str = ""
    naming_labels: tuple[str, ...] = ()
    """Labels that surely name the target, and go whatever is decided."""
    withdrawn_labels: tuple[str, ...] = ()
    """The same for owners and sources that are the target itself."""
    context: tuple[str, ...] = ()
    cuts: tuple[tuple[int, int], ...] = ()
    """If there are any, only these members of a list of people go."""
    probability: float | None = None
    """How likely the prose model finds it that the sentence is about the person, if the ruling is the model's."""
    asked: Reason | None = None
    """The reason that a reviewer was shown, and so what they have agreed to."""
    takes_holder: bool = False
    """All that the record is stored in goes with it."""
    holds: tuple[str, ...] = ()
    """The holds that keep the record."""
    instead_of: Ref | None = None
    """The record that was put to review, and whose changed text this may be."""

    @property
    def removes(self) -> bool:
        return self.decision == "delete" and not self.labels

    @property
    def may_remove(self) -> bool:
        """Whether the record itself goes, or awaits a decision on that."""
        return self.decision != "keep" and not self.labels


Rulings = dict[Record, Ruling]


def removed(rulings: Mapping[Record, Ruling]) -> list[Record]:
    """The records that go, in whole or in part."""
    return [record for record, ruling in rulings.items() if ruling.removes]


def actions_of(rulings: Mapping[Record, Ruling]) -> Iterator[Action]:
    for record, ruling in rulings.items():
        labels = ruling.labels if ruling.decision == "delete" else ()
        withdrawn = (*(labels if ruling.withdraws else ()), *ruling.withdrawn_labels)
        hidden = (*(() if ruling.withdraws else labels), *ruling.naming_labels)
        if ruling.removes:
            yield Redact(record, ruling.cuts) if ruling.cuts else Delete(record, ruling.takes_holder)
        elif withdrawn or hidden:
            yield Unlabel(record, withdrawn, hidden)


def removal(rulings: Iterable[Ruling]) -> Ruling | None:
    """Joins several erasures' rulings on one record into one that takes all that any of them would."""
    removing = [ruling for ruling in rulings if ruling.removes]
    cuts = {cut for ruling in removing for cut in ruling.cuts} if all(ruling.cuts for ruling in removing) else ()
    return removing[0]._replace(cuts=tuple(sorted(cuts))) if removing else None


def grouped(ruling: Ruling) -> Ruling:
    """Records that no evidence groups more closely go together by their reason."""
    return ruling._replace(group=ruling.group or ruling.reason.name.lower())
