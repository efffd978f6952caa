"""A LangChain retriever. Needs the `langchain` extra."""

import asyncio
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from forgetdb import ForgetDB, as_json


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
