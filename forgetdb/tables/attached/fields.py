"""A mapping, checked against its table as that is now."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product

from forgetdb.data.attachments import Attachment
from forgetdb.datamap.rows import FieldPath
from forgetdb.postgres.attached.catalog import Catalog, Relation
from forgetdb.postgres.attached.table_rows import TableRows
from forgetdb.postgres.attached.table_vectors import Beside, TableVectors
from forgetdb.support.errors import TableError
from forgetdb.tables.attached.cells import cells_of, lies_in
from forgetdb.tables.libraries import ANY_TABLE, LIBRARIES, side_tables
from forgetdb.tables.libraries.library import Library, Values

_SAMPLE = 20
_JOINTS = {"blank lines": "\n\n", "lines": "\n", "spaces": " ", "colons": ": ", "full stops": ". "}
_PREFIXES = ("", "passage: ", "search_document: ")
"""Those that the E5 and Nomic models are trained with."""
WITH_LABELS = "text after the metadata "
"""Begins the name of a recipe that goes on with a JSON list of keys."""


def path_of(relation: Relation, field: str) -> FieldPath:
    """Finds the path of a field. A column's name may itself have dots, and may be given in other capitals."""
    steps = field.split(".")
    for length in range(len(steps), 0, -1):
        name = ".".join(steps[:length])
        alike = [column for column in relation.columns if column.casefold() == name.strip('"').casefold()]
        if name in relation.columns or len(alike) == 1:
            return (name if name in relation.columns else alike[0], *steps[length:])
    raise TableError(f"{relation.label} has no column {field!r}; attach it with the columns that it has now")


