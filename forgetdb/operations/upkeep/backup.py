"""Backing up a folder store, and restoring one."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from forgetdb.formats.files import file_errors, replacing
from forgetdb.ledger.keys import folder_key, given_key
from forgetdb.operations.session import Session
from forgetdb.postgres import Database
from forgetdb.postgres.embedded import EmbeddedServer
from forgetdb.postgres.embedded.server import holds_store
from forgetdb.postgres.storage import dumps
from forgetdb.support.errors import BadFile, InvalidInput, WrongKey
from forgetdb.support.resources import KEY_FILE


def backup(session: Session, path: Path) -> None:
    with replacing(path) as out:
        dumps.dump(session.database, out)


def restore_backup(path: Path, folder: Path | str, key_file: Path | None) -> None:
    """Builds a store beside its place, and moves it in. It never replaces one, whose newer receipts would be lost."""
    if isinstance(folder, str):
        raise InvalidInput("restore works on a folder target; for a URL use the server's own backup tools")
    if holds_store(folder):
        raise InvalidInput("the folder already holds a store; restore into a new folder")
    if not (key_file or given_key() or (folder / KEY_FILE).exists()):
        raise WrongKey("the backup needs its store's key: give key_file (--key-file), or set FORGETDB_KEY")
    with file_errors(path), path.open("rb") as backup_file:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".restore-", dir=folder) as scratch:
            draft = Path(scratch)
            if key_file:
                with file_errors(key_file):
                    shutil.copyfile(key_file, draft / KEY_FILE)
                (draft / KEY_FILE).chmod(0o600)
            key = folder_key(draft, create=False) if key_file else given_key() or folder_key(folder, create=False)
            server = EmbeddedServer(draft)
            try:
                dumps.restore(server, backup_file)
                with closing(Database(draft)) as database:
                    recorded = database.settings().get("key_check")
            finally:
                server.release()
            if not recorded:
                raise BadFile("the file is a Postgres dump, but not of a forgetdb store")
            if recorded != key.check:
                raise WrongKey("the key is not the one that the backed-up store was made with")
            if key_file:
                (draft / KEY_FILE).replace(folder / KEY_FILE)
            (draft / "postgres").rename(folder / "postgres")
