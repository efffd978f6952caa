"""Each library's memory of conversations behind the same few calls.

A turn is a dict of `user` and `assistant`, and perhaps of a tool's `arguments` and `result`.
`read` gives a thread's messages as [role, text] pairs, and a call's text is the JSON of its arguments.
"""

import asyncio
import json
import operator
from typing import Annotated, TypedDict

import psycopg


def with_driver(url):
    return url.replace("postgresql:", "postgresql+psycopg:")


def langchain_messages(turn):
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

    messages = [HumanMessage(turn["user"])]
    if "arguments" in turn:
        messages.append(AIMessage("", tool_calls=[{"name": "look_up", "args": turn["arguments"], "id": "call_1"}]))
        messages.append(ToolMessage(turn["result"], tool_call_id="call_1"))
    return [*messages, AIMessage(turn["assistant"])]


def langchain_pair(message):
    if calls := getattr(message, "tool_calls", None):
        return ["call", json.dumps(calls[0]["args"], ensure_ascii=False)]
    return [{"human": "user", "ai": "assistant"}.get(message.type, message.type), message.content]


class LangChainHistory:
    def __init__(self, url):
        from langchain_postgres import PostgresChatMessageHistory

        connection = psycopg.connect(url, autocommit=True)
        PostgresChatMessageHistory.create_tables(connection, "chat_history")
        self.open = lambda thread: PostgresChatMessageHistory("chat_history", thread, sync_connection=connection)

    def say(self, thread, turns, owner=None):
        self.open(thread).add_messages([message for turn in turns for message in langchain_messages(turn)])

    def read(self, thread):
        return list(map(langchain_pair, self.open(thread).messages))


class LlamaIndexChat:
    def __init__(self, url):
        from llama_index.storage.chat_store.postgres import PostgresChatStore

        driver = with_driver(url)
        self.store = PostgresChatStore.from_params(connection_string=driver, async_connection_string=driver)

    def say(self, thread, turns, owner=None):
        from llama_index.core.base.llms.types import ToolCallBlock
        from llama_index.core.llms import ChatMessage

        for turn in turns:
            messages = [ChatMessage(turn["user"])]
            if "arguments" in turn:
                call = ToolCallBlock(tool_call_id="call_1", tool_name="look_up", tool_kwargs=turn["arguments"])
                messages += [ChatMessage(role="assistant", blocks=[call]), ChatMessage(turn["result"], role="tool")]
            for message in (*messages, ChatMessage(turn["assistant"], role="assistant")):
                self.store.add_message(thread, message)

    def read(self, thread):
        return [
            ["call", json.dumps(message.blocks[0].tool_kwargs, ensure_ascii=False)]
            if message.content is None
            else [message.role.value, message.content]
            for message in self.store.get_messages(thread)
        ]


class AgentsSession:
    def __init__(self, url):
        self.url = with_driver(url)

    def run(self, thread, call):
        from agents.extensions.memory import SQLAlchemySession
        from sqlalchemy.ext.asyncio import create_async_engine

        async def run():
            engine = create_async_engine(self.url)
            try:
                return await call(SQLAlchemySession(thread, engine=engine, create_tables=True))
            finally:
                await engine.dispose()

        return asyncio.run(run())

    def say(self, thread, turns, owner=None):
        items = []
        for turn in turns:
            items.append({"role": "user", "content": turn["user"]})
            if "arguments" in turn:
                arguments = json.dumps(turn["arguments"])
                items.append({"type": "function_call", "call_id": "call_1", "name": "look_up", "arguments": arguments})
                items.append({"type": "function_call_output", "call_id": "call_1", "output": turn["result"]})
            text = {"type": "output_text", "text": turn["assistant"], "annotations": []}
            items.append(
                {"id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": [text]}
            )
        self.run(thread, lambda session: session.add_items(items))

    def read(self, thread):
        def pair(item):
            if "arguments" in item:
                return ["call", json.dumps(json.loads(item["arguments"]), ensure_ascii=False)]
            if "output" in item:
                return ["tool", item["output"]]
            return [item["role"], item["content"] if item["role"] == "user" else item["content"][0]["text"]]

        return list(map(pair, self.run(thread, lambda session: session.get_items())))


class Checkpoints:
    """A graph whose subgraph answers, and which keeps notes and a summary beside the messages."""

    def __init__(self, url):
        from langgraph.checkpoint.postgres import PostgresSaver
        from langgraph.graph import START, StateGraph, add_messages

        class State(TypedDict):
            messages: Annotated[list, add_messages]
            notes: Annotated[list, operator.add]
            summary: str

        connection = psycopg.connect(url, autocommit=True, row_factory=psycopg.rows.dict_row)
        self.saver, self.turn = PostgresSaver(connection, serde=self.serialiser()), {}
        self.saver.setup()
        inner = StateGraph(State)
        inner.add_node("answer", lambda _: {"messages": langchain_messages(self.turn)[1:]})
        inner.add_edge(START, "answer")
        outer = StateGraph(State)
        outer.add_node("assistant", inner.compile())
        outer.add_node("sum up", lambda _: {key: self.turn[key] for key in ("notes", "summary") if key in self.turn})
        outer.add_edge(START, "assistant").add_edge("assistant", "sum up")
        self.graph = outer.compile(checkpointer=self.saver)

    def serialiser(self):
        return None

    def say(self, thread, turns, owner=None):
        config = {"configurable": {"thread_id": thread}, "metadata": {"user_id": owner} if owner else {}}
        for self.turn in turns:
            self.graph.invoke({"messages": [("user", self.turn["user"])]}, config)

    def read(self, thread):
        state = self.graph.get_state({"configurable": {"thread_id": thread}})
        return list(map(langchain_pair, state.values.get("messages", ())))

    def history(self, thread):
        """Each checkpoint of the thread and of its subgraphs, as LangGraph loads it."""
        config = {"configurable": {"thread_id": thread}}
        states = [repr(state.values) for state in self.graph.get_state_history(config)]
        return states + [repr((each.checkpoint, each.pending_writes)) for each in self.saver.list(config)]

    def branch(self, thread, turn):
        """Goes back to the end of the first turn, and carries on from there."""
        history = self.graph.get_state_history({"configurable": {"thread_id": thread}})
        *_, earliest = (state for state in history if not state.next)
        self.turn = turn
        return list(map(langchain_pair, self.graph.invoke({"messages": [turn["user"]]}, earliest.config)["messages"]))


class PickledCheckpoints(Checkpoints):
    def serialiser(self):
        import pickle

        class Pickling:
            def dumps_typed(self, value):
                return "pickle", pickle.dumps(value)

            def loads_typed(self, typed):
                return pickle.loads(typed[1])

        return Pickling()


class PlainCheckpoints(Checkpoints):
    """The smallest graph, with one node."""

    def __init__(self, url):
        from langgraph.graph import START, MessagesState, StateGraph

        super().__init__(url)
        graph = StateGraph(MessagesState)
        graph.add_node("answer", lambda _: {"messages": langchain_messages(self.turn)[1:]})
        self.graph = graph.add_edge(START, "answer").compile(checkpointer=self.saver)


CONVERSATIONS = {
    "langchain-history": LangChainHistory,
    "llamaindex-chat": LlamaIndexChat,
    "openai-agents": AgentsSession,
    "langgraph-checkpoints": Checkpoints,
    "pickled checkpoints": PickledCheckpoints,
    "plain checkpoints": PlainCheckpoints,
}
