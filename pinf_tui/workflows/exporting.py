"""Writing results to a file or a stream, as a table or a figure."""

import io
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pinf_tui.model.errors import Exists, NoNetworks, PinfError
from pinf_tui.model.exports import FIGURE_SUFFIXES, KINDS, ExportRequest
from pinf_tui.workflows.analysis import analyse_all, analyse_network, result_table
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.export_rows import BUILDERS, comparison_for
from pinf_tui.workflows.keys import Kind
from pinf_tui.workflows.participants import weight_columns
from pinf_tui.workflows.session import Session
from store import exporting, files, tables
from store.engine import Engine, reading
from store.quoting import literal
from store.records import Network

_NEED_EDGES = ("weights", "matrix", "snapshots")


@workflow
def export(session: Session, request: ExportRequest, stream: BinaryIO | None = None) -> int | None:
    """To `request.output`, else as CSV to `stream`. Gives the number of rows, or None for a figure."""
    suffix = Path(request.output or "").suffix.lower()
    with _destination(request, stream) as target:
        if suffix in FIGURE_SUFFIXES and isinstance(target, Path):
            _draw(session, request, target)
            return None
        suffix = suffix if suffix in exporting.FORMATS else ".csv"
        with _query(session, request, guard=suffix in (".csv", ".tsv") and not request.raw) as (
            engine,
            query,
        ):
            return exporting.write(engine, query, suffix, target)


@workflow
def as_arrays(session: Session, request: ExportRequest) -> dict[str, Any]:
    with _query(session, request, guard=False) as (engine, query):
        return engine.columns(query)


def as_text(session: Session, request: ExportRequest) -> str:
    stream = io.BytesIO()
    export(session, request, stream)
    return stream.getvalue().decode()


@contextmanager
def _query(session: Session, request: ExportRequest, *, guard: bool) -> Iterator[tuple[Engine, str]]:
    if request.kind not in KINDS:
        raise PinfError(f"There is no export {request.kind!r}. Choose from {', '.join(KINDS)}.")
    if request.atlas and request.kind in _NEED_EDGES:
        raise PinfError(f"The atlas has no edges, so it has no {request.kind}. Leave out --atlas.")
    with session.using([]), session.engine() as engine, ExitStack() as attached:

        def large_query(network: Network) -> str:
            with session.using([network]):
                attached.enter_context(reading(engine, session.workspace, network, f"n{network.id}"))
            return f"({_large_query(session, network, request, guard)})"

        if request.kind in BUILDERS:
            yield engine, _small_query(session, engine, request, guard)
        elif queries := session.for_each(request.names, large_query):
            yield engine, " union all ".join(queries)
        else:
            raise NoNetworks()


@contextmanager
def _destination(request: ExportRequest, stream: BinaryIO | None) -> Iterator[Path | BinaryIO]:
    if request.output in (None, "-") and stream is not None:
        yield stream
        return
    path = Path(request.output or "").expanduser()
    if path.is_dir():
        raise PinfError(f"{path} is a folder. Give a file name, such as {path / request.kind}.csv.")
    if not path.parent.is_dir():
        raise PinfError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    if path.suffix.lower() in (".xlsx", ".xls", ".gz", ".zip", ".jpg", ".jpeg", ".eps"):
        known = ", ".join([*exporting.FORMATS, *FIGURE_SUFFIXES])
        raise PinfError(f"Cannot write {path.suffix} files. The formats are {known}.")
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    elif path.exists() and not request.force:
        raise Exists(f"{path} exists. Use --force to overwrite it.", "File exists")
    else:
        with files.replacing(path.resolve()) as draft:
            yield draft
            if path.exists():
                draft.chmod(path.stat().st_mode)


def _settings_cell(request: ExportRequest) -> tuple[str, str]:
    """A spreadsheet would run text that starts with a dash, and a leading space costs a shell nothing."""
    if request.kind == "predictions":
        return "settings", literal(f" --by {request.by}")
    extra = [word for word in request.options() if word != "--raw"]
    return "settings", literal(f" {request.settings.reproducing_options()} {shlex.join(extra)}".rstrip())


def _small_query(session: Session, engine: Engine, request: ExportRequest, guard: bool) -> str:
    columns, rows = BUILDERS[request.kind](session, request)
    relation = exporting.rows_query(engine, [type_ for _, type_ in columns], rows)
    selected = []
    for index, (name, type_) in enumerate(columns):
        cell = f"nullif(c{index}, '')" if type_ is str else f"c{index}"
        selected.append((name, exporting.inert(cell) if guard and type_ is str else cell))
    if request.kind not in ("networks", "similarity"):
        selected.append(_settings_cell(request))
    return exporting.select(engine, relation, selected, guard_names=guard and request.kind == "similarity")


def _large_query(session: Session, network: Network, request: ExportRequest, guard: bool) -> str:
    """Weights and cells go from their stored tables to the output without passing through Python."""
    settings, alias = request.settings, f"n{network.id}"
    name = exporting.inert(literal(network.name)) if guard else literal(network.name)
    participant = exporting.inert("participant") if guard and not network.report.integer_ids else "participant"
    if request.kind == "matrix":
        rows = tables.with_names(
            result_table(session, network, settings, Kind.CELLS), network, alias, "order by id, age"
        )
        columns = f"{name} as network, {participant} as participant, snapshot, age, gain, value"
    else:
        weights = weight_columns(analyse_network(session, network, settings, resample=False))
        rows = tables.with_names(result_table(session, network, settings, Kind.WEIGHTS), network, alias)
        role, w = "1", f"{weights[0]} as w"
        if len(weights) > 1:
            role = f"unnest(range(1, {len(weights) + 1}))"
            each = f"unnest([{', '.join(weights)}])"
            w = f"{each} as w, {each} / nullif({' + '.join(weights)}, 0) as membership"
        columns = f"""{name} as network, {literal(settings.estimator)} as estimator, {role} as role,
            {participant} as participant, arrival, {w}"""
    return f"select {columns}, {_settings_cell(request)[1]} as settings from {rows}"


def _draw(session: Session, request: ExportRequest, path: Path) -> None:
    if request.kind not in ("curves", "similarity"):
        raise PinfError(f"Only curves and similarity have a figure. Export {request.kind} as .csv instead.")
    from pinf_tui import figures

    if request.kind == "similarity":
        figures.save(figures.similarity(comparison_for(session, request)), path)
        return
    analyses = analyse_all(
        session, request.names, request.settings, resample=not request.by_domain, with_atlas=request.atlas
    )
    figures.save(figures.by_domain(analyses) if request.by_domain else figures.curves(analyses), path)
