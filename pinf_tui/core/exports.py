"""A request for an export, what a kind of export declares, and where its file goes."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, get_args, get_type_hints

from pinf_tui.core.errors import Exists, PinfError, as_options
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings, Stage
from pinf_tui.core.wording import counted
from store.workspace import files
from store.workspace.records import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".json", ".jsonl")
FIGURE_SUFFIXES = (".svg", ".png", ".pdf")
SCALES = ("auto", "linear", "log")
_NOT_OPTIONS = ("kind", "names", "settings", "output", "force")


@dataclass(frozen=True)
class ExportRequest:
    kind: str
    names: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    output: str | None = None
    measure: str = "dtw"
    atlas: bool = False
    order: str = "domain"
    clusters: int | None = None
    by: str = "model"
    by_domain: bool = False
    age_scale: str = "auto"
    y_scale: str = "auto"
    force: bool = False
    raw: bool = False
    horizon: str | None = None
    cohorts: str | None = None
    group: str | None = None

    @property
    def suffix(self) -> str:
        """Any name that is not of another format means CSV."""
        suffix = Path(self.output or "").suffix.lower()
        return suffix if suffix in (*TABLE_SUFFIXES, *FIGURE_SUFFIXES) else ".csv"

    @property
    def is_figure(self) -> bool:
        return self.suffix in FIGURE_SUFFIXES

    @property
    def is_for_spreadsheets(self) -> bool:
        return self.suffix in (".csv", ".tsv")

    def options(self) -> dict[str, Any]:
        """The export's own options, where they differ from their defaults."""
        given = (each for each in fields(self) if each.name not in _NOT_OPTIONS)
        return {each.name: getattr(self, each.name) for each in given if getattr(self, each.name) != each.default}

    def outcome(self, rows: int | None) -> str:
        return f"Wrote {'a figure' if rows is None else counted(rows, 'row')} to {self.output}."

    def command(self) -> str:
        options = as_options(self.settings.changed() | self.options())
        if self.output:
            options += ["-o", self.output]
        return command_line(["export", self.kind], self.names, options)


def command_line(command: Sequence[str], names: Sequence[str], options: Sequence[str]) -> str:
    """Quoted for a shell. If a name starts with a dash, the names go last, after "--"."""
    is_dashed = any(name.startswith("-") for name in names)
    words = [*options, "--", *names] if is_dashed else [*names, *options]
    return shlex.join(["pinf-tui", *command, *words])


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
    # The stages of an analysis whose settings affect it.
    stages: Stage
    # The other fields of a request that affect it. A kind that needs edges cannot take "atlas".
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
        """The request with the defaults for all options that have no effect on this kind and format."""
        followed = [*self.options]
        if request.is_figure:
            followed += self.figure_options
        if request.is_for_spreadsheets:
            followed.append("raw")
        defaults = {name: getattr(ExportRequest, name) for name in request.options() if name not in followed}
        return replace(request, settings=request.settings.only(self.stages), **defaults)


@contextmanager
def destination(output: str, *, force: bool) -> Iterator[Path | BinaryIO]:
    """A temporary path that becomes `output` if the block succeeds, or a stream where that is a pipe or a device."""
    path = Path(output).expanduser()
    if path.is_dir():
        raise PinfError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise PinfError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    exists = Exists(f"{path} exists. Use --force to overwrite it.", "File exists", {"Overwrite it": {"force": True}})
    if path.exists() and not force:
        raise exists
    try:
        with files.replacing(path.resolve(), overwrite=force) as draft:
            yield draft
            if path.exists():
                draft.chmod(path.stat().st_mode)
    except FileExistsError:
        raise exists from None
