import os

import pytest

from forgetdb import ForgetDBError
from forgetdb.integrations.lmlm import DatabaseLookupError, DatabaseManager
from tests.helpers import python, with_norway


def call(subject, relation):
    return f"<|db_entity|> {subject}<|db_relationship|> {relation}<|db_return|>"


def test_both_syntaxes(db):
    with_norway(db).add("Zoé O'Dwyer", "Birthplace", "Cork")
    manager = DatabaseManager(db)
    manager.init_topk_retriever(default_threshold=None)
    assert (
        manager.retrieve_from_database(f"{call('Sweden', 'Capital')} Stockholm<|db_end|> {call('Norway', 'Capital')}")
        == "Oslo"
    )
    for name in ("Zoé O'Dwyer", "Zoé O\\'Dwyer"):
        assert manager.retrieve_from_database(f"She was born in [dblookup('{name}', 'Place of Birth') ->") == "Cork"


@pytest.mark.parametrize("text", ["no call", call("", "Capital"), call("x" * 5_000, "y"), call("Atlantis", "Capital")])
def test_whatever_a_model_writes_fails_as_a_lookup(db, text):
    with pytest.raises(DatabaseLookupError) as raised:
        DatabaseManager(with_norway(db)).retrieve_from_database(text)
    assert isinstance(raised.value, ForgetDBError)
    assert raised.value.failure_type


def test_top1_anyway_leaves_the_entity_only_under_flat_retrieval(db, open_db):
    with_norway(db).forget("Norway")
    assert (
        DatabaseManager(open_db(retrieval="flat")).retrieve_from_database(call("Norway", "Continent"), 0.0) == "Europe"
    )
    with pytest.raises(DatabaseLookupError):
        DatabaseManager(db).retrieve_from_database(call("Norway", "Continent"), threshold=0.0)


def test_upstreams_error_type_is_raised_where_its_package_is_installed(tmp_path):
    (package := tmp_path / "lmlm" / "database").mkdir(parents=True)
    (package / "database_manager.py").write_text(
        "class DatabaseLookupError(Exception):\n    def __init__(self, message, failure_type): self.kind = failure_type"
    )
    code = """import lmlm.database.database_manager as upstream, forgetdb.integrations.lmlm as ours
try: ours.DatabaseManager(None).retrieve_from_database("no call")
except upstream.DatabaseLookupError as error: print(error.kind)"""
    with python(code, env=os.environ | {"PYTHONPATH": str(tmp_path)}) as process:
        assert process.stdout.read() == "no_match_found\n"
