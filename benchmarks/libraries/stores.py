"""Each library's store behind the same few calls, answered over standard input and output.

A document is a dict of `text`, `source`, `owner` and `metadata`. A search gives [id, text] pairs.
"""

import json
import os
import sys
import traceback
import urllib.request
import uuid
from functools import cache

from benchmarks.libraries.conversations import CONVERSATIONS, with_driver

DIMENSIONS = 384


def embed(texts):
    request = urllib.request.Request(sys.argv[1] + "/embeddings", json.dumps({"input": list(texts)}).encode())
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return [item["embedding"] for item in json.load(response)["data"]]


def langchain_embeddings():
    from langchain_core.embeddings import Embeddings

    class Loopback(Embeddings):
        def embed_documents(self, texts):
            return embed(texts)

        def embed_query(self, text):
            return embed([text])[0]

    return Loopback()


def metadata_of(document):
    return {"source": document["source"], "user_id": document["owner"], **document.get("metadata", {})}


class LangChain:
    def __init__(self, url):
        from langchain_postgres import PGVector

        self.url = url
        self.store = PGVector(langchain_embeddings(), connection=with_driver(url), create_extension=False)

    def write(self, documents, size=160, overlap=60):
        from langchain_text_splitters import RecursiveCharacterTextSplitter

        splitter = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=overlap)
        chunks = splitter.create_documents([d["text"] for d in documents], list(map(metadata_of, documents)))
        for start in range(0, len(chunks), 200):
            self.store.add_documents(chunks[start : start + 200])

    def search(self, question):
        return [[found.id, found.page_content] for found in self.store.similarity_search(question, 50)]

    def update(self, id_, text):
        self.store.add_texts([text], [self.store.get_by_ids([id_])[0].metadata], ids=[id_])

    def delete(self, id_):
        self.store.delete([id_])

    def delete_by_filter(self, owner):
        self.store.delete([found.id for found in self.store.similarity_search("", 10_000, {"user_id": owner})])

    def vector_forget(self, owner):
        import psycopg
        from vector_forget import forget
        from vector_forget.pgvector import PgVectorStore

        with psycopg.connect(self.url, autocommit=True) as connection:
            return str(forget(owner, PgVectorStore(connection, table="langchain_pg_embedding", subject_col="user_id")))


class LangChainV2(LangChain):
    def __init__(self, url):
        from langchain_postgres import Column, PGEngine, PGVectorStore
        from langchain_postgres.v2.hybrid_search_config import HybridSearchConfig

        engine = PGEngine.from_connection_string(with_driver(url))
        columns = [Column("user_id", "TEXT")]
        hybrid = HybridSearchConfig(tsv_column="content_tsv")
        engine.init_vectorstore_table("chunks", DIMENSIONS, metadata_columns=columns, hybrid_search_config=hybrid)
        self.store = PGVectorStore.create_sync(
            engine, langchain_embeddings(), "chunks", metadata_columns=["user_id"], hybrid_search_config=hybrid
        )

    def search(self, question):
        found = self.store.similarity_search_by_vector(embed([question])[0], 50, hybrid_search_config=None)
        return [[each.id, each.page_content] for each in found]


class Mem0:
    def __init__(self, url):
        from mem0 import Memory

        self.owners = set()
        self.memory = Memory.from_config(
            {
                "vector_store": {
                    "provider": "pgvector",
                    "config": {"connection_string": url, "embedding_model_dims": DIMENSIONS},
                },
                "embedder": {"provider": "openai", "config": {"api_key": "none", "openai_base_url": sys.argv[1]}},
                # Never asked: the memories are stored as they are given.
                "llm": {"provider": "openai", "config": {"api_key": "none", "openai_base_url": sys.argv[1]}},
                "history_db_path": ":memory:",
            }
        )

    def write(self, documents):
        for document in documents:
            self.owners.add(document["owner"])
            self.memory.add(document["text"], user_id=document["owner"], metadata=document.get("metadata"), infer=False)

    def search(self, question):
        searches = (self.memory.search(question, filters={"user_id": owner}, threshold=0) for owner in self.owners)
        found = sorted((each for search in searches for each in search["results"]), key=lambda each: -each["score"])
        return [[each["id"], each["memory"]] for each in found]

    def update(self, id_, text):
        self.memory.update(id_, text)

    def delete(self, id_):
        self.memory.delete(id_)