class Fields:
    def __init__(
        self, catalog: Catalog, relation: Relation, attachment: Attachment, structure: Sequence[FieldPath] | None = None
    ) -> None:
        """`structure` are the fields that a data map deals with, and that are not read as text."""
        self.attachment, self.relation, self.label = attachment, relation, relation.label
        self.is_mapped, self.structure = structure is not None, structure or ()
        library = LIBRARIES.get(attachment.layout, ANY_TABLE)
        self.library: Library = library
        self.may_rekey = True
        """Whether a key that is the hash of its row's text is made anew when that is cut."""
        path = partial(path_of, relation)
        self.key = [path(name)[0] for name in attachment.key]
        self.text = list(map(path, attachment.text))
        self.owner, self.source, self.order = (
            path(field) if field else None for field in (attachment.owner, attachment.source, attachment.order)
        )
        within = (*self.text, self.owner, self.source, self.order, *self.structure, *library.derived)
        self.documents = {text for text in self.text if not any(f != text and lies_in(f or (), text) for f in within)}
        """Fields that are read as one text even if they hold JSON, so that a whole object can be cut from them."""
        self.vector = path(attachment.vector)[0] if attachment.vector else None
        mapped = (*self.text, *map(path, attachment.metadata), self.owner, self.source)
        textual = (name for name in self.key if relation.columns[name].kind == "text" and (name,) not in self.structure)
        self.searched = list(dict.fromkeys((*(each[0] for each in mapped if each), *textual)))
        others = (name for name in relation.of_kind("vector", "floats") if name != self.vector)
        self.opaque = [*library.opaque, *others]
        self.probed = [name for name in relation.of_kind("binary", "tsvector") if relation.columns[name].is_readable]
        """Columns that are searched for names, and cannot be read as text."""
        hashes = (
            c.name
            for c in relation.columns.values()
            if c.type in ("uuid", "bytea") and c.is_readable and not c.is_foreign
        )
        read = dict.fromkeys((*self.searched, *self.key, *(self.order or ())[:1], *hashes))
        where = {path(field): value for field, value in attachment.where.items()}
        self._refuse_unreadable([*read, *(each[0] for each in where)])
        self.rows = TableRows(catalog, relation, self.key, list(read), self.searched, where, self.opaque)
        self.side = next(iter(side_tables(catalog, relation, attachment.layout)), None)
        self.vectors = TableVectors(self.rows, self.vector) if self.vector else None
        if self.side and library.beside:
            self._refuse_hidden(self.side)
            self.vectors = TableVectors(self.rows, library.beside[1], Beside(self.side, library.beside[2]))
        self.recipes = self._recipes()

    def _refuse_unreadable(self, columns: Iterable[str]) -> None:
        relation = self.relation
        if not relation.is_reachable or not all(relation.columns[name].is_readable for name in columns):
            raise TableError(f"the database role may not read {self.label}; GRANT SELECT, UPDATE, DELETE on it")
        self._refuse_hidden(relation)

    @staticmethod
    def _refuse_hidden(relation: Relation) -> None:
        if relation.hides_rows:
            raise TableError(
                f"row-level security may hide rows of {relation.label} from the database role; "
                "use a role with BYPASSRLS, or give this one a policy USING (true)"
            )

    @property
    def is_disposable(self) -> bool:
        """Whether a row is there for its text alone, and so has no use without it."""
        plain = {*self.key, *(each[0] for each in (*self.text, self.owner, self.source, self.order) if each)}
        rest = set(self.relation.of_kind("text", "label", "integer", "other", "binary")) - plain
        return self.library is not ANY_TABLE or (self.vector is not None and not rest)

    @property
    def is_profile(self) -> bool:
        """Whether each row is its owner's own record, as in a table of customers."""
        return self.owner is not None and [*self.owner] == self.key

    @property
    def unread(self) -> list[str]:
        """Every column that can hold text and is not read as text. A library's `tsvector` is made from its text."""
        names = self.relation.of_kind("text", "json", "label", "binary")
        names += self.relation.of_kind("tsvector") if self.library is ANY_TABLE else []
        columns = [f"{self.label}.{name}" for name in names if name not in self.searched and not self.is_mapped]
        return columns + [f"{self.label} where {field} has another value" for field in self.attachment.where]

    def lasting_hashes(self) -> list[str]:
        """The fields that are hashes of a text, and stay as they are when it is cut. A few rows show them."""
        sample = [] if self.may_rekey else self.rows.sample(_SAMPLE)
        is_hashed = any(self.library.is_keyed_by_hash(json.loads(row.document)) for row in sample)
        fields = [*self.key[:1] * is_hashed, *filter(None, [self.attachment.source] * self.library.has_hashed_sources)]
        return [f"{self.label}.{field}" for field in fields]

    def _joined(self, fields: list[FieldPath], joint: str, prefix: str, values: Values, _: str) -> str:
        cells = [cell for cell in cells_of(json.dumps(values), self.documents) if cell.kind == "string" and cell.value]
        text = joint.join(cell.value for field in fields for cell in cells if lies_in(cell.path, field))
        return text and prefix + text

    def _recipes(self) -> dict[str, Callable[[Values, str], str | None]]:
        """The ways in which an application may have put a row to its embedder, the likeliest first."""
        ways = {"text": (self.text, "\n\n")}
        if len(self.text) > 1:
            ways = {f"text joined by {name}": (self.text, joint) for name, joint in _JOINTS.items()}
            ways |= {f"{'.'.join(field)} alone": ([field], "\n\n") for field in self.text}
        joined: dict[str, Callable[[Values, str], str | None]] = {
            name + f", after {prefix!r}" * bool(prefix): partial(self._joined, *ways[name], prefix)
            for prefix, name in product(_PREFIXES, ways)
        }
        return self.library.recipes | ({} if self.side else joined)

    def embedded_text(self, document: str, slot: str, recipe: str | None = None) -> str | None:
        """What a vector is made from. None if the row is not as the recipe expects."""
        name = recipe or self.attachment.recipe or next(iter(self.recipes))
        try:
            if name.startswith(WITH_LABELS) and self.library.with_labels:
                return self.library.with_labels(json.loads(name.removeprefix(WITH_LABELS)), json.loads(document), slot)
            return self.recipes[name](json.loads(document), slot)
        except (LookupError, TypeError, ValueError, AttributeError):
            return None
