"""What the rule says of one record, and what is then done to it."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from forgetdb.collections.actions import Action, Delete, Unlabel
from forgetdb.reasons import Reason
from forgetdb.records import Record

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

    @property
    def removes(self) -> bool:
        return self.decision == "delete" and not self.labels


Rulings = dict[Record, Ruling]


def actions_of(rulings: Mapping[Record, Ruling]) -> Iterator[Action]:
    for record, ruling in rulings.items():
        labels = ruling.labels if ruling.decision == "delete" else ()
        withdrawn = (*(labels if ruling.withdraws else ()), *ruling.withdrawn_labels)
        hidden = (*(() if ruling.withdraws else labels), *ruling.naming_labels)
        if ruling.removes:
            yield Delete(record)
        elif withdrawn or hidden:
            yield Unlabel(record, withdrawn, hidden)


def grouped(ruling: Ruling) -> Ruling:
    """Records that no evidence groups more closely go together by their reason."""
    return ruling._replace(group=ruling.group or ruling.reason.name.lower())