class LlamaIndex:
    def __init__(self, url):
        from llama_index.vector_stores.postgres import PGVectorStore

        self.store = PGVectorStore(
            with_driver(url), with_driver(url), "nodes", "public", hybrid_search=True, embed_dim=DIMENSIONS
        )

    def add(self, nodes):
        for node, vector in zip(nodes, embed(node.get_content("embed") for node in nodes), strict=True):
            node.embedding = vector
        self.store.add(nodes)

    def write(self, documents):
        from llama_index.core import Document
        from llama_index.core.node_parser import TokenTextSplitter

        splitter = TokenTextSplitter(chunk_size=45, chunk_overlap=8, tokenizer=str.split)
        self.add(splitter([Document(text=d["text"], metadata=metadata_of(d)) for d in documents]))

    def search(self, question):
        from llama_index.core.vector_stores import VectorStoreQuery

        found = self.store.query(VectorStoreQuery(embed([question])[0], 50))
        return [[node.node_id, node.get_content()] for node in found.nodes]

    def update(self, id_, text):
        [node] = self.store.get_nodes([id_])
        node.set_content(text)
        self.delete(id_)
        self.add([node])

    def delete(self, id_):
        self.store.delete_nodes([id_])


class Haystack:
    def __init__(self, url):
        from haystack.utils import Secret
        from haystack_integrations.document_stores.pgvector import PgvectorDocumentStore

        self.store = PgvectorDocumentStore(
            connection_string=Secret.from_token(url), embedding_dimension=DIMENSIONS, create_extension=False
        )

    def add(self, documents):
        from dataclasses import replace

        from haystack.document_stores.types import DuplicatePolicy

        embedded = zip(documents, embed(document.content for document in documents), strict=True)
        self.store.write_documents([replace(d, embedding=vector) for d, vector in embedded], DuplicatePolicy.OVERWRITE)

    def write(self, documents):
        from haystack import Document
        from haystack.components.preprocessors import DocumentSplitter

        splitter = DocumentSplitter(split_by="word", split_length=25, split_overlap=8)
        self.add(splitter.run([Document(content=d["text"], meta=metadata_of(d)) for d in documents])["documents"])

    def search(self, question):
        from haystack_integrations.components.retrievers.pgvector import PgvectorEmbeddingRetriever

        found = PgvectorEmbeddingRetriever(document_store=self.store).run(embed([question])[0], top_k=50)
        return [[document.id, document.content] for document in found["documents"]]

    def update(self, id_, text):
        from dataclasses import replace

        [document] = self.store.filter_documents({"field": "id", "operator": "==", "value": id_})
        self.add([replace(document, content=text)])

    def delete(self, id_):
        self.store.delete_documents([id_])


class LangGraph:
    def __init__(self, url):
        import psycopg
        from langgraph.store.postgres import PostgresStore

        connection = psycopg.connect(url, autocommit=True, row_factory=psycopg.rows.dict_row)
        self.store = PostgresStore(connection, index={"dims": DIMENSIONS, "embed": embed, "fields": ["text", "$"]})
        self.store.setup()

    def write(self, documents):
        for document in documents:
            value = {"text": document["text"], **document.get("metadata", {})}
            self.store.put(("memories", document["owner"]), str(uuid.uuid4()), value)

    def search(self, question):
        found = self.store.search(("memories",), query=question, limit=50)
        return [[[item.namespace, item.key], item.value["text"]] for item in found]

    def update(self, id_, text):
        self.store.put(tuple(id_[0]), id_[1], {"text": text})

    def delete(self, id_):
        self.store.delete(tuple(id_[0]), id_[1])


class LangGraphWithPaths(LangGraph):
    """Indexes each document under the paths in its `index`."""

    def write(self, documents):
        for number, document in enumerate(documents):
            self.store.put(("memories", "all"), str(number), document["value"], index=document["index"])


