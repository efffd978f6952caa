"""The calls that write and read documents."""

from collections.abc import Iterable, Mapping
from typing import Any

from forgetdb.client.opened import Opened
from forgetdb.data.documents import Passage
from forgetdb.data.records import (
    Counts,
    no_progress,
)
from forgetdb.operations.contents import add, add_text, read_text
from forgetdb.support.errors import InvalidInput
from forgetdb.text.inputs import (
    MAX_DOCUMENT,
    MAX_RESULTS,
    MAX_VALUE,
    checked_document,
    checked_format,
    checked_if_given,
    checked_number,
    checked_page,
    checked_text,
    checked_text_row,
)


class TextCalls(Opened):
    def add_text(
        self,
        text: str,
        *,
        source: str | None = None,
        owner: str | None = None,
        id: str | None = None,
        metadata: dict[str, Any] | None = None,
        append: bool = False,
        embed: bool = True,
        format: str | None = None,
    ) -> Counts:
        """Store a document as passages, less the sentences that would restore something forgotten.

        It takes the place of the document with this `id`, or else of this source's passages. With `append`, it
        goes on from the source's text instead. Its structure is read from the text, unless `format` is "csv", "tsv" or
        "text", which is plain prose.
        """
        if append and (source is None or id is not None):
            raise InvalidInput("append needs a source, and no id")
        document = checked_document(text, source, owner, id, metadata, format)
        return add.add(self._session, [document], embed=embed, progress=no_progress, append=append)

    def add_texts(self, documents: Iterable[Mapping[str, Any]], *, embed: bool = True) -> Counts:
        """Store all or none. Each has a `text`, and may have `source`, `owner`, `id`, `metadata` and `format`."""
        return add.add(self._session, map(checked_text_row, documents), embed=embed, progress=no_progress)

    def remove_text(self, *documents: str) -> int:
        """Delete documents by id or source, and return how many passages. Nothing is suppressed."""
        ids = [checked_text(document, "document") for document in documents]
        with self._session.write() as (contents, history):
            return add_text.remove(contents, history.hasher, read_text.of_documents(contents, history.hasher, ids))

    def passages(
        self,
        *,
        source: str | None = None,
        owner: str | None = None,
        document: str | None = None,
        after: int = 0,
        limit: int | None = None,
    ) -> list[Passage]:
        """The passages in order: all, or those of one source, owner or document. `after` and `limit` give a page."""
        after, most = checked_page(after, MAX_RESULTS if limit is None else limit)
        filters = checked_if_given(owner=owner, source=source, document=document)
        return read_text.page(self._session, after, limit and most, *filters)

    def search_text(
        self, text: str, k: int = 5, *, owner: str | None = None, source: str | None = None, exact: bool = False
    ) -> list[Passage]:
        """The `k` passages nearest to a question. A search with a filter is always exact."""
        checked_text(text, "question", MAX_VALUE)
        owner, source = checked_if_given(owner=owner, source=source)
        return read_text.search(
            self._session, text, int(checked_number(k, "k", 1, MAX_RESULTS)), owner, source, exact=exact
        )

    def screen(self, text: str, *, doubtful: bool = False, format: str | None = None) -> str:
        """The text, less what `add_text` would cut. With `doubtful`, also less what it would put to review."""
        if isinstance(text, str) and not text.strip():
            return text
        checked_text(text, "text", MAX_DOCUMENT)
        return add_text.screen_text(self._session, text, doubtful=doubtful, text_format=checked_format(format))
