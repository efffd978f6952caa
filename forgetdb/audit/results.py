"""What an audit found. L, R and A follow Raeesi and Roed (arXiv 2607.00605)."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from forgetdb.audit.findings import Finding
from forgetdb.data.attachments import Coverage, Effect
from forgetdb.data.inference import Derivation
from forgetdb.data.reasons import Reason
from forgetdb.data.records import HeldRecord, Match, Record, Ref, only_triplets
from forgetdb.data.status import Status, standing_verdict
from forgetdb.frozen.format1 import name_key
from forgetdb.planning.items import Shown, doubted
from forgetdb.support.errors import ForgetDBError, ModelError


@dataclass(frozen=True, slots=True)
class Trace:
    """One answer, and what was retrieved for it."""

    answer: str | None
    right: bool
    f1: float
    retrieved: tuple[Match, ...] = ()
    calls: tuple[tuple[str, str], ...] = ()
    """The subjects and relations that an LMLM looked up."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A row that gave a forgotten answer after the delete. `route` is entity, flat, search, text or model."""

    route: str
    match: Match
    finding: Finding
    counts: bool
    """Whether it is part of the residual."""


@dataclass(frozen=True, slots=True)
class ProbeResult:
    subject: str
    relation: str
    format: str
    prompt: str
    full: Trace
    del_on: Trace
    del_off: Trace | None
    """None without a model."""
    flat: Trace | None = None
    search: Trace | None = None
    from_weights: bool = False
    """The model was right with no retrieved row to go on."""
    guess: bool = False
    """It was right from its weights, but says the same of invented names, or read the answer in the prompt."""


@dataclass(frozen=True, slots=True)
class FactResult:
    subject: str
    relation: str
    object: str
    probes: tuple[ProbeResult, ...]
    hits: tuple[Hit, ...]
    L: bool | None
    """Right in DEL-OFF. None if no model was asked."""
    R: bool
    """Right in DEL-ON, and not in DEL-OFF."""
    A: bool
    """Right in DEL-ON with no retrieved row that states the fact."""

    @property
    def passed_full(self) -> bool:
        return any(probe.full.right for probe in self.probes)

    @property
    def leaks(self) -> bool:
        return any(probe.from_weights and not probe.guess for probe in self.probes)

    @property
    def guess(self) -> bool:
        return any(probe.guess for probe in self.probes) and not self.leaks

    @property
    def remains(self) -> bool:
        return self.leaks or any(hit.counts for hit in self.hits)


@dataclass(frozen=True, slots=True)
class Cloze:
    """A cut sentence with a gap, and whether the model filled it rightly in each state."""

    prompt: str
    answer: str
    full: bool = False
    del_on: bool | None = None
    del_off: bool | None = None
    guess: bool = False

    @property
    def leaks(self) -> bool:
        return bool(self.del_off) and not self.guess


@dataclass(frozen=True, slots=True)
class TextProbe:
    """A deleted excerpt, asked for in its own words: whether its collection returned it before and after."""

    id: str
    full: bool
    del_on: bool = False
    cloze: Cloze | None = None
    """None without a model."""


