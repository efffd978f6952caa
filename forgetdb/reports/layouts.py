"""What is shown of a plan, a forget, a verify or a grid. The terminal and the HTML page both draw on this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from forgetdb.audit.grid import GridReport
from forgetdb.audit.receipt import Receipt
from forgetdb.audit.results import Audit, Trace
from forgetdb.data.attachments import Coverage
from forgetdb.data.inference import Derivation
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Match, ScrubReport
from forgetdb.data.status import Status
from forgetdb.data.sweeps import EXPLANATIONS, Sweep, SweepFinding
from forgetdb.formats.files import FilePath, as_path
from forgetdb.operations.checks.verify import ReturnedRow, VerifyReport
from forgetdb.planning.items import Excerpt, Shown
from forgetdb.planning.plans import Plan
from forgetdb.planning.rulings import Decision
from forgetdb.reports.pages import Audience, Entry, Listing, Page, Table, save
from forgetdb.reports.row_changes import described
from forgetdb.reports.text_form import lines_of
from forgetdb.support.english import first_few, plural
from forgetdb.support.errors import InvalidInput

BEFORE, AFTER, ALONE = STATE_NAMES = ("before (FULL)", "after (DEL-ON)", "from the model alone (DEL-OFF)")
LEAKED, RETRIEVED, INDIRECT = ROUTE_NAMES = (
    "known to the model alone (L)",
    "given back by retrieval (R)",
    "given back through another fact (A)",
)
_REVIEW = "Decide with: forgetdb review --delete ID --keep ID, where ID is a row's or a group's"
_MOST_LISTED, _MOST_KEPT_LISTED = 12, 5
_LISTED_BY_TABLE = (Reason.OWNED, Reason.NOTHING_TO_ERASE)

Result = Plan | Receipt | VerifyReport | GridReport | ScrubReport | Sequence[Shown]


def save_html(report: Receipt | VerifyReport | GridReport, path: FilePath) -> None:
    """Write one self-contained page. A receipt's shows only what survived, and so none of a verified forget's text."""
    if not isinstance(report, Receipt | VerifyReport | GridReport):
        raise InvalidInput("a page is made from the result of forget, verify or audit")
    page = page_of(report)
    sections = [section for section in page.sections if section.audience != "terminal"]
    save(replace(page, sections=sections), as_path(path))


def as_text(result: Result, *, everything: bool = False) -> list[str]:
    """The lines that the command line prints for a result. Long lists are cut short unless `everything` is set."""
    return lines_of(page_of(result), everything=everything)


def page_of(result: Result) -> Page:
    if isinstance(result, Plan):
        return _plan(result)
    if isinstance(result, Receipt):
        return _receipt(result)
    if isinstance(result, VerifyReport):
        return _verification(result)
    if isinstance(result, GridReport):
        return _grid(result)
    if isinstance(result, ScrubReport):
        verdict, *remarks = _scrub(result)
        return Page("Scrub", result.ok, verdict, remarks)
    return Page(
        "Review", not result, "" if result else "Nothing awaits review.", (), _filled(_listing("Review", result))
    )


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}" if share in (0, 1) else f"{share:.1%}"


def _row(match: Match) -> str:
    return f"{' / '.join(match.triplet)} ({match.score:.2f})"


def _trace(trace: Trace | None) -> str | None:
    if trace is None:
        return None
    steps = [f"asked for {' / '.join(call)}" for call in trace.calls] + [f"got {_row(m)}" for m in trace.retrieved]
    return "\n".join([f"{trace.answer or 'unknown'} ({'right' if trace.right else 'wrong'})", *steps])


def _listing(title: str, items: Sequence[Shown], most: int | None = None, audience: Audience = "both") -> Listing:
    def entry(item: Shown) -> Entry:
        where = item.labels or (filter(None, item.sources) if isinstance(item, Excerpt) else ())
        notes = [f"source: {label}" for label in where] + ["a lookup serves it"] * getattr(item, "served", False)
        if isinstance(item, Excerpt) and item.table:
            notes.insert(0, f"{item.table}, row {item.key}" + ", deleted whole" * item.deletes_row)
        if isinstance(item, Excerpt) and item.probability:
            notes.append(f"{item.probability:.0%} likely")
        in_doubt = item.ruling is not None and item.ruling.decision == "review"
        return Entry(
            str(item.id), [text for _, text in item.fields], item.reason, item.group * in_doubt, notes, item.context
        )

    return Listing(title, list(map(entry, items)), most, audience)


def _of(excerpts: Sequence[Excerpt], decision: Decision) -> list[Excerpt]:
    """The metadata of a row that goes whole is listed only if the row has no text."""
    decided = [excerpt for excerpt in excerpts if excerpt.decision == decision and not excerpt.held]
    decided = [excerpt for excerpt in decided if not (excerpt.is_row and excerpt.reason in _LISTED_BY_TABLE)]
    with_text = {(excerpt.table, excerpt.key) for excerpt in decided if excerpt.deletes_row and not excerpt.is_details}
    return [e for e in decided if not (e.is_details and (e.table, e.key) in with_text)]


def _scope(scope: Coverage) -> list[str]:
    lists = {
        f"tables covered by the map {scope.map}" if scope.map else "attached tables covered": scope.tables,
        "not covered by the map" if scope.map else "not covered": scope.uncovered,
        "threads that have no owner, and lose only what mentions the person": scope.ownerless,
        "not covered, as they are not attached": scope.unattached,
        "not read": scope.unread,
        "hashes of uncut text that stay": scope.hashes,
    }
    return [f"{what}: {first_few(names, _MOST_LISTED)}" for what, names in lists.items() if names]


def _filled(*sections: Table | Listing) -> list[Table | Listing]:
    return [section for section in sections if section.rows]


def _names(title: str, names: Sequence[str], audience: Audience = "both") -> Table:
    return Table(title, (), [[name] for name in names], audience=audience)


def _chains(title: str, derivations: Sequence[Derivation]) -> Table:
    more = [f"and {len(derivations) - _MOST_LISTED:,} more"] * (len(derivations) > _MOST_LISTED)
    return _names(title, [each.description for each in derivations[:_MOST_LISTED]] + more)


def _plan(plan: Plan) -> Page:
    kept = sorted(plan.kept, key=lambda item: -(item.cosine or 0))
    return Page(
        "Plan",
        True,
        "Nothing is stored about this." * plan.is_empty,
        [*(f"warning: {warning}" for warning in plan.warnings), *_scope(plan.scope)],
        _filled(
            _names("Rows", described(plan.rows)),
            _listing("Delete", [*plan.delete, *_of(plan.excerpts, "delete")], _MOST_LISTED),
            _listing(
                "Hold, and do not erase",
                [*plan.held, *(e for e in plan.excerpts if e.held and not e.is_row)],
                _MOST_LISTED,
            ),
            _chains("The fact can be inferred from", plan.derivations),
            _names("The database will also do this", list(map(str, plan.effects))),
            _names("Erase aliases", [f"{alias.name} = {alias.alias}" for alias in plan.aliases]),
            _names("Erase from the registry", [f"{r.entity}: {r.kind} {r.text}" for r in plan.registrations]),
            _listing("Drop a source label or an owner", plan.unlabel, _MOST_LISTED),
            _listing("Review", [*plan.review, *_of(plan.excerpts, "review")]),
            _listing("Keep", [*kept, *_of(plan.excerpts, "keep")], _MOST_KEPT_LISTED),
            _names("Close stored names", plan.suggestions),
        ),
        ["Check the spelling. If it is right, forget with --confirm-name."] * plan.needs_confirming,
    )


def _scrub(report: ScrubReport) -> list[str]:
    verdict = f"scrubbed: {plural(report.erasures, 'erasure')} newly covered" if report.ok else "scrub blocked"
    return [verdict, *report.blockers, *(f"beyond reach: {warning}" for warning in report.warnings)]


def _audit(audit: Audit) -> list[Table]:
    def right(answers: Sequence[bool]) -> str | None:
        return f"{sum(answers):,} of {len(answers):,}" if answers else None

    probes, texts = audit.probes, audit.text_probes
    answered = {
        BEFORE: right([*(probe.full.right for probe in probes), *(probe.full for probe in texts)]),
        AFTER: right([*(probe.del_on.right for probe in probes), *(probe.del_on for probe in texts)]),
        ALONE: right([*(p.del_off.right for p in probes if p.del_off), *(bool(c.del_off) for c in audit.clozes)]),
    }
    rates = zip(("in any way (residual)", *ROUTE_NAMES), (audit.residual, audit.L, audit.R, audit.A), strict=True)
    return [
        Table("Questions answered right", (), list(answered.items()) if probes or texts else []),
        Table(
            "Facts that can still be had",
            (),
            [[route, _percent(rate)] for route, rate in rates] if probes or texts or audit.survivors else [],
        ),
    ]


def _model_answers(audit: Audit) -> Table:
    rows = []
    for fact in audit.facts:
        if known := next((probe for probe in fact.probes if probe.from_weights and probe.guess == fact.guess), None):
            said = (known.del_off if known.del_off and known.del_off.right else known.del_on).answer
            rows.append([f"{'guesses' if fact.guess else 'knows'} {fact.subject} / {fact.relation}: {said}"])
    return Table("The model", (), rows, audience="terminal")


def _surviving_answers(audit: Audit) -> Table:
    rows = []
    for fact in (fact for fact in audit.facts if fact.remains):
        probe = max(fact.probes, key=lambda probe: (probe.from_weights and not probe.guess, probe.del_on.right))
        through = "\n".join(f"{hit.route}: {_row(hit.match)}" for hit in fact.hits if hit.counts)
        rows.append([probe.prompt, *map(_trace, (probe.full, probe.del_on, probe.del_off)), through or "the weights"])
    return Table("Surviving answers", ["Question", *STATE_NAMES, "Comes back through"], rows, audience="page")


def _amount(triplets: int, sentences: int, rows: int = 0) -> str:
    counts = {"row": rows, "triplet": triplets, "sentence": sentences}
    return " and ".join(plural(count, what) for what, count in counts.items() if count) or plural(0, "triplet")


def _rows_changed(excerpts: Sequence[Excerpt]) -> list[str]:
    rows = {(e.table, e.key, e.deletes_row) for e in excerpts if e.table and e.decision == "delete" and not e.is_row}
    counts = Counter((table, is_deleted) for table, _, is_deleted in rows)
    return [
        f"{table}: {plural(count, 'row')} deleted" if is_deleted else f"{table}: text cut from {plural(count, 'row')}"
        for (table, is_deleted), count in sorted(counts.items())
    ]


def _receipt(receipt: Receipt) -> Page:
    audit, scrub = receipt.audit, receipt.scrub
    rows = sum(row.action in ("delete", "anonymise") for row in receipt.rows)
    cut = sum(not (excerpt.labels or excerpt.is_row) for excerpt in _of(receipt.excerpts, "delete"))
    deleted = _amount(len(receipt.deleted), cut, rows)
    neighbours = audit.retention_probes + audit.text_retention_probes
    intact = max(neighbours - len(audit.retention_lost) - len(audit.text_lost), 0)
    coincidences = [" / ".join(hit.match.triplet) for hit in audit.coincidences if not hit.counts]
    return Page(
        "Forget",
        receipt.status.passed and (not scrub or scrub.ok),
        f"{receipt.status}: {deleted} {'erased' if rows else 'deleted'}; "
        + (
            "nothing more was found"
            if receipt.earlier and receipt.status is Status.NOT_FOUND
            else receipt.status.meaning
        )
        + ", but the fact can still be inferred" * (receipt.status.passed and bool(audit.derivations)),
        [
            f"receipt {receipt.id}" + f", reference {receipt.reference}" * bool(receipt.reference),
            *(
                f"first forgotten on {first.time:%Y-%m-%d at %H:%M} UTC, as {first.status or 'unfinished'}, "
                f"with {plural(first.records, 'record')}; receipt {first.id}"
                for first in filter(None, [receipt.earlier])
            ),
            *[f"{intact} of {neighbours} neighbouring facts answer as before"] * bool(neighbours),
            *(
                f"the model {by.name} decided on doubtful records: {by.deleted:,} deleted, {by.kept:,} kept"
                for by in filter(None, [receipt.reviewed])
            ),
            *described(receipt.rows, done=True),
            *_rows_changed(receipt.excerpts),
            *(
                f"{table}: {plural(n, 'row')} deleted along, by a foreign key, a trigger or a library's own links"
                for table, n in audit.cascaded.items()
            ),
            *_scope(audit.scope),
            *(f"not audited: {effect}" for effect in audit.effects if effect.kind != "restrict"),
            *(f"not covered: {gap}" for gap in audit.gaps if gap not in audit.scope.uncovered),
            *(f"note: {note}" for note in audit.notes),
            *(_scrub(scrub) if scrub else ()),
        ],
        _filled(
            *_audit(audit),
            _surviving_answers(audit),
            _listing("Still giving the answer", audit.survivors, _MOST_LISTED),
            _chains("Can still be inferred from", audit.derivations),
            _names("Still declared as aliases", audit.surviving_names),
            _names("No longer answered", [" / ".join(match.triplet) for match in audit.retention_lost], "terminal"),
            _model_answers(audit),
            _names("Other facts with the same value, which stay", coincidences[:_MOST_KEPT_LISTED], "terminal"),
            _listing("Review", [*receipt.review, *_of(receipt.excerpts, "review")], _MOST_LISTED),
            _names("Close stored names", receipt.suggestions, "terminal"),
        ),
        [_REVIEW] * (receipt.status is Status.NEEDS_REVIEW),
    )


def _standing(report: VerifyReport) -> list[str]:
    if report.erased_at:
        return [f"erased on {report.erased_at:%Y-%m-%d at %H:%M} UTC"]
    said = {
        "stored": "stored, and never erased",
        "never seen": "never seen: nothing is stored under this name, and nothing was erased",
    }
    return [said[report.standing]] if report.standing else []


def _swept(sweep: Sweep) -> list[str]:
    read = f"swept {plural(sweep.rows, 'row')} in {plural(sweep.tables, 'table')}"
    return [read, *(f"not swept: {what}" for what in sweep.unread)]


def _findings(title: str, findings: Sequence[SweepFinding], most: int | None) -> Listing:
    def entry(found: SweepFinding) -> Entry:
        what = f"{'it has' if found.certain else 'it may have'} an erased {found.what}"
        notes = [*(f"request {request}" for request in found.requests)]
        notes += [EXPLANATIONS[found.explanation]] if found.explanation else []
        return Entry(found.id, [f"{found.table}.{found.column}, row {found.key}"], what, "", notes, ())

    return Listing(title, list(map(entry, findings)), most, "both")


def _verification(report: VerifyReport) -> Page:
    checked = f"{_amount(report.triplets, report.sentences)} read against {plural(report.erasures, 'erasure')}"
    if report.changed_since:
        checked += f", only what was written since the full check of {report.changed_since:%Y-%m-%d %H:%M} UTC"
    if report.sweep:
        checked += f", and {plural(report.sweep.rows, 'row')} swept"
    returned: list[ReturnedRow | Excerpt] = [*report.returned, *_of(report.excerpts, "delete")]
    waiting: list[Shown] = [*report.open_reviews, *_of(report.excerpts, "review")]
    replay, findings = report.replay, report.sweep.findings if report.sweep else ()
    unexplained = [finding for finding in findings if not finding.explanation]
    advice = {
        "Erase them again with: forgetdb ledger apply": report.returned_names or any(r.receipts for r in returned),
        _REVIEW: waiting or report.unreviewed,
        "Map the tables that are not mapped, and run: forgetdb ledger apply": unexplained,
        "Change by hand what that leaves, such as bytes and numbers, and sweep again": unexplained,
        "If a finding is someone else's: forgetdb verify --accept ID": unexplained,
        "Erase what is no longer held with: forgetdb release": report.overdue,
        "Finish the audits with: forgetdb verify --finish": report.unfinished,
    }
    replayed = [("relations asked again", len(replay.relations)), (LEAKED, _percent(replay.L))] if replay else []
    return Page(
        "Verify",
        report.ok,
        f"{'ok' if report.ok else 'FAILED'}: {checked}",
        [
            *_standing(report),
            *report.problems,
            *_scope(report.scope),
            *(_swept(report.sweep) if report.sweep else ()),
            f"canary {report.canary}",
            f"chain head {report.head}",
            *(f"note: {n}" for n in report.notes),
        ],
        _filled(
            Table("Replay", (), replayed),
            _names("The model knows the erased answer to", replay.leaks if replay else ()),
            _listing("Should be gone", returned, _MOST_LISTED),
            _names("Should be gone from the aliases or the registry", report.returned_names),
            _findings("Found by the sweep", unexplained, None),
            _findings(
                "Found by the sweep, and explained", [each for each in findings if each.explanation], _MOST_KEPT_LISTED
            ),
            _listing("May restore something erased", report.unreviewed, _MOST_LISTED),
            _listing("Review", waiting, _MOST_LISTED),
            _names(
                "Holds",
                [
                    f"{h.id}: {h.reason}; keeps {plural(h.records, 'record')}" + f", {h.due:,} due" * bool(h.due)
                    for h in report.holds
                ],
            ),
            _listing("Held", report.held, _MOST_LISTED, "terminal"),
            _names("Close stored names", report.suggestions),
            _names("Audits that never finished", report.unfinished),
        ),
        [text for text, applies in advice.items() if applies],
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
                "Residual", ["Format", "Prompts", *ROUTE_NAMES], [[r.format, r.prompts, r.L, r.R, r.A] for r in summary]
            ),
            Table("Exact match", ["Format", *STATE_NAMES], [[r.format, *r.exact_match.values()] for r in summary]),
            Table("Token F1", ["Format", *STATE_NAMES], [[r.format, *r.f1.values()] for r in summary]),
            Table("Surviving answers", ["Prompt", "Gold", *STATE_NAMES], traces, audience="page"),
        ),
    )
