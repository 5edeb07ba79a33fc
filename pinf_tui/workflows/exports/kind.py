"""What an export kind declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, get_args, get_type_hints

from pinf_tui.model.exports import FIGURE_SUFFIXES, TABLE_SUFFIXES, ExportRequest
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.session import Session
from store.records import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Column(NamedTuple):
    name: str
    # str, int or float.
    type: type


def columns_of(row_type: type) -> list[Column]:
    """From the fields of a named tuple. One of `float | None` is a column of floats."""
    return [Column(name, (get_args(hint) or [hint])[0]) for name, hint in get_type_hints(row_type).items()]


@dataclass(frozen=True)
class Rows:
    """A table that is small enough to build in Python."""

    columns: list[Column]
    rows: Sequence[tuple[Any, ...]]


@dataclass(frozen=True)
class Queries:
    """A table that goes from the stored files to the output without passing through Python."""

    columns: list[Column]
    # SQL with those columns, for one network. It runs with that network attached as `network`.
    query: Callable[[Network], str]


@dataclass(frozen=True)
class ExportKind:
    help: str
    table: Callable[[Session, ExportRequest], Rows | Queries]
    # Whose settings it follows.
    stages: Stage
    # The request's other fields that it follows. Without "atlas" it needs edges, which the atlas lacks.
    options: tuple[str, ...] = ()
    figure: Callable[[Session, ExportRequest], "Figure"] | None = None
    figure_options: tuple[str, ...] = ()
    has_settings_column: bool = True

    @property
    def compares(self) -> bool:
        return "measure" in self.options

    @property
    def suffixes(self) -> tuple[str, ...]:
        return TABLE_SUFFIXES + FIGURE_SUFFIXES if self.figure else TABLE_SUFFIXES

    def applicable(self, request: ExportRequest) -> ExportRequest:
        """The request without whatever has no effect on this kind, in the format that it asks for."""
        followed = [*self.options]
        if request.is_figure:
            followed += self.figure_options
        if request.is_for_spreadsheets:
            followed.append("raw")
        defaults = {name: getattr(ExportRequest, name) for name in request.options() if name not in followed}
        return replace(request, settings=request.settings.only(self.stages), **defaults)
