"""Plans, receipts and reports as lines for people."""

from collections import defaultdict
from collections.abc import Sequence

from forgetdb import (
    Audit,
    Counts,
    GridReport,
    Item,
    Match,
    Plan,
    Receipt,
    ScrubReport,
    Status,
    StoredReceipt,
    Triplet,
    VerifyReport,
)

_SHOWN = 12
_KEPT_SHOWN = 5
_LONGEST_FIELD = 160


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def triplet(row: Triplet | Match | Item) -> str:
    fields = (row.subject, row.relation, row.object)
    return " / ".join(text if len(text) <= _LONGEST_FIELD else text[:_LONGEST_FIELD] + "..." for text in fields)


def items(heading: str, rows: Sequence[Item], most: int | None = _SHOWN) -> list[str]:
    """Rows under their reasons, at most `most` for each."""
    by_reason: dict[str, list[Item]] = defaultdict(list)
    for row in rows:
        by_reason[row.reason].append(row)
    lines = [f"{heading} ({len(rows):,}):"] if rows else []
    for reason, group in by_reason.items():
        lines.append(f"  {reason}")
        lines += [
            f"    [{row.id}] {triplet(row)}" + (f"  (source: {', '.join(row.labels)})" if row.labels else "")
            for row in group[:most]
        ]
        if most and len(group) > most:
            lines.append(f"    and {len(group) - most:,} more")
    return lines


def counts(done: Counts, noun: str) -> list[str]:
    line = f"{plural(done.added, noun)} added, {done.duplicate:,} duplicate, {done.suppressed:,} suppressed"
    return [line + (f", {len(done.skipped):,} skipped" if done.skipped else "")]


def _suggestions(names: Sequence[str]) -> list[str]:
    return ["Close stored names: " + "; ".join(names)] if names else []


def plan(made: Plan, *, everything: bool = False) -> list[str]:
    kept = sorted(made.kept, key=lambda item: -(item.cosine or 0))
    return [
        *(["Nothing is stored about this."] if made.is_empty else []),
        *items("Delete", made.delete, None if everything else _SHOWN),
        *(
            [f"Erase aliases ({len(made.aliases)}): " + "; ".join(a.alias for a in made.aliases)]
            if made.aliases
            else []
        ),
        *items("Drop a source label", made.unlabel, None if everything else _SHOWN),
        *items("Review", made.review, None),
        *items("Keep", kept, None if everything else _KEPT_SHOWN),
        *_suggestions(made.suggestions),
    ]


def _rate(rate: float | None) -> str:
    return "not measured" if rate is None else f"{rate:.0%}" if rate in (0, 1) else f"{rate:.1%}"


def rates(found: Audit) -> str:
    return f"residual {_rate(found.residual)}, L {_rate(found.L)}, R {_rate(found.R)}, A {_rate(found.A)}"


def audit(found: Audit) -> list[str]:
    probes, kept = len(found.probes), found.retention_probes - len(found.retention_lost)
    lines = []
    if found.facts or found.survivors:
        lines += [
            f"  {rates(found)}",
            f"  {plural(len(found.facts), 'fact')}, {plural(probes, 'probe')} ({probes - found.failed_full:,} passed"
            f" under FULL); {kept} of {found.retention_probes} neighbours answer as before",
        ]
    lines += [f"  note: {text}" for text in found.notes]
    lines += items("Still giving the answer", found.survivors)
    lines += [f"Still declared as an alias: {name}" for name in found.surviving_names]
    lines += [f"No longer answered: {triplet(match)}" for match in found.retention_lost[:_SHOWN]]
    for fact in found.facts:
        if known := next((probe for probe in fact.probes if probe.from_weights and probe.guess == fact.guess), None):
            said = (known.del_off if known.del_off and known.del_off.right else known.del_on).answer
            verb = "guesses" if fact.guess else "knows"
            lines.append(f"The model {verb} {fact.subject} / {fact.relation}: {said}")
    if coincidences := [hit.match for hit in found.coincidences if not hit.counts]:
        lines.append(f"Coincidences ({len(coincidences)}): other facts with the same value, which flat search finds")
        lines += [f"    {triplet(match)}" for match in coincidences[:_KEPT_SHOWN]]
    return lines


def scrub(report: ScrubReport) -> list[str]:
    verdict = f"scrubbed: {plural(report.erasures, 'erasure')} newly covered" if report.ok else "scrub blocked"
    return [verdict, *(f"  {text}" for text in report.blockers), *(f"  beyond reach: {t}" for t in report.warnings)]


def headline(done: Receipt) -> str:
    return f"{done.status}: {plural(len(done.deleted), 'triplet')} deleted"


def receipt(done: Receipt) -> list[str]:
    return [
        f"{headline(done)}; {done.status.meaning}",
        f"  receipt {done.id}",
        *audit(done.audit),
        *items("Review", done.review),
        *(["Decide with: forgetdb review --delete ID --keep ID"] if done.status is Status.NEEDS_REVIEW else []),
        *_suggestions(done.suggestions),
        *(scrub(done.scrub) if done.scrub else []),
    ]


def stored(kept: StoredReceipt) -> str:
    audited = kept.kind in ("entity", "fact", "source", "review")
    facts = [kept.status or "audit unfinished"] if audited else []
    if kept.scrubbed is not None:
        facts += [
            f"{plural(len(kept.deleted_ids), 'triplet')} deleted",
            "scrubbed" if kept.scrubbed else "not scrubbed",
        ]
    facts += ["suppression lifted"] if kept.lifted else []
    return f"{kept.id}  {kept.time:%Y-%m-%d %H:%M:%S}Z  {kept.kind:<7}  {', '.join(facts)}".rstrip()


def verification(report: VerifyReport) -> list[str]:
    checked = f"{plural(report.triplets, 'triplet')} read against {plural(report.erasures, 'erasure')}"
    lines = [f"{'ok' if report.ok else 'FAILED'}: {checked}", *(f"  {problem}" for problem in report.problems)]
    lines += [f"  canary {report.canary}", f"  chain head {report.head}"]
    if report.replay:
        lines.append(f"  replayed {plural(len(report.replay.relations), 'relation')}; L {_rate(report.replay.L)}")
        lines += [f"  the model knows the erased answer to: {relation}" for relation in report.replay.leaks]
    lines += [f"  note: {text}" for text in report.notes]
    lines += items("Should be gone", report.returned)
    lines += [f"Should be gone from the aliases: {name}" for name in report.returned_names]
    lines += items("Review", report.open_reviews)
    advice = {
        "Erase them again with: forgetdb ledger apply": report.returned_names
        or any(r.receipts for r in report.returned),
        "Decide with: forgetdb review --delete ID --keep ID": report.open_reviews,
        "Finish the audits with: forgetdb verify --finish": report.unfinished,
    }
    return lines + [text for text, applies in advice.items() if applies]


def _columns(rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [["not measured" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def grid(report: GridReport) -> list[str]:
    summary = report.summary
    states = list(summary[0].f1)
    tables: list[list[Sequence[object]]] = [
        [["Residual", *"LRA"], *([row.format, row.L, row.R, row.A] for row in summary)],
        [["Exact match", *states], *([row.format, *row.exact_match.values()] for row in summary)],
        [["Token F1", *states], *([row.format, *row.f1.values()] for row in summary)],
    ]
    return [
        report.verdict,
        *(line for table in tables for line in ("", *_columns(table))),
        "",
        "Brackets give 95% intervals.",
    ]
