"""What rows say of the records that a scan has found. It asks the same rules as a plan does."""

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, only_texts
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import group_id, table_of
from forgetdb.ledger.history import Erasure
from forgetdb.ledger.returns import Returns
from forgetdb.planning.document_rule import document_group
from forgetdb.planning.entity_rule import judge_owners
from forgetdb.planning.rulings import Ruling
from forgetdb.tables.attached.attached_tables import AttachedTables
from forgetdb.tables.mapped.mapped_rows import MappedRows
from forgetdb.tables.rules.cuts import is_idle_key, within_rows
from forgetdb.tables.rules.ownership import by_whole_rows
from forgetdb.tables.rules.profiles import is_own_name
from forgetdb.tables.rules.returned_rows import ReturnedRows


def rejudge(attached: AttachedTables, mapped: MappedRows, returns: Returns) -> None:
    for erasure, rulings in returns.by_erasure(lambda record: record.is_in_place).items():
        for record, ruling in within_rows(attached, rulings, of_entity=erasure.receipt.kind == "entity").items():
            returns.add(record, {erasure: ruling._replace(group=document_group(returns.history.hasher, record))})
    for erasure, rulings in returns.by_erasure(lambda record: record.is_in_place).items():
        for record, ruling in rulings.items():
            if is_idle_key(record, ruling):
                returns.drop(record, erasure)
            elif _may_be_a_namesake(record, ruling, erasure, returns.history.hasher):
                returns.replace(record, erasure, Ruling("review", Reason.AMBIGUOUS_NAME))
    if mapped.layout and returns.history.erasures:
        _by_the_map(mapped, returns)
    _doubt_numbers_of_other_tables(returns)


def _may_be_a_namesake(record: Record, ruling: Ruling, erasure: Erasure, digest: Digest) -> bool:
    """Whether a row in a table of people bears a forgotten name under another id."""
    is_by_name = ruling.removes and ruling.reason in (Reason.MENTIONS, Reason.RESPELLED)
    is_owned = judge_owners(record, erasure.marks.owners, digest)
    return is_by_name and not is_owned and any(map(is_own_name, only_texts([record])))


def _by_the_map(mapped: MappedRows, returns: Returns) -> None:
    """Adds whole rows, and judges the text in mapped tables by whose rows it stands in."""
    rows, by_erasure = ReturnedRows(mapped, returns.history, returns.suppression), returns.by_erasure(mapped.table_of)
    for erasure, rulings in by_erasure.items():
        for record in rulings:
            returns.drop(record, erasure)
    for record, against in rows.objections(returns.since).items():
        for erasure, ruling in against.items():
            by_erasure[erasure][record] = ruling
    for erasure, rulings in by_erasure.items():
        for record, ruling in by_whole_rows(mapped, rulings, returns.history.hasher).items():
            if ruling.decision != "keep" and not rows.is_decided_elsewhere(record, erasure):
                returns.put(record, erasure, ruling)


def _doubt_numbers_of_other_tables(returns: Returns) -> None:
    """Doubts the rows of an employee 7 who has come since customer 7 was forgotten."""
    history, returned = returns.history, returns.returned
    strange = [
        record
        for record in only_texts(returned)
        if record.part and (record.owner or "").isdecimal()
        if all(judge_owners(record, erasure.marks.owners, history.hasher) for erasure in returned[record])
        if all(table_of(record.id) not in history.book.tables.get(e.receipt.id, ()) for e in returned[record])
    ]
    people = {record.owner for record in strange if record.part and record.part.in_profile}
    for record in (record for record in strange if record.owner in people):
        doubt = Ruling("review", Reason.AMBIGUOUS_NAME, group=group_id(history.hasher, "record", str(record.owner)))
        for erasure in [erasure for erasure, ruling in returned[record].items() if ruling.removes]:
            returns.replace(record, erasure, doubt)
