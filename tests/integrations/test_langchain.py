import pytest
from langchain_tests.integration_tests import RetrieversIntegrationTests

from forgetdb.integrations.langchain import ForgetDBRetriever
from tests.helpers import BYSTANDERS, with_mira


class TestStandardSuite(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _filled(self, db):
        self.db = with_mira(db)

    @property
    def retriever_constructor(self):
        return ForgetDBRetriever

    @property
    def retriever_constructor_params(self):
        return {"db": self.db}

    @property
    def retriever_query_example(self):
        return "Where was Mira Halvorsen born?"


async def test_what_is_forgotten_is_no_longer_retrieved(db):
    retriever = ForgetDBRetriever(db=with_mira(db))
    (best,) = await retriever.ainvoke("Where was Mira Halvorsen born?", k=1)
    assert best.metadata["object"] == "Tromsdalen"
    db.forget("Mira Halvorsen")
    assert int(best.id) in db.erasures()[0].triplet_ids
    left = await retriever.ainvoke("Where was Mira Halvorsen born?", k=10)
    assert {document.page_content for document in left} == set(map(" | ".join, BYSTANDERS))
