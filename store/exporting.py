"""Writing rows as CSV, Parquet or JSON. Small and large exports both stream through DuckDB's COPY."""

import json
import os
import shutil
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

from store.engine import Engine
from store.quoting import exact_path, identifier, literal

_SQL_TYPES = {str: "varchar", int: "bigint", float: "double"}
FORMATS = {
    ".csv": "format csv, header",
    ".tsv": "format csv, header, delimiter '\t'",
    ".parquet": "format parquet",
    ".json": "format json, array true",
    ".jsonl": "format json",
}
_FORMULA = r"^(?:[\t\r]|\s*[=+@-])"


def inert(text: str) -> str:
    """SQL for text that a spreadsheet will not run. The first test only saves time."""
    formula = f"regexp_matches({text}, '{_FORMULA}') and not regexp_full_match({text}, '-[0-9.]+')"
    return f"case when ({text} < '0' or {text} between '=' and 'A') and {formula} then '''' || {text} else {text} end"


def rows_query(engine: Engine, types: Sequence[type], rows: Iterable[Sequence[object]]) -> str:
    """A query of rows made in Python, with the columns c0, c1, ..."""
    path = engine.new_path(".jsonl")
    names = [f"c{index}" for index in range(len(types))]
    lines = (json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False) + "\n" for row in rows)
    path.write_text("".join(lines), "utf-8", "replace")
    columns = ", ".join(f"{name}: '{_SQL_TYPES[type_]}'" for name, type_ in zip(names, types, strict=True))
    return f"""read_json({exact_path(path)}, format = 'newline_delimited', columns = {{{columns}}},
        hive_partitioning = false)"""


def select(engine: Engine, relation: str, columns: Sequence[tuple[str, str]], *, guard_names: bool) -> str:
    """`columns` pairs each name with its SQL. Names can be users' text too, in a similarity matrix."""
    names = [name for name, _ in columns]
    if guard_names:
        names = engine.value(f"select list_transform({literal(names)}, lambda name: {inert('name')})")
    listed = ", ".join(f"{sql} as {identifier(name)}" for name, (_, sql) in zip(names, columns, strict=True))
    return f"select {listed} from {relation}"


def write(engine: Engine, query: str, suffix: str, target: Path | BinaryIO) -> int:
    """Gives the number of rows."""
    if isinstance(target, Path):
        return _copy(engine, query, suffix, str(target))
    # Opening /dev/stdout would truncate a file that the shell is appending to.
    read_end, write_end = os.pipe()
    with ThreadPoolExecutor(1) as pool:
        pumping = pool.submit(_pump, read_end, target)
        try:
            return _copy(engine, query, suffix, f"/dev/fd/{write_end}")
        finally:
            os.close(write_end)
            pumping.result()


def _copy(engine: Engine, query: str, suffix: str, path: str) -> int:
    engine.run(f"copy ({query}) to {literal(path)} ({FORMATS[suffix]}, use_tmp_file false)", "writing")
    return engine.connection.fetchall()[0][0]


def _pump(descriptor: int, target: BinaryIO) -> None:
    with open(descriptor, "rb", buffering=0) as pipe:
        shutil.copyfileobj(pipe, target, 1 << 20)
    target.flush()
