"""Short results as lines for people. `forgetdb.as_text` gives the long ones."""

from forgetdb import ApplyReport, Attachment, Counts, Discovered, ErasureRequest, Hold, Receipt, StoredReceipt, as_text
from forgetdb.support.english import first_few, plural

_MOST_PLACES = 20


def counts(done: Counts, noun: str) -> list[str]:
    added = [plural(done.added - done.passages, noun)] * (done.added > done.passages or not done.passages)
    added += [plural(done.passages, "passage")] * bool(done.passages)
    line = f"{' and '.join(added)} added, {done.duplicate:,} duplicate, {done.suppressed:,} suppressed"
    entities = "entity" if done.registered == 1 else "entities"
    others = {"skipped": len(done.skipped), "replaced": done.replaced, f"{entities} registered": done.registered}
    lines = [line + "".join(f", {count:,} {what}" for what, count in others.items() if count)]
    if done.suppressed_rows and done.added + done.duplicate + done.suppressed > 1:
        places = ", ".join(map(str, done.suppressed_rows[:_MOST_PLACES]))
        more = ", ... (--json lists all)" * (len(done.suppressed_rows) > _MOST_PLACES)
        lines.append(f"Suppressed rows, counted from 1: {places}{more}")
    if done.review:
        lines.append(f"{plural(done.review, 'stored row')} may restore something forgotten; see: forgetdb review")
    return lines


def headline(done: Receipt) -> str:
    return as_text(done)[0].partition(";")[0]


def _rows_or_sentences(count: int) -> str:
    """The ledger counts an application's rows and the sentences of texts together."""
    return "1 row or sentence" if count == 1 else f"{count:,} rows or sentences"


def _erased(triplets: int, excerpts: int) -> str:
    counts = {f"{plural(triplets, 'triplet')} deleted": triplets, f"{_rows_or_sentences(excerpts)} erased": excerpts}
    return ", ".join(what for what, count in counts.items() if count) or "nothing erased"


def stored(kept: StoredReceipt) -> str:
    audited = kept.kind in ("entity", "fact", "source", "review", "purge")
    facts = [kept.status or "audit unfinished"] if audited else []
    if kept.scrubbed is not None:
        facts.append(_erased(len(kept.deleted_ids), len(kept.deleted_excerpts)))
        facts.append("scrubbed" if kept.scrubbed else "not scrubbed")
    facts += [f"{kept.held:,} held"] * bool(kept.held)
    facts += ["withdrawn"] if kept.withdrawn else ["suppression lifted"] if kept.lifted else []
    facts += [f"reference {kept.reference}"] * bool(kept.reference) + [f"by {kept.by}"] * bool(kept.by)
    return f"{kept.id}  {kept.time:%Y-%m-%d %H:%M:%S}Z  {kept.kind:<7}  {', '.join(facts)}".rstrip()


def request(found: ErasureRequest) -> list[str]:
    facts = {
        _erased(found.triplets, found.excerpts): True,
        f"{len(found.open_reviews):,} to review": found.open_reviews,
        f"{found.held:,} held": found.held,
        f"{found.still_served:,} of them still served": found.still_served,
        f"{found.due:,} due": found.due,
        f"{len(found.found_again):,} found again": found.found_again,
        "found again by a sweep": found.sweep and found.sweep.unexplained,
        f"failed: {found.failure}": found.failure,
        f"the model failed: {found.model_error}": found.model_error,
        "audit unfinished": found.unfinished,
        "scrubbed" if found.scrubbed else "not scrubbed": not found.failure,
    }
    opened = f"opened {found.opened:%Y-%m-%d %H:%M}Z" + f" by {found.by}" * bool(found.by)
    return [f"{found.id}: {found.status}", "  " + ", ".join([opened, *(f for f, applies in facts.items() if applies)])]


def hold(placed: Hold) -> str:
    end = f"until {placed.until:%Y-%m-%d}" if placed.until else "until released"
    end = f"released {placed.released:%Y-%m-%d}" if placed.released else end
    kept = f"ended, {plural(placed.due, 'record')} due" if placed.due else plural(placed.records, "record")
    whose = f" (of {first_few(list(placed.requests))})" * bool(placed.requests)
    return f"{placed.id}  on one {' of one '.join(placed.on)}, {end}, {kept}: {placed.reason}{whose}"


def applied(done: ApplyReport) -> list[str]:
    counts = {
        plural(done.deleted - done.excerpts, "triplet"): done.deleted - done.excerpts,
        _rows_or_sentences(done.excerpts): done.excerpts,
        plural(done.aliases, "alias"): done.aliases,
        plural(done.registrations, "registration"): done.registrations,
        plural(done.unlabelled, "source label"): done.unlabelled,
    }
    erased = ", ".join(what for what, count in counts.items() if count) or "nothing"
    lines = [f"{done.adopted:,} ledger entries taken in; erased again: {erased}"]
    lines += [f"{plural(done.held, 'record')} left under a hold"] * bool(done.held)
    lines += [f"{plural(done.released, 'record')} erased, whose hold had ended"] * bool(done.released)
    return lines + [f"{plural(done.review, 'row')} put to review; see: forgetdb review"] * bool(done.review)


def mapping(attachment: Attachment) -> list[str]:
    conditions = ", ".join(f"{field} = {value}" for field, value in attachment.where.items())
    parts = {
        "key": ", ".join(attachment.key),
        "text": ", ".join(attachment.text),
        "metadata": ", ".join(attachment.metadata),
        "owner": attachment.owner,
        "source": attachment.source,
        "thread": attachment.thread,
        "order": attachment.order,
        "vector": attachment.vector,
        "embedder": " at ".join(filter(None, (attachment.embedder, attachment.endpoint))),
        "where": conditions,
    }
    return [f"  {name:<9}{value}" for name, value in parts.items() if value]


def discovered(found: Discovered) -> list[str]:
    facts = [
        found.layout * (found.layout != "table"),
        "" if found.rows is None else f"about {plural(found.rows, 'row')}",
        "attached" if found.attached else "not attached",
        "indexed" * found.indexed,
    ]
    problem = [f"  problem  {found.problem}"] * bool(found.problem)
    return [f"{found.table} ({', '.join(filter(None, facts))})", *mapping(found.mapping), *problem]
