import pytest
from langchain_core.documents import Document
from langchain_tests.integration_tests import VectorStoreIntegrationTests

from forgetdb.integrations.langchain import ForgetDBVectorStore


class TestStandardSuite(VectorStoreIntegrationTests):
    @pytest.fixture
    def vectorstore(self, db):
        return ForgetDBVectorStore(db)


def test_a_forget_reaches_documents_and_their_sources(db):
    store = ForgetDBVectorStore.from_documents(
        [Document(text, metadata={"source": "a.pdf"}) for text in ("Maria Keller rang. It is late.", "It is wet.")],
        embedding=None,
        db=db,
    )
    db.forget("Maria Keller")
    found = store.as_retriever(search_kwargs={"filter": {"source": "a.pdf"}}).invoke("late")
    assert [document.page_content for document in found] == ["It is late.", "It is wet."]
    db.forget(source="a.pdf")
    assert store.similarity_search("late") == []
