"""A Model Context Protocol server. Needs the `mcp` extra."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from forgetdb import Excerpt, ForgetDB, ForgetDBError, Item, as_json

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_DESTROYS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
MOST_ROWS_SHOWN = 500
_KEPT_SHOWN = 10
_OPEN_PLANS = 32


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ForgetDBError as error:
        raise ToolError(str(error)) from None


def _rows(items: Iterable[Item | Excerpt]) -> list[dict[str, object]]:
    return [
        {"id": item.id, **dict[str, str](item.fields), "reason": item.reason, "group": item.group} for item in items
    ]


def _of(excerpts: Iterable[Excerpt], decision: str) -> list[Excerpt]:
    return [excerpt for excerpt in excerpts if excerpt.decision == decision and not excerpt.held]


def create_server(db: ForgetDB) -> MCPServer:
    # The SDK logs tool errors, which may quote names.
    server = MCPServer("forgetdb", version=version("forgetdb"), log_level="CRITICAL")
    # A request and its digest, and none of its rows: this must not become a cache of erased facts.
    shown: dict[str, tuple[tuple[str, str | None, str | None], str]] = {}

    @server.tool(annotations=_ADDS)
    def remember(
        subject: str = "",
        relation: str = "",
        object: str = "",
        source: str | None = None,
        owner: str | None = None,
        text: str = "",
    ) -> dict[str, Any]:
        """Store free `text`, or else one fact. `suppressed` counts what was refused because it was forgotten.

        `owner` is the id of the person that it belongs to, and is forgotten with.
        """
        if text and (subject or relation or object):
            raise ToolError("give either a text, or a subject, a relation and an object")
        with _explained():
            if text:
                return dict(as_json(db.add_text(text, source=source, owner=owner, append=source is not None)))
            return dict(as_json(db.add(subject, relation, object, source=source, owner=owner)))

    @server.tool(annotations=_DESTROYS)
    def replace(subject: str, relation: str, object: str, owner: str | None = None) -> dict[str, Any]:
        """Correct a fact: this value takes the place of the old ones."""
        with _explained():
            return dict(as_json(db.replace(subject, relation, object, owner=owner)))

    @server.tool(annotations=_ADDS)
    def register(id: str, names: list[str] | None = None, identifiers: list[str] | None = None) -> dict[str, Any]:
        """Say which names, e-mail addresses and telephone numbers a person's id stands for."""
        with _explained():
            return dict(as_json(db.register(id, names=names or (), identifiers=identifiers or ())))

    @server.tool(annotations=_DESTROYS)
    def unregister(id: str, texts: list[str] | None = None) -> dict[str, Any]:
        """Take names or identifiers from an id, or else its whole registration. This forgets no fact."""
        with _explained():
            return {"removed": db.unregister(id, *texts or ())}

    @server.tool(annotations=_READS)
    def entities(name: str | None = None, after: int = 0) -> dict[str, Any]:
        """List the registered entities with this id, name or identifier, or a page of all."""
        with _explained():
            return {"entities": as_json(db.entities(name, after=after, limit=MOST_ROWS_SHOWN))}

    @server.tool(annotations=_READS)
    def lookup(subject: str, relation: str) -> dict[str, Any]:
        """Look up one fact about a named entity. `match` is null if it is unknown."""
        with _explained():
            return {"match": as_json(db.lookup(subject, relation))}

    @server.tool(annotations=_READS)
    def search(text: str, k: int = 5) -> dict[str, Any]:
        """Find the facts and the remembered texts nearest to a question. They may be about other entities."""
        with _explained():
            return {"matches": as_json(db.search(text, k)), "passages": as_json(db.search_text(text, k))}

    @server.tool(annotations=_READS)
    def plan(entity: str, relation: str | None = None, object: str | None = None) -> dict[str, Any]:
        """Show what forgetting an entity, or one of its facts, would delete. Changes nothing.

        Show the plan to the user. If they agree, pass its `plan_id` to `forget`.
        """
        with _explained():
            made = db.plan(entity, relation, object)
        if (size := len(made.delete) + len(made.review) + len(made.unlabel) + len(made.excerpts)) > MOST_ROWS_SHOWN:
            raise ToolError(f"the plan has {size:,} rows, too many to show here; an admin can run `forgetdb forget`")
        for oldest in list(shown)[: 1 - _OPEN_PLANS]:
            shown.pop(oldest, None)
        shown[plan_id := secrets.token_urlsafe(12)] = (entity, relation, object), made.basis
        return {
            "plan_id": plan_id,
            "delete": _rows([*made.delete, *_of(made.excerpts, "delete")]),
            "review": _rows([*made.review, *_of(made.excerpts, "review")]),
            "lose_a_source_label": _rows(made.unlabel),
            "aliases_erased": [alias._asdict() for alias in made.aliases],
            "kept_nearby": _rows(sorted(made.kept, key=lambda item: -(item.cosine or 0))[:_KEPT_SHOWN]),
            "registrations_erased": [registration._asdict() for registration in made.registrations],
            "held": _rows([*made.held, *(excerpt for excerpt in made.excerpts if excerpt.held)]),
            "can_be_inferred_from": [chain.description for chain in made.derivations],
            "warnings": made.warnings,
            "suggestions": made.suggestions,
            "needs_confirming": made.needs_confirming,
        }

    @server.tool(annotations=_DESTROYS)
    def forget(
        plan_id: str,
        delete: list[int | str] | None = None,
        keep: list[int | str] | None = None,
        confirm_name: bool = False,
        reference: str | None = None,
    ) -> dict[str, Any]:
        """Apply a plan that `plan` returned, and audit the result. This cannot be undone.

        `delete` and `keep` decide rows under the plan's `review`, by id or group. Only the statuses `verified`
        and `not_found` mean that the store has forgotten. Set `confirm_name` once the user has said that a name
        which the plan doubted is spelled right. `reference` is the request's, such as a ticket number.
        """
        if plan_id not in shown:
            raise ToolError("no open plan has that id; call `plan` first")
        request, basis = shown[plan_id]
        with _explained():
            made = db.plan(*request)
            made.confirm(basis)
            doubtful: list[Item | Excerpt] = [*made.review, *_of(made.excerpts, "review")]
            if not {*(delete or ()), *(keep or ())} <= {ref for item in doubtful for ref in (item.id, item.group)}:
                raise ToolError("`delete` and `keep` take only ids and groups from the plan's `review`")
            made.confirm(basis, delete=delete or (), keep=keep or ())
            receipt = db.forget(made, check=False, confirm_name=confirm_name, reference=reference)
        shown.pop(plan_id, None)
        return {
            "receipt": receipt.id,
            "status": receipt.status,
            "meaning": receipt.status.meaning,
            "deleted": len(receipt.deleted),
            "sentences_cut": len(_of(receipt.excerpts, "delete")),
            "review": _rows([*receipt.review, *_of(receipt.excerpts, "review"), *receipt.audit.survivors]),
            "audit": receipt.audit.summary(),
        }

    return server