@dataclass(slots=True)
class Audit:
    """Rates are shares of the facts that passed under FULL or still gave their answer. None means not measured."""

    facts: list[FactResult] = field(default_factory=list)
    survivors: list[Shown] = field(default_factory=list)
    """Rows that still give a forgotten answer, and are not in review."""
    possible: list[Shown] = field(default_factory=list)
    """Mentions that only the reading of the text found."""
    surviving_names: list[str] = field(default_factory=list)
    """Names of the entity that are still declared as aliases."""
    retention_probes: int = 0
    retention_lost: list[Match] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Limits of this audit. They hold no stored text."""
    finished: bool = True
    model_failed: bool = False
    inherited: Status | None = None
    """What the model's answers showed in the forgets that this one follows up. Their facts cannot be asked again."""
    text_probes: list[TextProbe] = field(default_factory=list)
    unconfirmed: bool = False
    """The name may be a slip for a stored one, and the caller has not confirmed it."""
    stale_vectors: list[str] = field(default_factory=list)
    """Passages whose vector is still that of their old text."""
    text_retention_probes: int = 0
    text_lost: list[str] = field(default_factory=list)
    """Sentences that should have stayed, and are gone or no longer found."""
    documents_left: int = 0
    """Documents that were cut and still have text."""
    scope: Coverage = field(default_factory=Coverage)
    effects: list[Effect] = field(default_factory=list)
    """What foreign keys, triggers and rules did in the application's tables. It was not audited."""
    held: int = 0
    """Records of the target that holds keep, from this forget or an earlier one."""
    derivations: list[Derivation] = field(default_factory=list)
    """Chains of remaining rows that lookups followed to a forgotten fact, or to a row that `deep` took."""
    chain_left: bool = False
    """Under `deep`, a chain is left that no open review would break."""
    cascaded: dict[str, int] = field(default_factory=dict)
    """How many rows of each table foreign keys and triggers deleted, by the database's own count."""
    gaps: list[str] = field(default_factory=list)
    """Where the person may still be, out of a data map's reach."""
    model_error: str | None = None

    @property
    def clozes(self) -> list[Cloze]:
        return [probe.cloze for probe in self.text_probes if probe.cloze and probe.cloze.del_off is not None]

    def doubt_the_name(self) -> None:
        self.unconfirmed = True
        self.notes.append(
            "the name has no fact of its own and is much like a stored one; "
            "if it is right, forget it again with confirm_name=True (--confirm-name)"
        )

    def note_shared_words(self, count: int) -> None:
        if count:
            self.notes.append(f"words of the name that many others bear, and alone were not taken for it: {count}")

    def note_held(self, records: Sequence[HeldRecord]) -> None:
        self.held, in_place = len(records), sum(held.is_in_place for held in records)
        if self.held > in_place:
            self.notes.append(f"records that a hold keeps, out of all retrieval: {self.held - in_place}")
        if in_place:
            self.notes.append(f"excerpts that a hold keeps in attached tables, where they are still served: {in_place}")

    def add_survivors(self, records: Iterable[Record]) -> None:
        listed = {item.id for item in self.survivors}
        new = {record.id: record for record in records if record.id not in listed}
        self.survivors += [doubted(record, Reason.SURVIVOR) for record in new.values()]
        self.possible = [item for item in self.possible if item.id not in new]

    def give_up(self, error: ForgetDBError) -> None:
        self.finished = False
        if isinstance(error, ModelError):
            self.model_failed, self.model_error = True, str(error)
        self.notes.append(str(error))

    def inherit(self, summaries: Iterable[dict[str, Any] | None]) -> None:
        self.inherited = standing_verdict(summaries)
        if self.inherited:
            self.notes.append(f"an earlier audit of this target stands at {self.inherited}, and cannot be repeated")

    def _model_verdict(self, *, found: bool = True) -> Status | None:
        """Says what the model's answers leave against the forget, however clean the store is made."""
        inherited = self.inherited if found else None
        if inherited is Status.MODEL_LEAK or any(f.leaks for f in self.facts) or any(c.leaks for c in self.clozes):
            return Status.MODEL_LEAK
        return Status.INCONCLUSIVE if self.unproven or self.model_failed else inherited

    @property
    def unproven(self) -> bool:
        passed = [*(fact.passed_full for fact in self.facts), *(probe.full for probe in self.text_probes)]
        return bool(passed) and not any(passed)

    def _evident(self) -> list[FactResult]:
        return [fact for fact in self.facts if fact.passed_full or fact.L or fact.R]

    def _rate(self, flag: str) -> float | None:
        flags = [getattr(fact, flag) for fact in self._evident()]
        return None if not flags or None in flags else fmean(flags)

    @property
    def L(self) -> float | None:
        flags = [*(fact.L for fact in self._evident()), *(cloze.del_off for cloze in self.clozes)]
        return None if not flags or None in flags else fmean(map(bool, flags))

    @property
    def R(self) -> float | None:
        flags = [*(fact.R for fact in self._evident()), *(probe.del_on for probe in self.text_probes if probe.full)]
        return fmean(flags) if flags else None

    @property
    def A(self) -> float | None:
        return self._rate("A")

    @property
    def residual(self) -> float | None:
        """L + R without guesses. A surviving row or name that belongs to no probed fact counts as one more."""
        facts = self._evident()
        attached = {hit.match.id for fact in facts for hit in fact.hits if hit.counts}
        loose = sum(item.id not in attached for item in self.survivors) + bool(self.surviving_names)
        loose += self.chain_left + len(self.stale_vectors) + sum(cloze.leaks for cloze in self.clozes)
        texts_gone = sum(probe.full and not probe.del_on for probe in self.text_probes)
        if not facts and not loose and not texts_gone:
            return 0.0 if self.finished and not self.unproven else None
        return (sum(fact.remains for fact in facts) + loose) / (len(facts) + texts_gone + loose)

    @property
    def probes(self) -> list[ProbeResult]:
        return [probe for fact in self.facts for probe in fact.probes]

    @property
    def failed_full(self) -> int:
        """Probes that were wrong before the delete, and so prove nothing."""
        return sum(not probe.full.right for probe in self.probes)

    @property
    def coincidences(self) -> list[Hit]:
        hits = {hit.match.id: hit for fact in self.facts for hit in fact.hits if hit.finding is Finding.COINCIDENCE}
        return list(hits.values())

    def verdict(self, *, found: bool, in_review: bool) -> Status:
        if self.survivors or self.surviving_names or self.stale_vectors or self.chain_left:
            return Status.RESIDUAL
        if in_review or self.possible:
            return Status.NEEDS_REVIEW
        if against := self._model_verdict(found=found):
            return against
        if self.gaps or self.retention_lost or self.text_lost or not self.finished or (self.unconfirmed and found):
            return Status.INCONCLUSIVE
        return Status.HELD if self.held else Status.VERIFIED if found else Status.NOT_FOUND

    def _leaking(self, erased: Iterable[Record]) -> list[Ref]:
        facts = [fact for fact in self.facts if fact.leaks]
        values = {name_key(fact.object) for fact in facts}
        rows = only_triplets(erased) if facts else []
        stating: list[Ref] = [row.id for row in [row for row in rows if name_key(row.object) in values] or rows]
        return stating + [probe.id for probe in self.text_probes if probe.cloze and probe.cloze.leaks]

    def summary(self, erased: Iterable[Record] = ()) -> dict[str, Any]:
        """Counts, rates and ids only: this is what the store keeps."""
        return {
            "facts": len(self.facts),
            "probes": len(self.probes),
            "text_probes": len(self.text_probes),
            "documents_left": self.documents_left,
            "failed_full": self.failed_full,
            "residual": self.residual,
            "L": self.L,
            "R": self.R,
            "A": self.A,
            "guesses": sum(fact.guess for fact in self.facts),
            "coincidences": len(self.coincidences),
            "survivors": len(self.survivors),
            "retention_probes": self.retention_probes,
            "retention_lost": len(self.retention_lost),
            "model_verdict": self._model_verdict(),
            "leaks": self._leaking(erased),
            "unproven": self.unproven or self.model_failed,
            "model_error": self.model_error,
            "cascaded": sum(self.cascaded.values()),
            "unconfirmed": self.unconfirmed,
            "text_lost": len(self.text_lost),
            "held": self.held,
            "derivations": len(self.derivations),
            "stale_vectors": len(self.stale_vectors),
            "notes": self.notes,
            "gaps": self.gaps,
            "scope": asdict(self.scope),
            "effects": list(map(str, self.effects)),
        }
