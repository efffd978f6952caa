"""One entry of the map for each table, with the reasons for it."""

from dataclasses import replace
from typing import NamedTuple

from forgetdb.datamap.tables import ARROW, DataMap, TableMap
from forgetdb.postgres.attached.catalog import Catalog
from forgetdb.proposing import threads, words
from forgetdb.proposing.ownership import Ownership
from forgetdb.proposing.people import Identity, extensions, identity_of, names_in
from forgetdb.proposing.references import Reference, References
from forgetdb.proposing.samples import Field, Sample
from forgetdb.tables.attached.proposals import proposal
from forgetdb.tables.libraries import ANY_TABLE, LIBRARIES, side_tables
from forgetdb.tables.mapped.layout import Layout, Table
from forgetdb.tables.threads.messages import ROLES

_WHOSE = "Conversations. A thread goes whole with its owner, and any other loses what it says of them."
_NOBODYS = (
    "Conversations, and nothing shows whose they are. Write an owner, such as "
    '"{0} = user-{{}}-* -> users.id" or "{0} -> chats.thread_id". Until then they lose only what mentions the person.'
)


class Entry(NamedTuple):
    table: TableMap | None
    """None for one that the map cannot cover."""
    comments: list[str]
    columns: dict[str, str]


def entries(catalog: Catalog) -> dict[str, Entry]:
    layout = Layout(catalog, DataMap({}))
    tables = [table for table in layout.tables.values() if table.relation.kind in "rp" and table.is_readable]
    catalog.lock_for_reading(table.relation for table in tables)
    proposer = _Proposer(layout, {table.label: Sample(table) for table in tables})
    found = {
        label: Entry(*proposer.entry(table), layout.schema.columns[label]) for label, table in layout.tables.items()
    }
    return dict(sorted(found.items(), key=lambda each: _interest(each[1].table)))


def _interest(table: TableMap | None) -> int:
    return (
        0
        if not table
        else 1
        if table.is_person
        else 2
        if table.owner or table.maybe_owner
        else 3
        if table.personal
        else 4
    )


def _written(references: list[Reference]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(reference.written for reference in references))


def _names(fields: list[Field]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.name for each in fields))


