"""The calls that attach an application's own tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from forgetdb.client.opened import Opened
from forgetdb.data.attachments import Attachment, Discovered
from forgetdb.operations.tables import attach
from forgetdb.support.errors import InvalidInput
from forgetdb.text.inputs import checked_number, checked_text

Names = str | Sequence[str] | None
_MOST_DIMENSIONS = 16_000
"""pgvector's limit."""


class TableCalls(Opened):
    def discover(self) -> list[Discovered]:
        """The database's tables that hold text or vectors, each with the mapping that `attach` would use."""
        return attach.discover(self._session)

    def attach(
        self,
        table: str,
        *,
        key: Names = None,
        text: Names = None,
        metadata: Names = None,
        owner: str | None = None,
        source: str | None = None,
        order: str | None = None,
        vector: str | None = None,
        embedder: object = None,
        endpoint: str | None = None,
        where: Mapping[str, object] | None = None,
        index: bool = False,
        dimensions: int | None = None,
        thread: str | None = None,
    ) -> Attachment:
        """Have forgets cover a table, in the place of any earlier mapping of it. Only `index` changes the table.

        A field is a column, or a path into its JSON such as `cmetadata.user_id`. What is left out is taken from
        `discover`, and "" means none. `embedder` is a model's name, at `endpoint` if that is given, or an object.
        `dimensions` asks the endpoint for shorter vectors. `thread` is the column of a conversation's id.
        """
        given: dict[str, Any] = {}
        for what, names in {"key": key, "text": text, "metadata": metadata}.items():
            if names is not None:
                listed = names if isinstance(names, list | tuple) else [names]
                given[what] = tuple(checked_text(name, f"{what} field") for name in listed if name != "")
        for what, name in {
            "owner": owner,
            "source": source,
            "order": order,
            "vector": vector,
            "thread": thread,
        }.items():
            if name is not None:
                given[what] = name if name == "" else checked_text(name, f"{what} field")
        if where is not None:
            given["where"] = _conditions(where)
        if dimensions is not None:
            if endpoint is None:
                raise InvalidInput("`dimensions` is sent to an endpoint; give one")
            given["dimensions"] = int(checked_number(dimensions, "dimensions", 1, _MOST_DIMENSIONS))
        return attach.attach(self._session, checked_text(table, "table"), given, embedder, endpoint, index=index)

    def detach(self, table: str) -> Attachment:
        """Stop covering a table, and drop the index that `attach` made. Its rows stay as they are."""
        return attach.detach(self._session, checked_text(table, "table"))

    def attachments(self) -> list[Attachment]:
        """The mappings of this namespace's attached tables."""
        with self._session.read() as contents:
            return contents.tables.attached.by_hand


def _conditions(where: Mapping[str, object]) -> dict[str, str]:
    if not isinstance(where, Mapping) or any(isinstance(v, list | tuple | dict | set | None) for v in where.values()):
        raise InvalidInput("`where` is a dict of fields, each with one value")
    return {
        checked_text(field, "where field"): checked_text(
            str(value).lower() if isinstance(value, bool) else str(value), "where value"
        )
        for field, value in where.items()
    }
