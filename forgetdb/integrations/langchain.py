"""A LangChain retriever over the triplets, and a vector store over the passages. Needs the `langchain` extra."""

import asyncio
import uuid
from collections.abc import Callable, Sequence
from typing import Any, Self

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.retrievers import BaseRetriever
from langchain_core.vectorstores import VectorStore

from forgetdb import ForgetDB, InvalidInput, Passage, as_json


class ForgetDBRetriever(BaseRetriever):
    """The `k` triplets nearest to a question, one `Document` each. A document's id is its triplet's."""

    db: ForgetDB
    k: int = 4

    def _get_relevant_documents(self, query: str, *, k: int | None = None, **_: Any) -> list[Document]:
        return [
            Document(f"{match.subject} | {match.relation} | {match.object}", id=str(match.id), metadata=as_json(match))
            for match in self.db.search(query, self.k if k is None else k)
        ]

    async def _aget_relevant_documents(self, query: str, *, k: int | None = None, **_: Any) -> list[Document]:
        return await asyncio.to_thread(self._get_relevant_documents, query, k=k)


class ForgetDBVectorStore(VectorStore):
    """Documents as passages, embedded by the store's own embedder.

    A document's `source` and `owner` are those in its metadata. `delete` is a plain delete; to forget, use `db.forget`.
    """

    def __init__(self, db: ForgetDB) -> None:
        self.db = db

    @classmethod
    def from_texts(
        cls,
        texts: list[str],
        embedding: Embeddings | None = None,
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: list[str] | None = None,
        **options: Any,
    ) -> Self:
        """Needs `db=`. `embedding` is not used, since a forget must be able to make each vector again."""
        if not isinstance(db := options.get("db"), ForgetDB):
            raise InvalidInput("pass the store as db=")
        store = cls(db)
        store.add_texts(texts, metadatas, ids=ids)
        return store

    def add_documents(self, documents: list[Document], **options: Any) -> list[str]:
        given = options.get("ids") or [document.id for document in documents]
        if len(given) != len(documents):
            raise InvalidInput("give one id for each document")
        ids = [id_ or str(uuid.uuid4()) for id_ in given]
        self.db.add_texts(
            {"text": document.page_content, "id": id_, "metadata": document.metadata}
            | {label: str(value) for label in ("source", "owner") if (value := document.metadata.get(label))}
            for document, id_ in zip(documents, ids, strict=True)
        )
        return ids

    def delete(self, ids: list[str] | None = None, **_: Any) -> bool:
        if ids is None:
            raise InvalidInput("give the ids to delete; drop_namespace deletes everything")
        self.db.remove_text(*ids)
        return True

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        found = (self.db.passages(document=id_) for id_ in ids)
        return [_document(passages[0], "".join(passage.text for passage in passages)) for passages in found if passages]

    def similarity_search_with_score(
        self, query: str, k: int = 4, filter: dict[str, str] | None = None, **_: Any
    ) -> list[tuple[Document, float]]:
        """Each result is one passage, under its document's id. `filter` takes `owner` and `source`."""
        wanted = filter or {}
        if not wanted.keys() <= {"owner", "source"}:
            raise InvalidInput("a filter takes only owner and source")
        found = self.db.search_text(query, k, owner=wanted.get("owner"), source=wanted.get("source"))
        return [(_document(passage, passage.text), passage.score or 0.0) for passage in found]

    def similarity_search(self, query: str, k: int = 4, **options: Any) -> list[Document]:
        return [document for document, _ in self.similarity_search_with_score(query, k, **options)]

    def _select_relevance_score_fn(self) -> Callable[[float], float]:
        return lambda cosine: max(cosine, 0.0)


def _document(passage: Passage, text: str) -> Document:
    labels = {label: value for label, value in (("source", passage.source), ("owner", passage.owner)) if value}
    return Document(text, id=passage.document, metadata=labels | passage.metadata)
