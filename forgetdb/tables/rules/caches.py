"""A cached prompt or answer goes if it repeats an erased sentence, although it may name nobody."""

from forgetdb.data.reasons import SWEPT_ALONG, Reason
from forgetdb.data.records import only_texts
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.tables.attached.attached_tables import AttachedTables
from forgetdb.tables.mapped.mapped_rows import MappedRows
from forgetdb.tables.threads.threads import Threads
from forgetdb.text.spellings import run_words

_FEWEST_WORDS = 3


def with_cached_copies(attached: AttachedTables, mapped: MappedRows, threads: Threads, rulings: Rulings) -> Rulings:
    caches = [reader for reader in attached.opened() if reader.fields.library.is_cache]
    if not caches:
        return rulings
    going = [r for r in only_texts(rulings) if rulings[r].removes and rulings[r].reason not in SWEPT_ALONG]
    rows = mapped.rows_of(record for record in going if record.is_row)
    going += [*threads.said_in(rows), *(record for row in mapped.text_of(rows) for record in row)]
    sentences = {record.text for record in going if not (record.is_details or record.is_row)}
    runs = {text: " ".join(words) for text in sentences if len(words := run_words(text)) >= _FEWEST_WORDS}
    found: Rulings = {}
    for cache in caches if runs else ():
        for row in map(cache.kept, cache.fields.rows.with_words(sorted(runs))):
            said = " ".join(word for cell in row.cells for word in run_words(cell.value))
            is_ruled = any(record in rulings and rulings[record].may_remove for record in row.records)
            if not is_ruled and any(run in said for run in runs.values()):
                found[row.records[0]] = Ruling("delete", Reason.CACHED)
    return rulings | found
