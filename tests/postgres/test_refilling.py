"""A table that was emptied keeps its pages, so the planner expects one row in it all through the next load."""

import pytest

from forgetdb.operations.contents.add import Writer

SIZE = 4_500
READ = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"
FILES = {
    "triplets": ("subject,relation,object", "Depot {0},Stock,crate {0}", {}),
    "registrations": ("id,name,stock", "D-{0},Depot {0},crate {0}", {"key": "id"}),
    "passages": ("source,text", "note-{0},Crate {0} is in.", {}),
}


@pytest.mark.parametrize("table", FILES)
def test_a_load_into_an_emptied_table_reads_in_step_with_its_rows(own_db, connect, tmp_path, monkeypatch, table):
    header, line, options = FILES[table]
    (file := tmp_path / "rows.csv").write_text("\n".join([header, *map(line.format, range(SIZE))]))
    own_db.in_namespace("earlier").load(file, embed=False, **options)
    (sql := connect(own_db)).execute(f"DELETE FROM forgetdb.{table}")
    sql.execute(f"VACUUM (ANALYZE, TRUNCATE false) forgetdb.{table}")

    read, finish = [], Writer.finish

    def counting(writer):
        read.append(writer._contents.transaction.catalog.ask(READ)[0][0])
        return finish(writer)

    monkeypatch.setattr(Writer, "finish", counting)
    own_db.load(file, embed=False, **options)
    assert read[0] < 20 * SIZE
