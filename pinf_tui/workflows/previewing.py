"""The top of a file as an import would read it."""

from dataclasses import dataclass, replace
from pathlib import Path

from pinf_tui.model.errors import PinfError, Question
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.on_demand import sources
from pinf_tui.workflows.session import Session
from store.errors import AmbiguousInput, ReadError
from store.options import ReadOptions


@dataclass(frozen=True)
class Preview:
    """The top of a file as it would be read. `columns` is empty where there is a `problem` with them."""

    header: list[str]
    rows: list[list[str]]
    columns: dict[str, int]
    problem: PinfError | None


@workflow
def preview(session: Session, path: str, options: ReadOptions) -> Preview:
    if not Path(path).expanduser().is_file() and not Path(path).expanduser().is_dir():
        raise PinfError(f"{path} is not a file or a folder.")
    with session.engine() as engine:
        source = sources.Source(engine, [path], replace(options, skip_bad_rows=True))
        table = source.tables[0]
        header = [table.column_name(index) for index in range(table.width)]
        rows = [(row + [""] * table.width)[: table.width] for row in table.sample[:20]]
        try:
            part = source.parts()[0]
        except AmbiguousInput as error:
            return Preview(header, rows, {}, Question(str(error), error.answers))
        except ReadError as error:
            return Preview(header, rows, {}, PinfError(str(error), error.title, error.remedies, error.options))
    columns = {"source": part.source, "target": part.target, "time": part.time.indices[0] if part.time else None}
    return Preview(header, rows, {role: index for role, index in columns.items() if index is not None}, None)
