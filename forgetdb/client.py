"""The public face. It checks arguments and hands over to `operations`."""

import copy
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import TracebackType
from typing import Any, Self, get_args

from forgetdb.audit.grid import GridReport
from forgetdb.documents import Document, Passage
from forgetdb.errors import ForgetDBError, InvalidInput
from forgetdb.formats import ledger_file, row_reader, text_files
from forgetdb.formats.files import FilePath, as_path
from forgetdb.formats.prompt_file import read_prompts
from forgetdb.formats.row_reader import Format
from forgetdb.formats.wide import WideColumns, WideRow
from forgetdb.identity.requests import Closure, Request
from forgetdb.identity.twins import Twin
from forgetdb.inputs import (
    MAX_DOCUMENT,
    MAX_NAMESPACE,
    MAX_VALUE,
    checked_choice,
    checked_document,
    checked_entity,
    checked_number,
    checked_owners,
    checked_queries,
    checked_refs,
    checked_source,
    checked_text,
    checked_text_row,
    checked_triplet,
    checked_triplets,
)
from forgetdb.ledger.history import StoredReceipt
from forgetdb.models import Embedder, Reader, reader_for
from forgetdb.operations import (
    add,
    add_text,
    alias,
    allow,
    backup,
    correct,
    entities,
    export,
    forget,
    grid_run,
    lookup,
    overview,
    read_text,
    recovery,
    review,
    scrub,
    verify,
)
from forgetdb.operations.forget import ReviewPolicy
from forgetdb.operations.session import Session
from forgetdb.planning.items import Shown
from forgetdb.planning.plans import Plan
from forgetdb.postgres.embedded.server import holds_store
from forgetdb.postgres.location import locate
from forgetdb.receipt import ForgetIncomplete, Receipt
from forgetdb.records import (
    Alias,
    Counts,
    Entity,
    Head,
    Kind,
    Match,
    Progress,
    Ref,
    Retrieval,
    Row,
    ScrubReport,
    Triplet,
    no_progress,
)
from forgetdb.thresholds import RADIUS

MAX_RESULTS = 1_000


