"""Every kind of export, and writing one to a file or a stream, as a table or a figure."""

import io
import shlex
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from pinf_tui.comparison.exports import CLUSTERS, DISTANCES, SIMILARITY
from pinf_tui.core.atlas import split_names
from pinf_tui.core.errors import InvalidSettings, NoNetworks, PinfError, as_options, option_name
from pinf_tui.core.exports import FIGURE_SUFFIXES, TABLE_SUFFIXES, ExportKind, ExportRequest, Queries, Rows, destination
from pinf_tui.core.failures import workflow
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Stage
from pinf_tui.curves.exports import CURVES, MATRIX, SNAPSHOTS, SUMMARY, UNIQUENESS, WEIGHTS
from pinf_tui.datasets.exports import NETWORKS
from pinf_tui.datasets.managing import list_networks
from pinf_tui.forecast.exports import FORECAST
from pinf_tui.groups.exports import GROUPS
from pinf_tui.lifetime.exports import LIFETIME, RETENTION
from pinf_tui.prediction.exports import PREDICTIONS
from store.queries import exporting
from store.queries.exporting import Output
from store.quoting import parquet
from store.workspace.records import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from store.engine import Engine

KINDS: dict[str, ExportKind] = {
    "lifetime": LIFETIME,
    "retention": RETENTION,
    "curves": CURVES,
    "summary": SUMMARY,
    "uniqueness": UNIQUENESS,
    "weights": WEIGHTS,
    "groups": GROUPS,
    "forecast": FORECAST,
    "similarity": SIMILARITY,
    "distances": DISTANCES,
    "clusters": CLUSTERS,
    "predictions": PREDICTIONS,
    "snapshots": SNAPSHOTS,
    "matrix": MATRIX,
    "networks": NETWORKS,
}
_MISTAKEN_SUFFIXES = (".xlsx", ".xls", ".gz", ".zip", ".jpg", ".jpeg", ".eps")


def kind_named(name: str) -> ExportKind:
    if name not in KINDS:
        raise PinfError(f"There is no export {name!r}. Choose from {', '.join(KINDS)}.")
    return KINDS[name]


@workflow
def export(session: Session, request: ExportRequest, stream: BinaryIO | None = None) -> int | None:
    """To `request.output`, else as CSV to `stream`. Gives the number of rows, or None for a figure."""
    request = _checked(session, request)
    with _target(request, stream) as target:
        if request.is_figure:
            figure = draw(session, request)
            from pinf_tui.core.figures import save

            save(figure, target, request.suffix)
            return None
        with _output(session, request) as (engine, output):
            if request.is_for_spreadsheets:
                return exporting.write_text(engine, output, request.suffix, target, guard=not request.raw)
            return exporting.write_keyed(engine, _with_distinct_names(session, output), request.suffix, target)


@workflow
def as_arrays(session: Session, request: ExportRequest) -> dict[str, Any]:
    with _output(session, _checked(session, request)) as (engine, output):
        return engine.columns(exporting.keyed_query(_with_distinct_names(session, output)))


def as_text(session: Session, request: ExportRequest) -> str:
    stream = io.BytesIO()
    export(session, request, stream)
    return stream.getvalue().decode()


def _checked(session: Session, request: ExportRequest) -> ExportRequest:
    """Whatever has no effect is named. It is refused where the rows would seem to follow it."""
    kind = kind_named(request.kind)
    if "atlas" not in kind.options and (request.atlas or split_names(session, request.names)[1]):
        raise PinfError(f"The atlas has no edges, so it has no {request.kind}. Leave the atlas out.")
    applicable = kind.applicable(request)
    asked, followed = (each.settings.changed() | each.options() for each in (request, applicable))
    for name in [name for name in asked if name not in followed]:
        if name in request.settings.changed(Stage.SELECTION):
            raise InvalidSettings(f"export {request.kind} takes whole networks. Leave out {option_name(name)}.")
        session.notify(f"{option_name(name)} has no effect on this export of {request.kind}.")
    return applicable


def _target(request: ExportRequest, stream: BinaryIO | None) -> AbstractContextManager[Path | BinaryIO]:
    if request.output in (None, "-") and stream is not None:
        return nullcontext(stream)
    if (suffix := Path(request.output or "").suffix).lower() in _MISTAKEN_SUFFIXES:
        raise PinfError(f"Cannot write {suffix} files. The formats are {', '.join(TABLE_SUFFIXES + FIGURE_SUFFIXES)}.")
    return destination(request.output or "", force=request.force)


@contextmanager
def _output(session: Session, request: ExportRequest) -> Iterator[tuple["Engine", Output]]:
    table = kind_named(request.kind).table(session, request)
    if isinstance(table, Queries) and len(networks := _networks(session, request)) == 1:
        with session.reading(networks[0]) as engine:
            yield engine, _described(request, table, exporting.named_query(table.query(networks[0]), table.columns))
        return
    with session.using([]), session.engine() as engine:
        if isinstance(table, Rows):
            relation = exporting.rows_query(engine, table.columns, table.rows)
        else:
            relation = _gathered(session, engine, request, table)
        yield engine, _described(request, table, relation)


def _networks(session: Session, request: ExportRequest) -> list[Network]:
    networks = list_networks(session, request.names)
    if not networks:
        raise NoNetworks()
    return networks


def _gathered(session: Session, engine: "Engine", request: ExportRequest, table: Queries) -> str:
    """One network at a time, so that few files are open, and damage in one is met before any row is written."""

    def spooled(network: Network) -> Path:
        with session.reading(network) as reader:
            query = exporting.named_query(table.query(network), table.columns)
            return exporting.spool(reader, query, engine.new_path(".parquet"))

    return parquet(*session.for_each(request.names, spooled))


def _described(request: ExportRequest, table: Rows | Queries, relation: str) -> Output:
    kind = kind_named(request.kind)
    options = request.options()
    if "by" in kind.options:
        options = {"by": request.by} | options
    # A spreadsheet would run text that starts with a dash, and a leading space costs a shell nothing.
    settings = " " + shlex.join([*request.settings.reproducing_options(kind.stages), *as_options(options)])
    return Output(relation, table.columns, {"settings": settings} if kind.has_settings_column else {})


def _with_distinct_names(session: Session, output: Output) -> Output:
    """Only CSV and TSV can hold columns whose names differ only in case, as networks' names can."""
    names = [name for name, _ in output.columns]
    columns, taken = [], set()
    for place, (name, type_) in enumerate(output.columns):
        distinct = name
        while distinct.lower() in taken or (distinct != name and distinct.lower() in map(str.lower, names)):
            distinct += f" (row {place})"
        if distinct != name:
            session.notify(f"This format cannot have a second column named like {name!r}, so that one is {distinct!r}.")
        taken.add(distinct.lower())
        columns.append((distinct, type_))
    return Output(output.relation, columns, output.constants)


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def require_drawing() -> None:
    if not can_draw():
        raise PinfError(
            'Figures need matplotlib. Install it with `pip install matplotlib`, or `pip install ".[plot]"` '
            "in pinf-tui's folder.",
            "An extra is missing",
        )


@workflow
def draw(session: Session, request: ExportRequest) -> "Figure":
    if not (figure := kind_named(request.kind).figure):
        drawn = ", ".join(name for name, kind in KINDS.items() if kind.figure)
        raise PinfError(f"Only these have a figure: {drawn}. Export {request.kind} as a table instead.")
    require_drawing()
    return figure(session, request)
