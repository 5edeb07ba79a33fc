"""What every reader gives: a query of text columns `c0`, `c1`, ... in file order, and a sample of it."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.quoting import exact_path, literal

SAMPLE_ROWS = 1000
Row = list[str]


@dataclass
class Table:
    label: str
    query: str
    header: Row | None
    sample: list[Row]
    # Where a column first holds a value, such as "line 3". Only called to word an error.
    locate: Callable[[int, str], str | None] = lambda _column, _value: None
    # Lines above the data. None where the format has no comments.
    comments: list[str] | None = None
    # Whether every cell below the header is known to be digits, which makes checking numbers cheap.
    only_digits: bool = False
    skipped_rows: int = 0
    notes: list[str] = field(default_factory=list)
    # For input that the parallel reader refuses: rewrites the file and gives a new query.
    repair: Callable[["Table"], None] | None = None

    def __post_init__(self) -> None:
        check_width(self.label, self.width)

    @property
    def width(self) -> int:
        """The header fixes the layout, else the first data row that is not cut short."""
        whole = [row for row in self.sample[:20] if len(row) >= 3]
        rows = whole if 2 * len(whole) > len(self.sample[:20]) else self.sample
        return len(self.header or (rows[0] if rows else []))

    def column(self, index: int) -> list[str]:
        return [row[index] if index < len(row) else "" for row in self.sample]

    def column_name(self, index: int) -> str:
        return (self.header and self.header[index]) or str(index + 1)


def check_width(label: str, width: int) -> None:
    if width > limits.COLUMNS:
        raise ReadError(
            f"{label} has {width:,} columns; the limit is {limits.COLUMNS:,}. "
            "Save one edge to a row, with its source, target and time."
        )


def csv_query(path: Path, width: int, delimiter: str, *, skip: int = 0, quoted: bool = False) -> str:
    """Every option is explicit, because DuckDB's sniffer misreads edge lists.

    Its lenient mode takes ragged rows but loses rows after a stray quote, so quoted text is read strictly.
    """
    columns = ", ".join(f"c{index}: 'varchar'" for index in range(width))
    quote = literal('"' if quoted else "")
    return f"""from read_csv({exact_path(path)}, columns = {{{columns}}}, delim = {literal(delimiter)},
        quote = {quote}, escape = {quote}, comment = '', skip = {skip}, header = false, auto_detect = false,
        new_line = '\\n', strict_mode = {quoted}, null_padding = {not quoted}, compression = 'none',
        hive_partitioning = false, max_line_size = {2 * limits.LINE_BYTES}, buffer_size = {16 << 20})"""


def spool_rows(engine: Engine, rows: Iterable[Sequence[str]], width: int) -> str:
    """A query over rows that a Python library parsed."""
    path = engine.new_path(".csv")
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerows([*row[:width], *[""] * (width - len(row))] for row in rows)
    return csv_query(path, width, ",", quoted=True)


def from_query(engine: Engine, label: str, query: str, header: Row | None) -> Table | None:
    rows = engine.rows(f"from ({query}) limit {SAMPLE_ROWS}")
    sample = [[(cell or "").strip() for cell in row] for row in rows]
    return Table(label, query, header, [row for row in sample if any(row)]) if rows else None