class _Proposer:
    def __init__(self, layout: Layout, samples: dict[str, Sample]) -> None:
        self._layout, self._samples, schema = layout, samples, layout.schema
        proposals = {label: proposal(layout.catalog, sample.relation) for label, sample in samples.items()}
        self._read = {t: p for t, p in proposals.items() if p.vector or p.thread or p.source or p.layout != "table"}
        """How the text is read in the tables where a row's columns are not all there is to it."""
        self._parts = {
            part.label: label
            for label, read in self._read.items()
            if read.thread
            for part in side_tables(layout.catalog, samples[label].relation, read.layout)
        }
        plain = (s for t, s in samples.items() if proposals[t].layout == "table" and t not in self._parts)
        people = {sample.label: identity for sample in plain if (identity := identity_of(sample, schema))}
        people |= {label: Identity() for label in extensions(schema, people) if label in samples}
        finder = References(schema, samples, people)
        self._references = {label: self._of_the_application(label, finder.of(samples[label])) for label in samples}
        self._ownership = Ownership(schema, samples, people, self._references)
        self._books = self._find_books()
        self._heads = {
            reference.target: label
            for label, read in self._read.items()
            for reference in self._references[label]
            if reference.written == read.thread and reference.target and layout.tables[reference.target].holds_only_keys
        }
        """The tables that hold nothing but the ids of another's threads."""

    def _of_the_application(self, label: str, references: list[Reference]) -> list[Reference]:
        """An id or an address in a message or in an agent's state may be anybody's."""
        read = self._read.get(label)
        if not (read and read.thread):
            return [] if label in self._parts else references
        labels = LIBRARIES.get(read.layout, ANY_TABLE).labels
        if read.layout == "table":
            return [each for each in references if not _is_in_a_message(each.fields[0], self._samples[label])]
        # Another table's threads may be numbered too.
        return [
            r
            for r in references
            if r.fields[0].path[0] == labels
            or (not (r.suffix and r.fields[0].share(str.isdecimal)) and r.fields[0].name == read.thread)
        ]

    def _find_books(self) -> set[str]:
        """The tables that an accountant needs, with those that they belong to and those that itemise them."""
        ownership, samples = self._ownership, self._samples
        owned = {
            t
            for t in ownership.personal - ownership.people.keys() - ownership.parts
            if not samples[t].says(words.NOT_BOOKS)
        }
        books = {label for label in owned if any(map(_is_money, samples[label].columns.values()))}
        # A summary of one person's spending is a profile, and a text with a price on it is still a text.
        profiles = {
            t
            for t in books
            if any(map(ownership.is_one_to_one, ownership.links[t].owner)) and not samples[t].says(words.BOOKS)
        }
        books = {
            label for label in books - profiles if label not in self._read and not samples[label].is_a(words.WRITINGS)
        }
        pairs = [
            (label, each.target) for label in owned for each in ownership.links[label].owner if each.target in owned
        ]
        books |= {parent for child, parent in pairs if child in books and samples[parent].says(words.BOOKS)}
        return books | {
            child
            for child, parent in pairs
            if parent in books and not _has_free_text(samples[child]) and samples[child].says(words.BOOKS)
        }

    def entry(self, table: Table) -> tuple[TableMap | None, list[str]]:
        if table.relation.kind == "f":
            return None, [
                "It is a foreign table. Forget in the database that holds it, and then write personal = false."
            ]
        if not table.is_readable:
            return None, ["The database role cannot read all of it. Grant that, and propose again."]
        if table.relation.kind == "m":
            return TableMap(erase="refresh"), ["A materialised view: it is refreshed when a forget changes its tables."]
        if head := self._parts.get(table.label):
            return TableMap(), [f"Its rows go with the threads of {head}."]
        sample, links = self._samples[table.label], self._ownership.links[table.label]
        entry = TableMap(
            owner=_written(links.owner),
            maybe_owner=_written(links.maybe_owner),
            points_to=_written(links.points_to),
            owns=_written(links.owns),
            text=_names([each for each in sample.columns.values() if each.is_prose and not each.column.is_generated]),
        )
        if identity := self._ownership.people.get(table.label):
            entry, comments = self._of_people(entry, sample, identity)
        elif table.label in self._ownership.personal:
            entry, comments = self._of_owned_rows(entry, sample)
        elif entry.points_to or table.label in (*self._read, *self._heads) or self._may_mention(sample):
            comments = ["Nobody owns these rows. A mention of someone forgotten is cut from their text."]
        else:
            return TableMap(personal=False), []
        inferred = [each.fields[0].name for each in (*links.owner, *links.points_to, *links.owns) if each.suffix]
        comments += [f"No constraint declares {', '.join(inferred)}; its name and its values show the link."] * bool(
            inferred
        )
        entry = self._with_threads(self._with_vectors(entry, table.label, comments), sample, comments)
        return entry, [*comments, *dict.fromkeys(links.comments)]

    def _may_mention(self, sample: Sample) -> bool:
        """Whether a table's text may mention people. A catalogue of short titles, which others refer to, does not."""
        fields = [each for each in sample.columns.values() if each.column.kind in ("text", "json", "binary")]
        is_linked = any(sample.label in (key.table, key.target) for key in self._layout.schema.foreign_keys)
        is_referred_to = any(key.target == sample.label for key in self._layout.schema.foreign_keys)
        has_names = any(
            len(name) > 1 or name[0].says(words.PEOPLE | words.OWNING) or not is_referred_to
            for name in names_in(sample)
        )
        return bool(fields) and (not is_linked or has_names or _has_free_text(sample))

    def _of_people(self, entry: TableMap, sample: Sample, identity: Identity) -> tuple[TableMap, list[str]]:
        entry = replace(
            entry,
            is_person=True,
            name=_names(identity.name),
            other_names=_names(identity.other_names),
            identifiers=_names([*identity.emails, *identity.others]),
        )
        theirs = {each.path[0] for each in identity.fields}
        rest = [each for each in sample.columns.values() if each.name not in (*theirs, *sample.relation.key)]
        if identity.is_contact:
            kept = [each for each in rest if not each.says(words.CONTACTS) or each.column.is_foreign]
            comment = "Each row is a firm's, with a contact person. Only the person's columns are erased."
            return replace(entry, erase="anonymise", keep=_names(kept)), [comment]
        links = self._ownership.links
        pointing = (each for label in links for each in links[label].points_to)
        in_books = (each for label in self._books for each in links[label].owner)
        if not any(each.target == sample.label for each in (*pointing, *in_books)):
            return entry, ["Each row is a person."]
        kept = [
            each
            for each in rest
            if each.says({"role", "status", "type"}) and _is_a_state(each) and len(each.words) == 1
        ]
        comment = "Each row is a person. It is anonymised, because rows that stay refer to it."
        return replace(entry, erase="anonymise", keep=_names(kept)), [comment]

    def _of_owned_rows(self, entry: TableMap, sample: Sample) -> tuple[TableMap, list[str]]:
        if sample.label in self._ownership.parts:
            return entry, ["A row goes with the rows that point to it, unless someone else's does too."]
        if sample.label not in self._books:
            return entry, []
        references = self._references[sample.label]
        impersonal = {
            f
            for each in references
            if each.target and each.target not in self._ownership.personal - self._books
            for f in each.fields
        }
        pointers = {
            f for each in self._ownership.links[sample.label].points_to if each.suffix == "" for f in each.fields
        }
        owning = {f for each in self._ownership.links[sample.label].owner for f in each.fields}
        kept = [
            each
            for each in sample.columns.values()
            if each.name not in sample.relation.key and each not in owning and not each.column.is_generated
            if not each.says(words.SENSITIVE) and (each in impersonal | pointers or _is_accounting(each, sample))
        ]
        comment = 'These look like the books, so sums, dates and states stay. Write erase = "delete" if they need not.'
        return replace(entry, erase="anonymise", keep=_names(kept)), [comment]

    def _with_vectors(self, entry: TableMap, label: str, comments: list[str]) -> TableMap:
        if not (read := self._read.get(label)) or read.thread:
            return entry
        if read.vector or LIBRARIES.get(read.layout, ANY_TABLE).beside:
            comments.append('Add embedder = "MODEL", or a row that also holds other people\'s text will go to review.')
        entry = replace(
            entry, layout=read.layout, text=read.text, source=read.source, order=read.order, vector=read.vector
        )
        is_linked = entry.owner or entry.maybe_owner or entry.is_person
        return entry if is_linked or not read.owner else replace(entry, owner=(read.owner,))

    def _with_threads(self, entry: TableMap, sample: Sample, comments: list[str]) -> TableMap:
        read, is_a_head = self._read.get(sample.label), sample.label in self._heads
        if entry.is_person or not (is_a_head or (read and read.thread)):
            return entry
        thread = read.thread if read and read.thread else sample.relation.key[0]
        if read and read.thread:
            entry = replace(entry, layout=read.layout, thread=thread, order=read.order, text=())
        owners, people = list(entry.owner), sorted(self._ownership.people.keys() & self._ownership.personal)
        has_an_assistant = any(
            ROLES.get(v.lower()) == "assistant" for c in sample.columns.values() for v in c.values.values()
        )
        # Nobody but the thread's owner has a part in it, whoever else a message names.
        if own := [each for each in entry.points_to if each.partition(ARROW)[0] == thread and has_an_assistant]:
            owners, entry = own, replace(entry, points_to=tuple(each for each in entry.points_to if each not in own))
        elif sample.label in self._heads.values():
            owners.append(thread)
        elif not (owners or entry.maybe_owner) or (read and read.layout != "table"):
            if read and read.owner and not (owners or entry.maybe_owner):
                owners += [read.owner] * (not sample.size or any(each.name == read.owner for each in sample.fields))
            if not any(each.startswith(thread) for each in (*owners, *entry.maybe_owner)):
                owned = sorted(self._ownership.personal - {sample.label})
                owners += threads.owners_of(sample.columns[thread], self._samples, people, owned)
        if not entry.owner and not entry.maybe_owner:
            comments[:] = [_WHOSE if owners else _NOBODYS.format(thread)]
        return replace(entry, owner=tuple(dict.fromkeys(owners)))


