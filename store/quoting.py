"""Values, names and paths as SQL text."""

import glob
from pathlib import Path


def literal(value: object) -> str:
    """SQL for a value. Bound parameters would make DuckDB import pandas wherever it is installed."""
    if value is None:
        return "null"
    if isinstance(value, int | float):
        return f"({value!r})" if isinstance(value, int) else f"'{value!r}'::double"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    text = str(value).encode(errors="replace").decode()
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def exact_path(path: Path) -> str:
    """A path for DuckDB's readers, which would expand `[`, `*` and `?`."""
    return literal(glob.escape(str(path)))


def parquet(*paths: Path) -> str:
    """Their rows, one file after another."""
    return f"read_parquet([{', '.join(map(exact_path, paths))}], hive_partitioning = false)"
