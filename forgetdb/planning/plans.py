"""What a forget would do."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from forgetdb.data.attachments import Coverage, Effect
from forgetdb.data.inference import Derivation
from forgetdb.data.records import INTERNAL, Alias, Ref, Registration
from forgetdb.datamap.tables import RowChange
from forgetdb.frozen.format1 import plan_basis
from forgetdb.identity.known import Known
from forgetdb.identity.requests import Request
from forgetdb.identity.sources import Found
from forgetdb.planning.items import Excerpt, Item, Shown, by_reviewer, decisions_on, most_likely_first, ruling_of, shown
from forgetdb.planning.own_rules import Preview
from forgetdb.planning.rulings import Decision, Rulings, grouped
from forgetdb.planning.tracing import Traced
from forgetdb.support.errors import StalePlan
from forgetdb.text.inputs import checked_choice


@dataclass(slots=True)
class Plan:
    """What a forget would do. Move items between the lists, or call `decide`, and pass it to `forget`."""

    request: Request
    delete: list[Item] = field(default_factory=list)
    review: list[Item] = field(default_factory=list)
    kept: list[Item] = field(default_factory=list)
    unlabel: list[Item] = field(default_factory=list)
    """Rows that stay, less a source label."""
    aliases: list[Alias] = field(default_factory=list)
    """Declarations that go. One that is taken off this list stays."""
    names: list[str] = field(default_factory=list)
    """The target's names, with those of twins that it is certain of."""
    suggestions: list[str] = field(default_factory=list)
    """Close stored names, if the target has no fact of its own."""
    shared_words: list[str] = field(default_factory=list)
    """Parts of the name that so many others bear that, alone in a sentence, they were not taken for it."""
    namespace: str = ""
    basis: str = ""
    """A digest of the plan as it was made, by which a stale plan is told from an edited one."""
    excerpts: list[Excerpt] = field(default_factory=list)
    """What the other collections hold, each with its decision."""
    registrations: list[Registration] = field(default_factory=list)
    """The ids, names and identifiers that leave the registry."""
    needs_confirming: bool = False
    """The target has no fact of its own, and one of `suggestions` is so like it that the name may be mistyped."""
    effects: list[Effect] = field(default_factory=list)
    """What foreign keys, triggers and rules will do in the application's tables."""
    scope: Coverage = field(default_factory=Coverage)
    held: list[Item] = field(default_factory=list)
    """Rows that leave all retrieval, and that a hold keeps."""
    warnings: list[str] = field(default_factory=list)
    rows: list[RowChange] = field(default_factory=list)
    """What becomes of each row in a data map's tables. To decide on one, give its `id` to `decide`."""
    meant_id: str = field(default="", kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """A registered id that differs from the request's in its capitals alone."""
    preview: Preview = field(default_factory=Preview, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    traced: Traced = field(default_factory=Traced, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    known: Known = field(default_factory=Known, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    considered: Found = field(default_factory=dict, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """Every record that was put to the rule."""
    spellings_contested: bool = field(default=False, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    lists_aliases: bool = field(default=True, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """A plan file of format 1 has no place for them."""

    @property
    def derivations(self) -> list[Derivation]:
        """Chains of rows that imply the fact. The `deep` closure breaks them, and the others leave them."""
        return self.traced.derivations

    @property
    def known_as(self) -> list[str]:
        """The target's names and identifiers, also those that others share, to check that it is the right one."""
        return list(dict.fromkeys((*self.known.names, *self.known.doubtful, *self.known.identifiers, *self.names)))

    def _decided(self) -> list[tuple[Decision, Shown]]:
        lists: list[tuple[Decision, list[Item]]] = [
            ("delete", self.delete),
            ("delete", self.unlabel),
            ("delete", self.held),
            ("review", self.review),
            ("keep", self.kept),
        ]
        rows: list[tuple[Decision, Shown]] = [(decision, item) for decision, items in lists for item in items]
        return rows + [(excerpt.decision, excerpt) for excerpt in self.excerpts]

    def decisions(self) -> dict[Ref, Decision]:
        """Gives the decision on each id. An item left in two lists gets the one that loses least."""
        return {item.id: decision for decision, item in self._decided()}

    def items(self) -> list[Item]:
        return [*self.delete, *self.unlabel, *self.held, *self.review, *self.kept]

    def rulings(self) -> Rulings:
        by_id = {item.id: (item, ruling_of(item, decision)) for decision, item in self._decided()}
        return dict(by_id.values())

    def fill(self, rulings: Rulings, cosines: Mapping[Any, float]) -> None:
        for record in sorted(rulings, key=lambda record: record.order):
            ruling = grouped(rulings[record])
            self.place(shown(record, ruling, cosine=cosines.get(record.id)), ruling.decision)
        self.excerpts = most_likely_first(self.excerpts)

    def decide(self, item_id: Ref, decision: Decision) -> None:
        """Delete or keep a row, an excerpt or a group of this plan, or leave it for review."""
        checked_choice(decision, "the decision", get_args(Decision))
        self.follow(dict.fromkeys(self._chosen([item_id], ()), decision))

    def confirm(self, basis: str, *, delete: Collection[Ref] = (), keep: Collection[Ref] = ()) -> None:
        """Take over the decisions on a plan that was shown earlier, and of which only the `basis` was kept."""
        if basis != self.basis:
            raise StalePlan("the store has changed since that plan was made; make a new one")
        self.follow(self._chosen(delete, keep))

    def _chosen(self, delete: Collection[Ref], keep: Collection[Ref]) -> dict[Ref, Decision]:
        return decisions_on((*self.items(), *self.excerpts), delete, keep, "the plan has no {}")

    def follow(self, decisions: Mapping[Ref, Decision]) -> None:
        """Move items as decided, and record that a reviewer moved them."""
        before = self.rulings().items()
        self.refill({item: by_reviewer(ruling, decisions.get(item.id, ruling.decision)) for item, ruling in before})

    def refill(self, rulings: Rulings) -> None:
        self.delete, self.review, self.kept, self.unlabel, self.held, self.excerpts = [], [], [], [], [], []
        for item, ruling in rulings.items():
            self.place(shown(item, ruling, cosine=getattr(item, "cosine", None)), ruling.decision)
        self.excerpts = most_likely_first(self.excerpts)

    def place(self, item: Shown, decision: Decision) -> None:
        if isinstance(item, Excerpt):
            self.excerpts.append(replace(item, decision=decision))
        else:
            ruling = ruling_of(item, decision)
            deleted = self.held if ruling.holds else self.delete if ruling.removes else self.unlabel
            {"delete": deleted, "review": self.review, "keep": self.kept}[decision].append(item)

    def digest(self) -> str:
        touched = [
            (decision, item.id, item.content, item.labels, *filter(None, [item.version]))
            for decision, item in self._decided()
            if decision != "keep"
        ]
        request = self.request
        asked = (request.entity, request.relation, request.object, request.source)
        return plan_basis((self.namespace, *asked, touched, self.aliases, *self.registrations))

    @property
    def is_empty(self) -> bool:
        return (
            not self.aliases
            and not self.registrations
            and all(r.decision == "keep" and not r.holds for r in self.rulings().values())
        )
