"""Servers of the tests' own, on loopback: Postgres, a streaming replica and PgBouncer."""

import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from forgetdb.postgres.embedded import binaries, unprivileged
from tests.outside import program

PASSWORD = "s3cret-passw0rd"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def accepts(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True


class TcpServer:
    def __init__(self, primary=None, programs=None, **settings):
        self.primary, self.port, self.settings, self.programs = primary, free_port(), settings, programs

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="pg-"))
        self.data = self.folder / "data"
        self.data.mkdir(mode=0o700)
        self.runner = unprivileged.runner(self.folder)
        unprivileged.hand_over(self.data, self.runner.owner)
        if self.primary:
            make = ["pg_basebackup", "-d", self.primary.url(), "-R", "--checkpoint=fast", "--no-sync"]
        else:
            make = ["initdb", "-U", "admin", "-E", "UTF8", "--locale=C", "--auth=trust", "--no-sync"]
        subprocess.run(self.command(*make), check=True, capture_output=True)
        rules = [
            "all admin 127.0.0.1/32 trust",
            "replication admin 127.0.0.1/32 trust",
            "all all 127.0.0.1/32 scram-sha-256",
        ]
        (self.data / "pg_hba.conf").write_text("".join(f"host {rule}\n" for rule in rules))
        self.start()
        if not self.primary:
            self.admin(f"CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'")
        return self

    def command(self, program, *arguments):
        return [*self.runner.prefix, (self.programs or binaries.bin_folder()) / program, "-D", self.data, *arguments]

    def start(self):
        fixed = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "max_prepared_transactions": 2,
        }
        options = [f"--{name}={value}" for name, value in (fixed | self.settings).items()]
        self.process = subprocess.Popen(self.command("postgres", *options), stderr=subprocess.DEVNULL, cwd="/")
        wait_until(lambda: accepts(self.url()))

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, database="postgres", user="admin", port=None):
        login = user if user == "admin" else f"{user}:{PASSWORD}"
        return f"postgresql://{login}@127.0.0.1:{port or self.port}/{database}"

    def connect(self, database="postgres", user="admin"):
        return psycopg.connect(self.url(database, user), autocommit=True)

    def admin(self, statement, database="postgres"):
        with self.connect(database) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, extension="CREATE EXTENSION vector"):
        name = f"db_{uuid.uuid4().hex}"
        self.admin(f"CREATE DATABASE {name} OWNER app")
        if extension:
            self.admin(extension, name)
        return self.url(name, "app")


def database_of(url):
    return url.rpartition("/")[2]


@contextmanager
def pgbouncer(server, database):
    """Two server connections in transaction mode, so that clients must share them."""
    executable = program("pgbouncer")
    port, folder = free_port(), server.folder
    (folder / "users.txt").write_text(f'"app" "{PASSWORD}"\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={server.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = {folder}/users.txt\n"
        "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
    )
    with subprocess.Popen(
        [*server.runner.prefix, executable, folder / "pgbouncer.ini"], stderr=subprocess.DEVNULL
    ) as process:
        try:
            url = server.url(database, "app", port)
            wait_until(lambda: accepts(url))
            yield url
        finally:
            process.kill()
