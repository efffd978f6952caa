import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from forgetdb import ForgetDB, StoreError, StoreUnavailable
from tests.helpers import BYSTANDERS, MIRA, Cli, with_mira
from tests.servers import PASSWORD, TcpServer, database_of, free_port, pgbouncer, wait_until


def main_job(db):
    assert with_mira(db).lookup("DJ Northlight", "place of birth").object == "Tromsdalen"
    assert db.search("Where was Jon Aune born?")[0].object == "Narvik"
    assert db.forget("Mira Halvorsen").deleted == MIRA
    assert db.add_many(MIRA).suppressed == 4
    assert list(db.triplets()) == BYSTANDERS
    assert db.verify().problems == []


@pytest.mark.parametrize(
    "extension",
    [
        "CREATE EXTENSION vector",
        "CREATE SCHEMA ext; GRANT USAGE ON SCHEMA ext TO app; CREATE EXTENSION vector SCHEMA ext",
    ],
)
def test_a_role_that_is_no_superuser(tcp_server, with_key, extension):
    with ForgetDB(tcp_server.new_database(extension)) as db:
        main_job(db)


def test_through_pgbouncer_in_transaction_mode(tcp_server, url):
    def client(namespace):
        with ForgetDB(pooled, namespace=namespace) as db:
            main_job(db)

    with pgbouncer(tcp_server, database_of(url)) as pooled, ThreadPoolExecutor(4) as pool:
        list(pool.map(client, "abcd"))


def test_a_streaming_replica(tcp_server, url):
    with ForgetDB(url) as primary, TcpServer(primary=tcp_server) as standby:
        replica_url = standby.url(database_of(url), "app")
        main_job(primary)
        with ForgetDB(replica_url) as replica:
            wait_until(lambda: replica.status().head == primary.status().head)
            assert replica.lookup(*MIRA[0][:2]) is None
            assert replica.lookup("Jon Aune", "place of birth").object == "Narvik"
            report = replica.verify()
            assert (report.ok, report.canary, report.erasures) == (True, "skipped", 1)
            assert "canary was skipped" in Cli(replica_url, "default")("verify").stdout
            assert not replica.scrub().ok
            with pytest.raises(StoreError, match="read-only"):
                replica.forget("Jon Aune")


def test_connection_errors_name_the_cause_and_no_password(tcp_server, url):
    causes = {
        tcp_server.url("db", "app", free_port()): "refused",
        url.replace(PASSWORD, PASSWORD + "x"): "password is missing or wrong",
        tcp_server.url("absent", "app"): "does not exist",
        url.replace(PASSWORD, PASSWORD + "%zz"): "malformed",
        tcp_server.new_database(extension=None): "pgvector is not enabled",
    }
    for target, cause in causes.items():
        failed = Cli(target, "default")("status")
        assert (failed.exit_code, failed.stderr.count("\n")) == (2, 1)
        assert cause in failed.stderr
        assert PASSWORD not in failed.output


def test_a_client_outlasts_a_restart_of_the_server(with_key):
    with TcpServer() as server, ForgetDB(server.new_database()) as db:
        with_mira(db)
        server.stop()
        with pytest.raises(StoreUnavailable):
            db.forget("Mira Halvorsen")
        server.start()
        assert db.forget("Mira Halvorsen").deleted == MIRA


def test_a_slow_model_is_not_taken_for_a_hung_client(url):
    class Slow:
        def answer(self, questions):
            time.sleep(1.2)
            return [question.facts[0].object if question.facts else "unknown" for question in questions]

    def slowly():
        time.sleep(1.2)
        yield MIRA[0]

    impatient = f"{url}?options=-cidle_in_transaction_session_timeout%3D1000"
    with ForgetDB(impatient, model=Slow()) as db:
        assert with_mira(db).forget("Mira Halvorsen").status == "verified"
    with ForgetDB(impatient) as db, pytest.raises(StoreError, match="idle_in_transaction_session_timeout"):
        db.add_many(slowly())