class ForgetDB:
    """One namespace of a store. Safe to share between threads; close it, or use it in a `with` block.

    `target` is a folder, for an embedded Postgres, or a postgresql:// URL. It defaults to FORGETDB_URL, and then
    to a folder in the user's data directory. With `create=False`, a folder that holds no store is an error.
    `model` answers the audit's probes. `embedder` defaults to the one that the store was made with.
    """

    def __init__(
        self,
        target: FilePath | None = None,
        *,
        namespace: str = "default",
        retrieval: Retrieval = "entity",
        model: FilePath | Reader | None = None,
        embedder: FilePath | Embedder | None = None,
        create: bool = True,
    ) -> None:
        self.namespace = checked_text(namespace, "namespace", MAX_NAMESPACE)
        self.retrieval = checked_choice(retrieval, "retrieval", get_args(Retrieval))
        location = locate(target)
        if not create and isinstance(location, os.PathLike) and not holds_store(location):
            raise InvalidInput(f"there is no store in {location}")
        self._session = Session(location, namespace, retrieval, None if model is None else reader_for(model), embedder)
        self._owns_store = True

    def close(self) -> None:
        """An embedded server stops when its last client closes."""
        if self._owns_store:
            self._session.database.close()

    def in_namespace(self, namespace: str) -> Self:
        """A client for another namespace that shares this one's connections and models, and ends with it."""
        other = copy.copy(self)
        other.namespace, other._owns_store = checked_text(namespace, "namespace", MAX_NAMESPACE), False
        other._session = self._session.sibling(namespace)
        return other

    def ping(self) -> None:
        """Raises `StoreUnavailable` unless the database answers."""
        self._session.database.quickly(self.namespace, lambda transaction: transaction.entries.now())

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    # Writing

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
        if file.is_dir() or (format or file.suffix.lower()) in ("text", ".md", ".markdown"):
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

    # Text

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
    ) -> Counts:
        """Store a document as passages, less the sentences that would restore something forgotten.

        It takes the place of the document with this `id`, or else of this source's passages. With `append`, it
        goes on from the source's text instead.
        """
        if append and (source is None or id is not None):
            raise InvalidInput("append needs a source, and no id")
        document = checked_document(text, source, owner, id, metadata)
        return add.add(self._session, [document], embed=embed, progress=no_progress, append=append)

    def add_texts(self, documents: Iterable[Mapping[str, Any]], *, embed: bool = True) -> Counts:
        """Store all or none. Each has a `text`, and may have a `source`, an `owner`, an `id` and `metadata`."""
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
        after, most = _page(after, MAX_RESULTS if limit is None else limit)
        filters = _given(owner=owner, source=source, document=document)
        return read_text.page(self._session, after, limit and most, *filters)

    def search_text(
        self, text: str, k: int = 5, *, owner: str | None = None, source: str | None = None, exact: bool = False
    ) -> list[Passage]:
        """The `k` passages nearest to a question. A search with a filter is always exact."""
        checked_text(text, "question", MAX_VALUE)
        owner, source = _given(owner=owner, source=source)
        return read_text.search(
            self._session, text, int(checked_number(k, "k", 1, MAX_RESULTS)), owner, source, exact=exact
        )

    def screen(self, text: str, *, doubtful: bool = False) -> str:
        """The text, less what `add_text` would cut. With `doubtful`, also less what it would put to review."""
        if isinstance(text, str) and not text.strip():
            return text
        return add_text.screen_text(self._session, checked_text(text, "text", MAX_DOCUMENT), doubtful=doubtful)

    # Entities

    def register(self, id: str, *, names: Iterable[str] = (), identifiers: Iterable[str] = ()) -> Counts:
        """Say which names and identifiers an id stands for. Registering again adds to them."""
        return entities.register(self._session, checked_entity(id, names, identifiers))

    def unregister(self, id: str, *texts: str) -> int:
        """Take names or identifiers from an id, or else its whole registration, and return how many. Rows stay."""
        return entities.unregister(self._session, checked_text(id, "id"), [checked_text(t, "name") for t in texts])

    def entities(self, name: str | None = None, *, after: int = 0, limit: int = MAX_RESULTS) -> list[Entity]:
        """Those with this id, name or identifier; or a page of all, whose positions follow `after`."""
        return entities.listed(
            self._session, None if name is None else checked_text(name, "name"), *_page(after, limit)
        )

    # Names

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

    # Reading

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
            return contents.transaction.rows.after(*_page(after, limit))

    def export(self, path: FilePath, *, format: Format | None = None, entity: str | None = None) -> export.ExportReport:
        """Write every triplet, or everything held about one entity, in a format that `load` reads."""
        file = as_path(path)
        file_format = row_reader.format_of(file, format)
        if entity is None:
            return export.export(self._session, file, file_format)
        return export.export_entity(self._session, file, file_format, entity)

    def status(self) -> overview.StoreStatus:
        """Counts, versions and the chain's head."""
        return overview.status(self._session)

    def namespaces(self) -> list[str]:
        """Every namespace of the store that has been written to."""
        return self._session.database.namespaces()

    # Forgetting

    def plan(
        self,
        entity: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        *,
        source: str | None = None,
        closure: Closure = "radius",
        radius: float = RADIUS,
    ) -> Plan:
        """What `forget` would delete, put to review and keep, each row with its reason. Erases nothing."""
        return forget.plan(self._session, Request(entity, relation, object, source, closure, radius))

    def forget(
        self,
        entity: str | Plan | None = None,
        relation: str | None = None,
        object: str | None = None,
        *,
        source: str | None = None,
        closure: Closure = "radius",
        radius: float = RADIUS,
        review: ReviewPolicy = "report",
        check: bool = True,
        force: bool = False,
        scrub: bool = False,
        confirm_name: bool = False,
    ) -> Receipt:
        """Erase an entity, one of its facts, a source or a `Plan`, and audit the result.

        `review` decides all doubtful rows at once. `force` allows an unusually large erasure. With `check`, an
        audit that does not pass raises `ForgetIncomplete`; the delete stands either way. `confirm_name` says that
        a name which is much like a stored one is not mistyped.
        """
        checked_choice(review, "review", get_args(ReviewPolicy))
        if isinstance(entity, Plan):
            if (relation, object, source, closure, radius) != (None, None, None, "radius", RADIUS):
                raise InvalidInput("a plan already says what to forget, and how")
            request, edited = entity.request, entity
        else:
            request, edited = Request(entity, relation, object, source, closure, radius), None
        receipt = forget.forget(self._session, request, edited, review, force=force, confirm_name=confirm_name)
        if scrub:
            self._scrub_after([receipt])
        if check and not (receipt.status.passed and (receipt.scrub is None or receipt.scrub.ok)):
            raise ForgetIncomplete(receipt)
        return receipt

    def forget_many(self, /, entities: Iterable[str], **options: Any) -> list[Receipt | ForgetDBError]:
        """Forget each entity with a receipt of its own. One that is refused gives its error, and the rest go on.

        `options` are those of `forget`. No status raises, so look at each.
        """
        if isinstance(entities, str):
            raise InvalidInput("the entities must be a list of names")
        options["check"], scrub = False, options.pop("scrub", False)
        outcomes: list[Receipt | ForgetDBError] = []
        for entity in [checked_text(entity, "entity") for entity in entities]:
            try:
                outcomes.append(self.forget(entity, **options))
            except ForgetDBError as error:
                outcomes.append(error)
        if scrub:
            self._scrub_after([outcome for outcome in outcomes if isinstance(outcome, Receipt)])
        return outcomes

    def _scrub_after(self, receipts: Sequence[Receipt]) -> None:
        """The deletes are committed, so a scrub that fails is reported and not raised."""
        try:
            report = self.scrub() if receipts else None
        except ForgetDBError as error:
            report = ScrubReport(blockers=(str(error),))
        for receipt in receipts:
            receipt.scrub = report

    def reviews(self) -> list[Shown]:
        """The rows and excerpts that await a decision."""
        return review.open_items(self._session)

    def review(self, *, delete: Iterable[Ref] = (), keep: Iterable[Ref] = ()) -> Receipt:
        """Decide by id or by group. The receipt is `needs_review` while the same forgets have other rows open."""
        return review.decide(self._session, checked_refs(delete), checked_refs(keep))

    def allow(self, name: str | None = None, *, source: str | None = None) -> StoredReceipt:
        """Let a forgotten entity or source be written again. Nothing erased comes back."""
        if (name is None) == (source is None):
            raise InvalidInput("give either a name or a source")
        checked_text(*((source, "source") if name is None else (name, "name")))
        return allow.allow(self._session, name, source)

    def drop_namespace(self) -> int:
        """Erase every triplet and alias of this namespace, and return how many triplets. Its receipts stay."""
        return recovery.drop_namespace(self._session)

    # Proof and upkeep

    def verify(
        self,
        entity: str | None = None,
        *,
        relations: Sequence[str] = (),
        head: FilePath | None = None,
        finish: bool = False,
        progress: Progress = no_progress,
    ) -> verify.VerifyReport:
        """Check that all that was erased, or all of one entity, is still gone, and that the receipts are whole.

        `relations` names erased relations to replay for `entity`. `head` is an earlier report's `head`, or an
        exported ledger, which the chain must still contain. `finish` completes interrupted audits.
        """
        if entity is not None:
            checked_text(entity, "entity")
        given = [relations] if isinstance(relations, str) else relations
        wordings = [checked_text(relation, "relation") for relation in given]
        expected = None if head is None else _head(head)
        return verify.verify(self._session, entity, wordings, expected, finish=finish, progress=progress)

    def audit(
        self,
        *prompts: FilePath,
        closure: Closure = "radius",
        radius: float = RADIUS,
        top1_anyway: bool = False,
        encoding: str = "utf-8",
        progress: Progress = no_progress,
    ) -> GridReport:
        """Ask the prompts of these files or folders under FULL, DEL-ON and DEL-OFF. The store is left unchanged.

        With `top1_anyway`, a lookup that passes no threshold is answered by the nearest row all the same.
        """
        if not prompts:
            raise InvalidInput("give at least one prompt file")
        asked = [prompt for path in prompts for prompt in read_prompts(as_path(path), encoding)]
        return grid_run.run_grid(self._session, asked, closure, radius, progress, top1_anyway=top1_anyway)

    def erasures(self, after: int = 0, limit: int = MAX_RESULTS) -> list[overview.Erased]:
        """The erasures past a position, oldest first, for purging caches. They hold ids and no text."""
        return overview.erasures(self._session, *_page(after, limit))

    def receipts(self) -> list[StoredReceipt]:
        """The stored receipts, oldest first."""
        return list(self._session.receipts().values())

    def scrub(self, *, wait: float = 5.0) -> ScrubReport:
        """Remove erased bytes from the database's files. Each obstacle is given `wait` seconds to clear."""
        return scrub.scrub(self._session, checked_number(wait, "wait", 0, 86_400))

    def export_ledger(self, path: FilePath) -> str:
        """Write the receipts, which hold no text, to a file, and return the chain's head."""
        return str(recovery.export_ledger(self._session, as_path(path)))

    def apply_ledger(self, path: FilePath | None = None, *, progress: Progress = no_progress) -> recovery.ApplyReport:
        """Take in an exported ledger, if given, and erase again whatever matches a past erasure."""
        return recovery.apply_ledger(self._session, None if path is None else as_path(path), progress)

    def backup(self, path: FilePath) -> None:
        """Write every namespace of a folder store to one file. The key is not in it."""
        backup.backup(self._session, as_path(path))


def _group(kind: Kind, name: str, others: Sequence[str]) -> alias.AliasGroup:
    if not others:
        raise InvalidInput("give at least one other name")
    return kind, checked_text(name, "name"), [checked_text(other, "alias") for other in others]


def _columns(given: Sequence[str] | None) -> list[str] | None:
    return (
        None if given is None else [checked_text(c, "column") for c in ([given] if isinstance(given, str) else given)]
    )


def _given(**texts: str | None) -> list[str | None]:
    return [None if text is None else checked_text(text, what) for what, text in texts.items()]


def _page(after: int, limit: int) -> tuple[int, int]:
    return int(checked_number(after, "after", 0, 1e18)), int(checked_number(limit, "limit", 1, MAX_RESULTS))


def _head(given: FilePath) -> Head:
    if written := re.fullmatch(r"(\d{1,18}):([0-9a-f]{64})?", str(given).strip()):
        return Head(int(written[1]), written[2] or "")
    return ledger_file.read(as_path(given))[1]
