"""The shapes of requests."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, StrictBool, StrictInt, Tag, model_validator

from forgetdb import Status
from forgetdb.support.thresholds import CUT_FROM, REVIEW_FROM

MAX_BATCH = 1_000
MAX_DECISIONS = 50_000

Name = Annotated[str, Field(min_length=1, max_length=1_000)]
Value = Annotated[str, Field(min_length=1, max_length=100_000)]
Batch = Field(max_length=MAX_BATCH)
Cosine = Annotated[float, Field(ge=-1, le=1, strict=True)]
Probability = Annotated[float, Field(ge=0, le=1, strict=True)]


class Body(BaseModel):
    # A misspelt "relation" that was ignored would widen a forget to the whole entity.
    model_config = ConfigDict(extra="forbid")


class NewTriplet(Body):
    subject: Name
    relation: Name
    object: Value
    source: Name | None = None
    owner: Name | None = None


# Told apart beforehand, so that an error is about the form that was sent.
EitherTriplet = Annotated[
    Annotated[NewTriplet, Tag("object")] | Annotated[tuple[Name, Name, Value], Tag("list")],
    Discriminator(lambda given: "list" if isinstance(given, list | tuple) else "object"),
]


class NewTriplets(Body):
    triplets: Annotated[list[EitherTriplet], Batch]
    source: Name | None = None
    owner: Name | None = None


Text = Annotated[str, Field(min_length=1)]


class NewText(Body):
    text: Text
    source: Name | None = None
    owner: Name | None = None
    id: Name | None = None
    metadata: dict[str, Any] | None = None
    append: StrictBool = False
    format: Name | None = None


class Documents(Body):
    documents: Annotated[list[Name], Batch]


class PassageFilter(Body):
    source: Name | None = None
    owner: Name | None = None


class PassagePage(PassageFilter):
    document: Name | None = None
    after: Annotated[StrictInt, Field(ge=0, le=10**18)] = 0
    limit: Annotated[StrictInt, Field(ge=1, le=MAX_BATCH)] = 100


class TextSearch(PassageFilter):
    text: Value
    k: Annotated[StrictInt, Field(ge=1, le=MAX_BATCH)] = 5
    exact: StrictBool = False


class Screened(Body):
    text: str
    doubtful: StrictBool = False
    format: Name | None = None


class NewEntity(Body):
    id: Name
    names: Annotated[list[Name], Batch] = []
    identifiers: Annotated[list[Name], Batch] = []


class Unregister(Body):
    id: Name
    texts: Annotated[list[Name], Batch] = []


class EntityPage(Body):
    name: Name | None = None
    after: Annotated[StrictInt, Field(ge=0, le=10**18)] = 0
    limit: Annotated[StrictInt, Field(ge=1, le=MAX_BATCH)] = 100


class Aliases(Body):
    name: Name
    aliases: Annotated[list[Name], Field(min_length=1, max_length=MAX_BATCH)]
    kind: Literal["entity", "relation"] = "entity"


class Rule(Body):
    relation: Name
    path: Annotated[list[Name], Field(min_length=1, max_length=3)]


class OptionalName(Body):
    name: Name | None = None


class Key(Body):
    subject: Name
    relation: Name


class LookupOptions(Body):
    typos: StrictBool = False
    threshold: Cosine | None = None


class Lookup(Key, LookupOptions):
    pass


class Lookups(LookupOptions):
    queries: Annotated[list[Key], Batch]


class Search(Body):
    text: Value
    k: Annotated[StrictInt, Field(ge=1, le=MAX_BATCH)] = 5
    exact: StrictBool = False


class Target(Body):
    entity: Name | None = None
    relation: Name | None = None
    object: Value | None = None
    source: Name | None = None
    closure: Literal["row", "alias", "radius", "wide", "ball", "deep"] = "radius"
    radius: Annotated[Cosine, Field(ge=0)] = 0.6
    cut_from: Probability = CUT_FROM
    review_from: Probability = REVIEW_FROM
    threads: Annotated[list[Name], Field(max_length=MAX_DECISIONS)] = []


Refs = Annotated[list[StrictInt | Name], Field(max_length=MAX_DECISIONS)]
Reference = Annotated[str, Field(min_length=1, max_length=200)]


class Decisions(Body):
    delete: Refs = []
    keep: Refs = []


class ForgetOptions(Target):
    review: Literal["report", "delete", "keep"] = "report"
    reviewer: StrictBool = Field(False, description="Let the model that the service was started with decide doubts.")
    force: StrictBool = False
    scrub: StrictBool = False
    confirm_name: StrictBool = False
    reference: Reference | None = None


class Forget(ForgetOptions, Decisions):
    check: StrictBool = Field(False, description="Has no effect: the receipt is returned whatever its status.")
    basis: str | None = Field(None, description="A plan's basis. The forget is refused if that plan has changed.")

    @model_validator(mode="after")
    def _decides_on_a_plan(self) -> "Forget":
        if (self.delete or self.keep) and self.basis is None:
            raise ValueError("delete and keep decide rows of a plan, and need its basis")
        return self


class Allow(OptionalName):
    source: Name | None = None


class Verify(Body):
    entity: Name | None = None
    relations: Annotated[list[Name], Batch] = []
    # The library also takes a file's path here, which a caller must not be able to give.
    head: Annotated[str, Field(pattern=r"^[0-9]{1,18}:([0-9a-f]{64})?$")] | None = None
    finish: StrictBool = False
    changed: StrictBool = False
    sweep: StrictBool = False
    accept: Annotated[list[Name], Batch] = []


class Scrub(Body):
    attached: StrictBool = False


class OfEntity(Body):
    entity: Name | None = None


class Export(OfEntity):
    format: Literal["jsonl", "json", "csv", "tsv"] = "jsonl"
    held: StrictBool = False


class Newest(Body):
    before: Annotated[StrictInt, Field(ge=0, le=10**18)] | None = None
    limit: Annotated[StrictInt, Field(ge=1, le=MAX_BATCH)] = 100


class ReceiptPage(OfEntity, Newest):
    reference: Name | None = None


class RequestPage(Newest):
    search: Name | None = None
    status: Status | None = None
    needs: Literal["failure", "returned", "review", "due", "scrub"] | None = None


class Referenced(Body):
    reference: Name


class Withdrawal(Referenced, OfEntity):
    pass


class Certify(Referenced, OfEntity):
    format: Literal["json", "html"] = "json"
    all_namespaces: StrictBool = False


class NewHold(OfEntity):
    relation: Name | None = None
    source: Name | None = None
    reason: Reference
    until: Name | None = None


class Release(Body):
    hold: Name | None = None


class MapFile(Body):
    """An embedder is given on the command line, since it makes the server load a model or call a URL."""

    text: Annotated[str, Field(max_length=2_000_000)]
    index: StrictBool = False


class Table(Body):
    table: Name


class Mapping(Table):
    """An embedder is given on the command line, since it makes the server load a model or call a URL."""

    key: list[Name] | None = None
    text: list[Name] | None = None
    metadata: list[Name] | None = None
    owner: str | None = None
    source: str | None = None
    thread: str | None = None
    order: str | None = None
    vector: str | None = None
    where: dict[Name, Name | StrictInt | StrictBool] | None = None
    index: StrictBool = False
