"""A small LangGraph assistant that erases a user from its vector store, its memory and its checkpoints with one call.

It needs langgraph-checkpoint-postgres, langchain-postgres, langgraph and openai, and the command `forgetdb`. Give it an
empty database with pgvector in FORGETDB_URL, a FORGETDB_KEY, and a model of 384 dimensions behind EMBEDDINGS_URL.
"""

import os
import subprocess
import uuid

import psycopg
from langchain_core.embeddings import Embeddings
from langchain_postgres import PGVector
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.postgres import PostgresStore
from openai import OpenAI

URL, ENDPOINT, MODEL = os.environ["FORGETDB_URL"], os.environ["EMBEDDINGS_URL"], "all-MiniLM-L6-v2"


class Embedder(Embeddings):
    def embed_documents(self, texts):
        answer = OpenAI(base_url=ENDPOINT, api_key="none").embeddings.create(model=MODEL, input=texts)
        return [each.embedding for each in answer.data]

    def embed_query(self, text):
        return self.embed_documents([text])[0]


def connect():
    return psycopg.connect(URL, autocommit=True, row_factory=psycopg.rows.dict_row)


documents = PGVector(Embedder(), connection=URL.replace("://", "+psycopg://", 1), create_extension=False)
memory, checkpoints = PostgresStore(connect()), PostgresSaver(connect())
memory.setup()
checkpoints.setup()


def answer(state, config):
    """Remembers what it is told, and answers with the nearest document. A real one would ask a model."""
    said = state["messages"][-1].content
    memory.put(("memories", config["metadata"]["user_id"]), str(uuid.uuid4()), {"text": said})
    return {"messages": [("assistant", documents.similarity_search(said, 1)[0].page_content)]}


assistant = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile(checkpointer=checkpoints)


def chat(user, text):
    config = {"configurable": {"thread_id": f"chat of {user}"}, "metadata": {"user_id": user}}
    return [message.content for message in assistant.invoke({"messages": [text]}, config)["messages"]]


def forgetdb(*arguments):
    subprocess.run(["forgetdb", *arguments], check=True, stdout=subprocess.DEVNULL)


documents.add_texts(["The ferry leaves at nine. Ines Valdemar has epilepsy."], [{"user_id": "u-2"}])
documents.add_texts(["My pills are in the blue box."], [{"user_id": "u-1"}])
chat("u-1", "Where are my pills?")
chat("u-2", "When does the ferry leave? Ines Valdemar comes along.")

# Once, when the assistant is set up
forgetdb("attach", "langchain_pg_embedding", "--embedder", MODEL, "--endpoint", ENDPOINT)
forgetdb("attach", "store")
forgetdb("attach", "checkpoints")
# When a user signs up
forgetdb("register", "u-1", "--name", "Ines Valdemar")
# When she asks to be forgotten
forgetdb("forget", "u-1", "--yes", "--review", "keep")

print(chat("u-2", "And the pills?")[::3])
# Prints: ['When does the ferry leave?', 'The ferry leaves at nine.']