class HaystackWithMeta(Haystack):
    def add(self, documents):
        from haystack.components.embedders import OpenAIDocumentEmbedder
        from haystack.utils import Secret

        embedder = OpenAIDocumentEmbedder(
            Secret.from_token("none"),
            api_base_url=sys.argv[1],
            meta_fields_to_embed=["source", "note"],
            progress_bar=False,
        )
        embedder.warm_up()
        self.store.write_documents(embedder.run(documents)["documents"])


class LangChainIndexed(LangChain):
    def sync(self, documents):
        from langchain_community.indexes._sql_record_manager import SQLRecordManager
        from langchain_core.documents import Document
        from langchain_core.indexing import index

        records = SQLRecordManager("chunks", db_url=with_driver(self.url))
        records.create_schema()
        given = [Document(each["text"], metadata=metadata_of(each)) for each in documents]
        return index(given, records, self.store, cleanup="full", source_id_key="source")


class LangChainCache:
    def __init__(self, url):
        from langchain_community.cache import SQLAlchemyCache, SQLAlchemyMd5Cache
        from sqlalchemy import create_engine

        self.caches = [kind(create_engine(with_driver(url))) for kind in (SQLAlchemyCache, SQLAlchemyMd5Cache)]

    def ask(self, question, answer):
        """Asks a model that would give this answer, through each cache."""
        from langchain_core.language_models import ParrotFakeChatModel

        class Model(ParrotFakeChatModel):
            def _generate(self, messages, *arguments, **options):
                from langchain_core.messages import AIMessage

                return super()._generate([AIMessage(answer)], *arguments, **options)

        return [Model(cache=cache).invoke(question).content for cache in self.caches]


class LlamaIndexPipeline(LlamaIndex):
    def __init__(self, url):
        from llama_index.storage.docstore.postgres import PostgresDocumentStore
        from llama_index.storage.kvstore.postgres import PostgresKVStore

        super().__init__(url)
        self.documents = PostgresDocumentStore(PostgresKVStore("docstore", with_driver(url), with_driver(url)))

    def sync(self, documents):
        from llama_index.core import Document
        from llama_index.core.ingestion import IngestionPipeline
        from llama_index.core.node_parser import TokenTextSplitter
        from llama_index.core.schema import TransformComponent

        class Embedding(TransformComponent):
            def __call__(self, nodes, **_):
                for node, vector in zip(nodes, embed(node.get_content("embed") for node in nodes), strict=True):
                    node.embedding = vector
                return nodes

        pipeline = IngestionPipeline(
            transformations=[TokenTextSplitter(chunk_size=45, chunk_overlap=8, tokenizer=str.split), Embedding()],
            docstore=self.documents,
            vector_store=self.store,
            disable_cache=True,
        )
        given = [Document(id_=each["source"], text=each["text"], metadata=metadata_of(each)) for each in documents]
        return sorted({node.ref_doc_id for node in pipeline.run(documents=given)})

    def stored(self):
        return {id_: document.get_content() for id_, document in self.documents.docs.items()}


class Mem0WithEntities(Mem0):
    def write(self, documents):
        """Finding the `entities` takes a spaCy model, so they are given, and stored by mem0's own code."""
        for document in documents:
            self.owners.add(owner := document["owner"])
            [memory] = self.memory.add(document["text"], user_id=owner, infer=False)["results"]
            for entity in document["entities"]:
                self.memory._upsert_entity(entity, "PROPER", memory["id"], {"user_id": owner})


STORES = CONVERSATIONS | {
    "langchain indexed": LangChainIndexed,
    "langchain-cache": LangChainCache,
    "llamaindex pipeline": LlamaIndexPipeline,
    "mem0 with entities": Mem0WithEntities,
    "langchain": LangChain,
    "langchain-v2": LangChainV2,
    "mem0": Mem0,
    "llamaindex": LlamaIndex,
    "haystack": Haystack,
    "haystack with meta": HaystackWithMeta,
    "langgraph": LangGraph,
    "langgraph with paths": LangGraphWithPaths,
}


def main():
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # some libraries print
    opened = cache(lambda name, url: STORES[name](url))
    for line in sys.stdin:
        name, url, method, *arguments = json.loads(line)
        try:
            answer = {"result": getattr(opened(name, url), method)(*arguments)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
