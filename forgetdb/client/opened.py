"""Opening and closing a store."""

import copy
import os
from types import TracebackType
from typing import Self, get_args

from forgetdb.data.records import (
    Retrieval,
)
from forgetdb.formats.files import FilePath
from forgetdb.models import Embedder, Reader, reader_for
from forgetdb.operations.session import Session
from forgetdb.postgres.embedded.server import holds_store
from forgetdb.postgres.location import locate
from forgetdb.support.errors import InvalidInput
from forgetdb.text.inputs import (
    MAX_NAMESPACE,
    checked_choice,
    checked_text,
)


class Opened:
    def __init__(
        self,
        target: FilePath | None = None,
        *,
        namespace: str = "default",
        retrieval: Retrieval = "entity",
        model: FilePath | Reader | None = None,
        embedder: FilePath | Embedder | None = None,
        create: bool = True,
    ) -> None:
        self.namespace = checked_text(namespace, "namespace", MAX_NAMESPACE)
        self.retrieval = checked_choice(retrieval, "retrieval", get_args(Retrieval))
        location = locate(target)
        if not create and isinstance(location, os.PathLike) and not holds_store(location):
            raise InvalidInput(f"there is no store in {location}")
        self._session = Session(location, namespace, retrieval, None if model is None else reader_for(model), embedder)
        self._owns_store = True

    def close(self) -> None:
        """An embedded server stops when its last client closes."""
        if self._owns_store:
            self._session.database.close()

    def in_namespace(self, namespace: str) -> Self:
        """A client for another namespace that shares this one's connections and models, and ends with it."""
        other = copy.copy(self)
        other.namespace, other._owns_store = checked_text(namespace, "namespace", MAX_NAMESPACE), False
        other._session = self._session.sibling(namespace)
        return other

    def ping(self) -> None:
        """Raises `StoreUnavailable` unless the database answers."""
        self._session.database.quickly(self.namespace, lambda transaction: transaction.entries.now())

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
