"""An open store, with the settings of one client."""

import copy
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from forgetdb.collections.passages import Passages
from forgetdb.collections.protocol import Collection, Collections
from forgetdb.collections.retriever import Embeddings, Retriever
from forgetdb.collections.triplets import Triplets
from forgetdb.data.attachments import Attachment
from forgetdb.data.records import Retrieval
from forgetdb.ledger.chain import Chain
from forgetdb.ledger.history import History
from forgetdb.ledger.keys import Key, folder_key, given_key
from forgetdb.ledger.receipt_book import StoredReceipt
from forgetdb.models import DEFAULT_EMBEDDER, Embedder, Reader, embedder_for, unit_vectors
from forgetdb.models.embedders import RecentVectors
from forgetdb.models.table_embedders import stored_embedder
from forgetdb.planning.own_rules import OwnRules
from forgetdb.postgres import Database, Transaction
from forgetdb.support.errors import InvalidInput, ModelError, WrongKey
from forgetdb.support.forks import renew_after_fork
from forgetdb.tables.table_rules import Tables


@dataclass(frozen=True, slots=True)
class Contents:
    """One namespace, within one transaction."""

    transaction: Transaction
    graph: Retriever
    collections: Collections
    passages: Passages
    own_rules: OwnRules
    tables: Tables
    """For the calls that are about tables. A forget goes through `collections` and `own_rules`."""

    @property
    def entries(self) -> Chain:
        return self.transaction.entries


class Session:
    further_collections: Sequence[Callable[[Transaction], Collection]] = ()
    """Each makes a collection, beside the triplets and the passages, for a transaction."""

    def __init__(
        self,
        location: Path | str,
        namespace: str,
        retrieval: Retrieval,
        reader: Reader | None,
        embedder: str | os.PathLike[str] | Embedder | None,
    ) -> None:
        self.retrieval, self.reader = retrieval, reader
        self.table_embedders: dict[tuple[str, str], Embedder] = {}
        """The objects that this client was given, by namespace and table."""
        key = given_key()
        if not key and isinstance(location, str):
            raise WrongKey("set FORGETDB_KEY to the store's key; for a new store, make one with `openssl rand -hex 32`")
        asked = None if embedder is None else embedder_for(embedder)
        if asked and asked.name != DEFAULT_EMBEDDER:
            # A name that does not load must never be recorded.
            unit_vectors(asked, ["forgetdb"])
        self.database = Database(location)
        try:
            self.key, self.embedder = self._settle(key, asked)
        except BaseException:
            self.database.close()
            raise
        self._enter(namespace)

    def sibling(self, namespace: str) -> "Session":
        """Opens another namespace, over the same connections and models."""
        other = copy.copy(self)
        other._enter(namespace)
        return other

    def _enter(self, namespace: str) -> None:
        self.namespace, self.hasher = namespace, self.key.hasher(namespace)
        self._renew()
        renew_after_fork(self)

    def _renew(self) -> None:
        """Makes new locks and caches. At a fork, another thread may hold one or be halfway through the history."""
        self._history = History(self.hasher)
        self._wordings = RecentVectors(self.embedder, self.hasher)
        self._writing = threading.Lock()
        self._idle_histories: deque[History] = deque(maxlen=1)
        self._writer: int | None = None

    def _settle(self, key: Key | None, asked: Embedder | None) -> tuple[Key, Embedder]:
        """Record the key and the embedder in a new store, and hold every later client to them."""
        settings = self.database.settings()
        key = key or folder_key(self.database.embedded_server().folder, create="key_check" not in settings)
        if not {"key_check", "embedder"} <= settings.keys():
            settings = self.database.settle(
                {"key_check": key.check, "embedder": asked.name if asked else DEFAULT_EMBEDDER}
            )
        if settings["key_check"] != key.check:
            raise WrongKey("the key is not the one this store was made with; check FORGETDB_KEY")
        if asked and asked.name != settings["embedder"]:
            raise ModelError(f"the store's vectors come from the embedder {settings['embedder']!r}, not {asked.name!r}")
        return key, asked or embedder_for(settings["embedder"])

    def retriever(self, transaction: Transaction) -> Retriever:
        """Makes one for lookups, which embed only the wordings of relations. Those recur."""
        return Retriever(transaction, Embeddings(self._wordings))

    def contents(
        self, transaction: Transaction, after: Contents | None = None, *, triplets_only: bool = False
    ) -> Contents:
        """Opens the collections. `after` is an earlier transaction of the same operation, whose work is used again."""
        tables = Tables(transaction, self.hasher, self._embedder_of, after.tables if after else None)
        embeddings = after.graph.embeddings if after else Embeddings(self.embedder)
        graph = Retriever(transaction, embeddings, None if triplets_only else tables.entities)
        triplets = Triplets(transaction, graph, self.hasher)
        passages = Passages(transaction.passages, embeddings, self.hasher)
        if triplets_only:
            return Contents(transaction, graph, Collections(triplets), passages, OwnRules(), tables)
        further = (make(transaction) for make in self.further_collections)
        collections = Collections(triplets, passages, *tables.collections, *further)
        return Contents(transaction, graph, collections, passages, tables, tables)

    def _embedder_of(self, attachment: Attachment) -> Embedder | None:
        return stored_embedder(attachment, self.table_embedders.get((self.namespace, attachment.table), self.embedder))

    @contextmanager
    def read(self) -> Iterator[Contents]:
        with self.database.read(self.namespace) as transaction:
            yield self.contents(transaction)

    @contextmanager
    def snapshot(self, after: Contents | None = None) -> Iterator[Contents]:
        with self.database.snapshot(self.namespace) as transaction:
            if self.reader:
                transaction.wait_for_models()
            yield self.contents(transaction, after)

    @contextmanager
    def write(self, *, keep: bool = True) -> Iterator[tuple[Contents, History]]:
        """Opens a write. Its history stays current, since no one else can append while we hold the lock."""
        with self._turn(), self.database.write(self.namespace, keep=keep) as transaction:
            try:
                self._history = self._history.caught_up(transaction.entries)
            except BaseException:
                self._history = History(self.hasher)
                raise
            self._wordings.clear()  # this may be a forget
            yield self.contents(transaction), self._history

    @contextmanager
    def consult(self) -> Iterator[tuple[Contents, History]]:
        """Opens a snapshot with its history, of which only the new entries are read. It waits for nobody."""
        try:
            history = self._idle_histories.pop()
        except IndexError:  # another reader has it, and a plan may take a minute
            history = History(self.hasher)
        with self.snapshot() as contents:
            history = history.caught_up(contents.entries)
            try:
                yield contents, history
            finally:
                self._idle_histories.append(history)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if self._writer == threading.get_ident():
            raise InvalidInput("a write cannot start inside another, as from a generator passed to add_many")
        with self._writing:
            self._writer = threading.get_ident()
            try:
                yield
            finally:
                self._writer = None

    def history(self, transaction: Transaction) -> History:
        """Reads the history afresh, for callers that hold no lock or must trust no cache."""
        return History.read(transaction.entries, self.key.hasher(transaction.namespace))

    def receipts(self) -> dict[str, StoredReceipt]:
        with self.database.snapshot(self.namespace) as transaction:
            return self.history(transaction).receipts
