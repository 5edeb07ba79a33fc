"""Writing rows as CSV, Parquet or JSON. Small and large exports both stream through DuckDB's COPY."""

import csv
import io
import json
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from store.quoting import exact_path, identifier, literal

if TYPE_CHECKING:
    from store.engine import Engine


Columns = Sequence[tuple[str, type]]
_SQL_TYPES = {str: "varchar", int: "bigint", float: "double"}
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_KEYED_FORMATS = {".parquet": "format parquet", ".json": "format json, array true", ".jsonl": "format json"}
_FORMULA = r"^(?:[\t\r]|\s*[=+@-])"


@dataclass(frozen=True)
class Output:
    # Its columns are c0, c1 and so on, because DuckDB renames those whose names differ only in case.
    relation: str
    columns: Columns
    # Last columns, with the same text in every row.
    constants: Mapping[str, str]

    @property
    def names(self) -> list[str]:
        return [*(name for name, _ in self.columns), *self.constants]

    def cells(self, *, guard: bool) -> list[str]:
        own = [
            _inert(f"c{index}") if guard and type_ is str else f"c{index}"
            for index, (_, type_) in enumerate(self.columns)
        ]
        return [*own, *map(literal, self.constants.values())]


def rows_query(engine: "Engine", columns: Columns, rows: Iterable[Sequence[object]]) -> str:
    """A relation of rows made in Python. Empty text is null."""
    path = engine.new_path(".jsonl")
    records = ({f"c{index}": cell for index, cell in enumerate(row) if cell != ""} for row in rows)
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8", "replace")
    types = ", ".join(f"c{index}: '{_SQL_TYPES[type_]}'" for index, (_, type_) in enumerate(columns))
    return f"""read_json({exact_path(path)}, format = 'newline_delimited', columns = {{{types}}},
        hive_partitioning = false)"""


def named_query(query: str, columns: Columns) -> str:
    """A relation of the named columns of a query."""
    listed = ", ".join(f"{identifier(name)} as c{index}" for index, (name, _) in enumerate(columns))
    return f"(select {listed} from ({query}))"


def spool(engine: "Engine", relation: str, path: Path) -> Path:
    engine.run(f"copy (from {relation}) to {literal(path)} (format parquet)", "collecting rows")
    return path


def keyed_query(output: Output) -> str:
    """The names must differ in more than case."""
    named = zip(output.cells(guard=False), map(identifier, output.names), strict=True)
    return f"select {', '.join(f'{cell} as {name}' for cell, name in named)} from {output.relation}"


def write_keyed(engine: "Engine", output: Output, suffix: str, target: Path | BinaryIO) -> int:
    """Gives the number of rows."""
    return _write(engine, keyed_query(output), _KEYED_FORMATS[suffix], target)


def write_text(engine: "Engine", output: Output, suffix: str, target: Path | BinaryIO, *, guard: bool) -> int:
    """Gives the number of rows. The header is ours, so that its names stay exactly as they are."""
    names = output.names
    if guard:
        names = engine.value(f"select list_transform({literal(names)}, lambda name: {_inert('name')})")
    header = io.StringIO()
    csv.writer(header, delimiter=_DELIMITERS[suffix]).writerow(names)
    query = f"select {', '.join(output.cells(guard=guard))} from {output.relation}"
    options = f"format csv, header false, delimiter {literal(_DELIMITERS[suffix])}"
    with target.open("wb") if isinstance(target, Path) else nullcontext(target) as stream:
        stream.write(header.getvalue().removesuffix("\r\n").encode(errors="replace") + b"\n")
        return _write(engine, query, options, stream)


def _inert(text: str) -> str:
    """SQL for text that a spreadsheet will not run. The first test only saves time."""
    formula = f"regexp_matches({text}, '{_FORMULA}') and not regexp_full_match({text}, '-[0-9.]+')"
    return f"case when ({text} < '0' or {text} between '=' and 'A') and {formula} then '''' || {text} else {text} end"


def _write(engine: "Engine", query: str, options: str, target: Path | BinaryIO) -> int:
    if isinstance(target, Path):
        return _copy(engine, query, options, str(target))
    # Opening /dev/stdout would truncate a file that the shell is appending to.
    read_end, write_end = os.pipe()
    with ThreadPoolExecutor(1) as pool:
        pumping = pool.submit(_pump, read_end, target)
        try:
            return _copy(engine, query, options, f"/dev/fd/{write_end}")
        finally:
            os.close(write_end)
            pumping.result()


def _copy(engine: "Engine", query: str, options: str, path: str) -> int:
    engine.run(f"copy ({query}) to {literal(path)} ({options}, use_tmp_file false)", "writing")
    return engine.connection.fetchall()[0][0]


def _pump(descriptor: int, target: BinaryIO) -> None:
    with open(descriptor, "rb", buffering=0) as pipe:
        shutil.copyfileobj(pipe, target, 1 << 20)
    target.flush()
