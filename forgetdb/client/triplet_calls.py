"""The calls that write and read triplets, entities and aliases."""

from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from forgetdb.client.opened import Opened
from forgetdb.data.documents import Document
from forgetdb.data.records import (
    Alias,
    Counts,
    Entity,
    Kind,
    Match,
    Progress,
    Row,
    Triplet,
    no_progress,
)
from forgetdb.formats import row_reader, text_files
from forgetdb.formats.files import FilePath, as_path
from forgetdb.formats.row_reader import Format
from forgetdb.formats.wide import WideColumns, WideRow
from forgetdb.identity.twins import Twin
from forgetdb.operations.contents import add, alias, correct, entities, lookup
from forgetdb.support.errors import InvalidInput
from forgetdb.text.inputs import (
    MAX_RESULTS,
    MAX_VALUE,
    checked_choice,
    checked_entity,
    checked_number,
    checked_owners,
    checked_page,
    checked_queries,
    checked_source,
    checked_text,
    checked_triplet,
    checked_triplets,
)


class TripletCalls(Opened):
    def add(
        self, subject: str, relation: str, object: str, *, source: str | None = None, owner: str | None = None
    ) -> Counts:
        """Store one triplet, unless it is there already or would restore something forgotten."""
        return add.add(
            self._session,
            [checked_triplet(subject, relation, object, source, owner)],
            embed=True,
            progress=no_progress,
        )

    def add_many(
        self,
        triplets: Iterable[Sequence[str | None]],
        *,
        source: str | None = None,
        owner: str | None = None,
        embed: bool = True,
        progress: Progress = no_progress,
    ) -> Counts:
        """Store all of `triplets` or none. Each may have a source as its fourth field, and an owner as its fifth."""
        checked_source(source)
        checked_owners(owner)
        return add.add(self._session, checked_triplets(triplets, source, owner), embed=embed, progress=progress)

    def load(
        self,
        path: FilePath,
        *,
        format: Format | None = None,
        encoding: str = "utf-8",
        header: bool = True,
        source: str | None = None,
        owner: str | None = None,
        key: str | None = None,
        names: Sequence[str] | None = None,
        identifiers: Sequence[str] | None = None,
        text: str | None = None,
        skip_bad: bool = False,
        embed: bool = True,
        progress: Progress = no_progress,
    ) -> Counts:
        """Store a file's triplets or texts. A bad row stops the load with nothing changed, unless `skip_bad` is set.

        A folder is read for its .txt and .md files. `text` names a table's column of text, if its title is unusual.

        With `key`, the file is a wide table: each row registers the entity whose id is in that column, and each other
        cell is a triplet. `names` and `identifiers` say which columns hold those; by default their titles do.
        """
        checked_source(source)
        checked_owners(owner)
        skipped: list[str] = []
        file, noted = as_path(path), skipped if skip_bad else None
        rows: Iterable[Row | WideRow | Document]
        if file.is_dir() or (format or file.suffix.lower()) in ("text", *text_files.DOCUMENTS):
            rows = text_files.read_texts(file, encoding, source, owner, noted, progress)
        elif key is not None and header:
            columns = WideColumns(checked_text(key, "key"), _columns(names), _columns(identifiers))
            rows = row_reader.read_wide(file, format, encoding, columns, source, owner, noted)
        elif (key, names, identifiers) == (None, None, None):
            column = None if text is None else checked_text(text, "column")
            rows = text_files.joined(
                row_reader.read_triplets(file, format, encoding, source, noted, header=header, owner=owner, text=column)
            )
        else:
            raise InvalidInput("a wide table needs a header, and a key that names its column of ids")
        counts = add.add(self._session, rows, embed=embed, progress=progress)
        counts.skipped = tuple(skipped)
        return counts

    def replace(
        self, subject: str, relation: str, object: str, *, source: str | None = None, owner: str | None = None
    ) -> Counts:
        """Correct a fact: this value takes the place of the old ones, and nothing is suppressed."""
        return correct.replace_value(self._session, checked_triplet(subject, relation, object, source, owner))

    def embed(self, *, progress: Progress = no_progress) -> int:
        """Compute the vectors that `embed=False` left for later, and return how many. Builds any missing index."""
        return add.embed_missing(self._session, progress, passages=True)

    def register(self, id: str, *, names: Iterable[str] = (), identifiers: Iterable[str] = ()) -> Counts:
        """Say which names and identifiers an id stands for. Registering again adds to them."""
        return entities.register(self._session, checked_entity(id, names, identifiers))

    def unregister(self, id: str, *texts: str) -> int:
        """Take names or identifiers from an id, or else its whole registration, and return how many. Rows stay."""
        return entities.unregister(self._session, checked_text(id, "id"), [checked_text(t, "name") for t in texts])

    def entities(self, name: str | None = None, *, after: int = 0, limit: int = MAX_RESULTS) -> list[Entity]:
        """Those with this id, name or identifier; or a page of all, whose positions follow `after`."""
        return entities.listed(
            self._session, None if name is None else checked_text(name, "name"), *checked_page(after, limit)
        )

    def alias(self, name: str, *others: str) -> Counts:
        """Declare other names for an entity, before or after its facts arrive."""
        return alias.declare(self._session, [_group("entity", name, others)])

    def alias_relation(self, name: str, *others: str) -> Counts:
        """Declare other wordings for a relation."""
        return alias.declare(self._session, [_group("relation", name, others)])

    def load_aliases(
        self, path: FilePath, *, format: Format | None = None, encoding: str = "utf-8", header: bool = True
    ) -> Counts:
        """Declare all of a file's aliases, or none."""
        return alias.declare(self._session, row_reader.read_aliases(as_path(path), format, encoding, header=header))

    def unalias(self, name: str, *others: str, kind: Kind = "entity") -> int:
        """Take `others` away from `name`, undoing any merge, and return how many declarations went."""
        return alias.remove(self._session, *_group(checked_choice(kind, "kind", get_args(Kind)), name, others))

    def aliases(self, name: str | None = None) -> list[Alias]:
        """The declarations, oldest first: all, or those of one entity or relation."""
        with self._session.snapshot() as contents:
            names = contents.transaction.names
            if name is None:
                return names.declarations()
            checked_text(name, "name")
            return [
                found for kind in get_args(Kind) for found in names.touching(kind, names.referent(kind, name).names)
            ]

    def suggest_aliases(self, entity: str | None = None, *, progress: Progress = no_progress) -> list[Twin]:
        """Likely undeclared aliases with their evidence, the surest first."""
        return alias.suggest(self._session, None if entity is None else checked_text(entity, "entity"), progress)

    def lookup(
        self, subject: str, relation: str, *, typos: bool = False, threshold: float | None = None
    ) -> Match | None:
        """The fact's value, or None. Of several values, the oldest.

        `threshold` is the least cosine that answers: between relations under entity retrieval, and between keys
        under flat. With `typos`, an unknown subject is read as the one stored name that is a slip away.
        """
        return self._lookups([(subject, relation)], typos, threshold)[0]

    def lookup_many(
        self, queries: Iterable[Sequence[str]], *, typos: bool = False, threshold: float | None = None
    ) -> list[Match | None]:
        """`lookup` for each (subject, relation), in order, with the queries and embeddings batched."""
        return self._lookups(queries, typos, threshold)

    def _lookups(self, queries: Iterable[Sequence[str]], typos: bool, threshold: float | None) -> list[Match | None]:
        if threshold is not None:
            checked_number(threshold, "threshold", -1, 1)
        return lookup.look_up(self._session, checked_queries(queries), threshold, typos=typos)

    def search(self, text: str, k: int = 5, *, exact: bool = False) -> list[Match]:
        """The `k` triplets whose keys are nearest to a free-text question. `exact` scans even a large namespace."""
        checked_text(text, "question", MAX_VALUE)
        return lookup.search(self._session, text, int(checked_number(k, "k", 1, MAX_RESULTS)), exact=exact)

    def triplets(self) -> Iterator[Triplet]:
        """Every triplet as written, oldest first. Read in pages, so it holds no transaction open."""
        last_id = 0
        while rows := self.rows(last_id):
            yield from (row.triplet for row in rows)
            last_id = rows[-1].id

    def rows(self, after: int = 0, limit: int = MAX_RESULTS) -> list[Row]:
        """A page of triplets with their ids and sources: those whose ids follow `after`."""
        with self._session.read() as contents:
            return contents.transaction.rows.after(*checked_page(after, limit))


def _group(kind: Kind, name: str, others: Sequence[str]) -> alias.AliasGroup:
    if not others:
        raise InvalidInput("give at least one other name")
    return kind, checked_text(name, "name"), [checked_text(other, "alias") for other in others]


def _columns(given: Sequence[str] | None) -> list[str] | None:
    return (
        None if given is None else [checked_text(c, "column") for c in ([given] if isinstance(given, str) else given)]
    )
