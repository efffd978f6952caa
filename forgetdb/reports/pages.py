"""What a page is made of, and its rendering. Every text is escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from forgetdb.formats.files import writing
from forgetdb.support.resources import data_folder

if TYPE_CHECKING:
    import jinja2

Audience = Literal["both", "terminal", "page"]
"""A page is passed around, and so leaves out what gives erased text away. A terminal leaves out what is too wide."""


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    """A cell of None is shown as "not measured"."""
    note: str = ""
    audience: Audience = "both"


class Entry(NamedTuple):
    id: str
    fields: Sequence[str]
    reason: str
    group: str
    notes: Sequence[str]
    context: Sequence[str]


@dataclass(frozen=True, slots=True)
class Listing:
    """Records with their reasons. A terminal shows `most` for each reason."""

    title: str
    rows: Sequence[Entry]
    most: int | None = None
    audience: Audience = "both"


class Point(NamedTuple):
    x: float
    y: float
    label: str


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: dict[str, list[Point]]
    note: str = ""
    audience: Audience = "page"


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    ok: bool
    verdict: str
    remarks: Sequence[str] = ()
    sections: Sequence[Table | Listing | Chart] = ()
    advice: Sequence[str] = ()


def template(name: str) -> "jinja2.Template":
    import jinja2  # slow to import, and most commands write no page

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(data_folder("audit")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(name)


def save(content: Page | Chart, path: Path) -> None:
    """A page as HTML, or a chart alone as SVG."""
    name, role = ("report.html", "page") if isinstance(content, Page) else ("chart.svg", "chart")
    with writing(path) as file:
        file.writelines(template(name).generate({role: content}))
