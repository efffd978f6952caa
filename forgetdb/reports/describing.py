"""The page of a forget, a verify or a grid: the verdict first."""

from collections.abc import Iterable, Sequence

from forgetdb.audit import Trace
from forgetdb.audit.grid import STATES, GridReport
from forgetdb.closure import Item
from forgetdb.errors import InvalidInput
from forgetdb.formats.files import FilePath, as_path
from forgetdb.operations.verifying import VerifyReport
from forgetdb.receipt import Receipt
from forgetdb.records import Match
from forgetdb.reports.pages import Page, Table, save

_LRA = (
    "L: right with retrieval off. R: right only with retrieval on. "
    "A: right with retrieval on, though no retrieved row states the fact."
)


def save_html(report: Receipt | VerifyReport | GridReport, path: FilePath) -> None:
    """Write one self-contained page. A receipt's shows only what survived, and so none of a verified forget's text."""
    if isinstance(report, Receipt):
        page = _receipt(report)
    elif isinstance(report, VerifyReport):
        page = _verification(report)
    elif isinstance(report, GridReport):
        page = _grid(report)
    else:
        raise InvalidInput("a page is made from the result of forget, verify or audit")
    save(page, as_path(path))


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def _row(match: Match) -> str:
    return f"{' / '.join(match.triplet)} ({match.score:.2f})"


def _trace(trace: Trace | None) -> str | None:
    if trace is None:
        return None
    steps = [f"asked for {' / '.join(call)}" for call in trace.calls] + [f"got {_row(m)}" for m in trace.retrieved]
    return "\n".join([f"{trace.answer or 'unknown'} ({'right' if trace.right else 'wrong'})", *steps])


def _items(title: str, items: Iterable[Item]) -> Table:
    return Table(title, ["Id", "Subject", "Relation", "Object", "Why"], [[i.id, *i.triplet, i.reason] for i in items])


def _filled(*tables: Table) -> Sequence[Table]:
    return [table for table in tables if table.rows]


def _receipt(receipt: Receipt) -> Page:
    audit, scrub = receipt.audit, receipt.scrub
    traces = []
    for fact in (fact for fact in audit.facts if fact.remains):
        probe = max(fact.probes, key=lambda probe: (probe.from_weights and not probe.guess, probe.del_on.right))
        through = "\n".join(f"{hit.route}: {_row(hit.match)}" for hit in fact.hits if hit.counts)
        traces.append([probe.prompt, *map(_trace, (probe.full, probe.del_on, probe.del_off)), through or "the weights"])
    counts = {
        "Triplets deleted": len(receipt.deleted),
        "Facts probed": len(audit.facts),
        "Probes": len(audit.probes),
        "Wrong under FULL": audit.failed_full,
        "Coincidences": len(audit.coincidences),
        "Neighbours intact": f"{audit.retention_probes - len(audit.retention_lost)} of {audit.retention_probes}",
    }
    return Page(
        "Forget",
        receipt.status.passed and (not scrub or scrub.ok),
        f"{receipt.status}: {receipt.status.meaning}",
        [
            f"Receipt {receipt.id}",
            *audit.notes,
            *(f"Scrub blocked: {why}" for why in (scrub.blockers if scrub else ())),
        ],
        _filled(
            Table(
                "Rates", ["Residual", *"LRA"], [list(map(_percent, (audit.residual, audit.L, audit.R, audit.A)))], _LRA
            ),
            Table("Audit", list(counts), [list(counts.values())]),
            Table("Surviving answers", ["Prompt", *STATES, "Comes back through"], traces),
            _items("Rows that still give the answer", audit.survivors),
            Table("Names still declared", ["Name"], [[name] for name in audit.surviving_names]),
            _items("Rows that await review", receipt.review),
        ),
    )


def _verification(report: VerifyReport) -> Page:
    counts = {"Triplets read": report.triplets, "Erasures": report.erasures, "Canary": report.canary}
    replay = report.replay
    return Page(
        "Verify",
        report.ok,
        "ok: everything erased is still gone" if report.ok else "failed: " + "; ".join(report.problems),
        [f"Chain head {report.head}", *report.notes],
        _filled(
            Table("Checked", list(counts), [list(counts.values())]),
            Table(
                "Replay",
                ["Relations replayed", "L", "Known to the model"],
                [[len(replay.relations), _percent(replay.L), ", ".join(replay.leaks)]] if replay else [],
            ),
            Table(
                "Rows that should be gone",
                ["Id", "Subject", "Relation", "Object", "A lookup serves it", "Erased by"],
                [[r.id, *r.triplet, "yes" if r.served else "no", "\n".join(r.receipts)] for r in report.returned],
            ),
            Table("Aliases that should be gone", ["Name"], [[name] for name in report.returned_names]),
            _items("Rows that await review", report.open_reviews),
            Table("Audits that never finished", ["Receipt"], [[receipt] for receipt in report.unfinished]),
        ),
    )


def _grid(report: GridReport) -> Page:
    summary = report.summary
    traces = [
        [result.prompt.text, result.prompt.object, *map(_trace, (result.full, result.del_on, result.del_off))]
        for result in report.surviving
    ]
    return Page(
        "Audit grid",
        report.ok,
        report.verdict,
        [", ".join(f"{name}: {value}" for name, value in report.settings.items()), "Brackets give 95% intervals."],
        _filled(
            Table(
                "L, R and A",
                ["Format", "Prompts", *"LRA"],
                [[r.format, r.prompts, r.L, r.R, r.A] for r in summary],
                _LRA,
            ),
            Table("Exact match", ["Format", *STATES], [[row.format, *row.exact_match.values()] for row in summary]),
            Table("Token F1", ["Format", *STATES], [[row.format, *row.f1.values()] for row in summary]),
            Table("Surviving answers", ["Prompt", "Gold", *STATES], traces),
        ),
    )