def _is_in_a_message(field: Field, sample: Sample) -> bool:
    return not field.is_column and not sample.columns[field.path[0]].says({"meta", "metadata"})


def _has_free_text(sample: Sample) -> bool:
    columns = sample.columns.values()
    return any(
        each.is_prose or each.is_email or each.is_phone or each.column.kind in ("json", "binary") for each in columns
    )


def _is_number(each: Field) -> bool:
    return each.column.kind == "integer" or each.column.base.startswith(("numeric", "money", "real", "double"))


def _is_money(each: Field) -> bool:
    """Whether a column holds money. A whole number does only if its name says nothing else, as total_votes does."""
    is_plain = each.column.kind != "integer" or set(each.words) <= words.MONEY | words.BOOKS | {"in", "unit", "grand"}
    return each.column.base == "money" or (_is_number(each) and each.says(words.MONEY) and is_plain)


def _is_a_state(each: Field) -> bool:
    return each.column.kind in ("text", "label", "integer") and not each.is_prose and not each.is_email


def _is_accounting(each: Field, sample: Sample) -> bool:
    column = each.column
    if column.kind == "time" or column.base in ("boolean", "money") or column.base.startswith("numeric"):
        return not each.is_phone
    is_its_number = "number" in each.words and set(each.words) <= {"number", *sample.words}
    is_the_product = each.says({"product", "title"}) and any(
        c.says({"quantity", "qty"}) for c in sample.columns.values()
    )
    return (
        column.kind == "label"
        or is_its_number
        or is_the_product
        or (each.says(words.ACCOUNTING) and (_is_a_state(each) or _is_number(each)))
    )
