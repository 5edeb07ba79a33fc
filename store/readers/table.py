"""What every reader gives: a query of text columns `c0`, `c1`, ... in file order, and a sample of it."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

from store import limits
from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.options import ReadOptions
from store.quoting import exact_path, literal
from store.readers.unpack import Member

SAMPLE_ROWS = 1000
_SHOWN_COLUMNS = 24
_BUFFER_BYTES = 16 << 20
_BUFFERS_PER_THREAD = 32
_BUFFER_MARGIN = 1 << 12
_ROWS_BETWEEN_REPORTS = 20_000
Row = list[str]
# A graph's node is one participant, whatever its name looks like.
WHOLE_NAMES = {"split_sources": "", "split_targets": ""}


@dataclass
class Table:
    """One file, or a run of files that are laid out alike. Then the query also has a `file_index`."""

    labels: list[str]
    scan: str
    header: Row | None
    sample: list[Row]
    # Where a file's column first holds a value, such as "line 3". Only called to word an error.
    locate: Callable[[int, int, str], str | None] = lambda _file, _column, _value: None
    # Lines above the data. None where the format has no comments.
    comments: list[str] | None = None
    delimiter: str | None = None
    # Columns that the query also has as `n0`, `n1`, ..., which need no parsing: "integer", or "date" in microseconds.
    parsed: dict[int, str] = field(default_factory=dict)
    # Whether reading it twice costs less than keeping a copy.
    is_quick: bool = False
    # "text", "float" or "uuid", for the columns whose type the input declares so.
    declared: dict[int, str] = field(default_factory=dict)
    # For the columns that the input declares to be durations: the unit of their numbers.
    units: dict[int, str] = field(default_factory=dict)
    is_as_wide_as_any_row: bool = False
    skipped_rows: int = 0
    notes: list[str] = field(default_factory=list)
    # For input that DuckDB refuses: gives the table a new scan, or raises an error that says why.
    repair: Callable[["Table", Exception], None] | None = None
    # Columns that are not in the files, by index: one value for each file.
    constants: dict[int, list[str]] = field(default_factory=dict)
    # Columns that are computed from others, by index: SQL.
    computed: dict[int, str] = field(default_factory=dict)
    # Whether the input says that edges have no direction, so that the order of their ends means nothing.
    is_undirected: bool = False
    # The read options that the format itself settles.
    implied: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_width(self.label, self.width)

    @property
    def label(self) -> str:
        return self.labels[0]

    @property
    def file_index(self) -> str:
        return "file_index::bigint" if len(self.labels) > 1 else "0"

    @property
    def query(self) -> str:
        added = [f"{literal(values)}[{self.file_index} + 1] as c{index}" for index, values in self.constants.items()]
        added += [f"{sql} as c{index}" for index, sql in self.computed.items()]
        return reduce(lambda rows, column: f"select *, {column} from ({rows})", added, self.scan)

    @property
    def width(self) -> int:
        """The header fixes the layout, else the first data row that is not cut short."""
        if self.is_as_wide_as_any_row:
            return max(map(len, self.sample))
        whole = [row for row in self.sample[:20] if len(row) >= 3]
        rows = whole if 2 * len(whole) > len(self.sample[:20]) else self.sample
        return len(self.header or (rows[0] if rows else []))

    def completed(self, options: ReadOptions) -> ReadOptions:
        """The options, with what the format settles wherever the user has not chosen."""
        chosen = {name for name in self.implied if getattr(options, name) is not None}
        if options.target or options.replies or options.no_target:
            chosen |= {"target", "replies"}
        if options.has_node_times:
            chosen.add("time")
        return replace(options, **{name: value for name, value in self.implied.items() if name not in chosen})

    def add_column(self, name: str, sql: str, cells: list[str]) -> None:
        """`cells` are its values in the sample. The table must have a header."""
        index = self.width
        self.header, self.computed[index] = [*(self.header or []), name], sql
        for row, cell in zip(self.sample, cells, strict=True):
            row[:] = [*row[:index], *[""] * (index - len(row)), cell]

    def column(self, index: int) -> list[str]:
        return [row[index] if index < len(row) else "" for row in self.sample]

    def column_name(self, index: int) -> str:
        return (self.header and self.header[index]) or str(index + 1)

    def reference(self, index: int) -> str:
        """What an option must say to name this column."""
        name = self.column_name(index)
        return name if (self.header or []).count(name) == 1 and "," not in name else str(index + 1)

    def find(self, text: str, option: str) -> int:
        """The column that an option names: by its header, else by its position from 1."""
        for same in (str, str.casefold, _letters_and_digits):
            matches = [index for index, name in enumerate(self.header or []) if same(name) == same(text.strip())]
            if len(matches) == 1:
                return matches[0]
        if text.strip().isdecimal() and 1 <= int(text) <= self.width:
            return int(text) - 1
        message = f"{self.label} has no single column {text!r} for --{option.replace('_', '-')}."
        raise ReadError(f"{message}\n{self.describe()}", options=(option,))

    def find_two(self, text: str, option: str, example: str) -> tuple[int, int]:
        names = text.split(",")
        if len(names) != 2:
            message = f"--{option.replace('_', '-')} takes two columns, as in {example} or 1,4, not {text!r}."
            raise ReadError(message, options=(option,))
        return self.find(names[0], option), self.find(names[1], option)

    def describe(self) -> str:
        lines = ["Its columns are:"]
        for index in range(min(self.width, _SHOWN_COLUMNS)):
            name = f"{self.header[index]}: " if self.header else ""
            lines.append(f"  {index + 1:>2}  {name}{', '.join(cell[:24] for cell in self.column(index)[:3])}")
        if self.width > _SHOWN_COLUMNS:
            lines.append("  …")
        return "\n".join(lines)

    @property
    def konect_format(self) -> list[str]:
        """The words of a first line such as `% bip unweighted`. Empty for other files."""
        words = (self.comments or [""])[0].split()
        return words[1:] if words[:2] in (["%", "sym"], ["%", "asym"], ["%", "bip"]) else []


def needed_names(options: ReadOptions) -> list[str]:
    """The columns that the options name by their header, and that every edge needs."""
    post_id = (options.replies or "").partition(",")[0]
    return _names(options.source, options.target, options.time, options.count, options.node_columns, post_id)


def all_names(options: ReadOptions) -> list[str]:
    """Also the columns that may be empty: a post's parent, and those of --where."""
    filters = [re.split("!?=", condition)[0] for condition in options.where]
    return list(dict.fromkeys(needed_names(options) + _names(options.replies, *filters)))


def _names(*texts: str | None) -> list[str]:
    names = [name.strip() for text in texts if text for name in text.split(",")]
    return [name for name in names if name and not name.isdecimal()]


def is_among(name: str, header: Iterable[str]) -> bool:
    return _letters_and_digits(name) in {_letters_and_digits(part) for each in header for part in each.split(",")}


def _letters_and_digits(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def choose_sheet(member: Member, names: list[str], options: ReadOptions, kind: str) -> str:
    """Of the several tables in a file, the one that --sheet names or numbers. Without that, a question."""
    if options.sheet is None:
        message = f"{member.label} has several {kind} that could be meant: {', '.join(names)}."
    else:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        known = numbered | {name.strip().casefold(): name for name in names}
        if chosen := known.get(options.sheet.strip().casefold()):
            return chosen
        message = f"{member.label} has no {options.sheet!r} among its {kind}: {', '.join(names)}."
    if member.is_about_nodes:
        raise ReadError(f"{message} Save the right one as its own file.")
    raise AmbiguousInput(message, {name: {"sheet": name} for name in names})


def check_width(label: str, width: int) -> None:
    if width > limits.COLUMNS:
        raise ReadError(
            f"{label} has {width:,} columns; the limit is {limits.COLUMNS:,}. "
            "Save one edge to a row, with its source, target and time."
        )


def file_list(paths: Sequence[Path]) -> str:
    return f"[{', '.join(map(exact_path, paths))}]"


def read_csv(
    engine: Engine,
    paths: Sequence[Path],
    width: int,
    delimiter: str,
    *,
    skip: int = 0,
    quoted: bool = False,
    type_: str = "varchar",
) -> str:
    """Every option is explicit, because DuckDB's sniffer misreads edge lists.

    Its lenient mode takes ragged rows but loses rows after a stray quote, so quoted text is read strictly.
    """
    columns = ", ".join(f"c{index}: '{type_}'" for index in range(width))
    # A buffer is set aside for each file, which adds up over many small ones.
    affordable = max(engine.resources.memory // engine.resources.threads // _BUFFERS_PER_THREAD, 2 * limits.LINE_BYTES)
    buffer = min(_BUFFER_BYTES, affordable, max(path.stat().st_size for path in paths) + _BUFFER_MARGIN)
    quote = literal('"' if quoted else "")
    return f"""read_csv({file_list(paths)}, columns = {{{columns}}}, delim = {literal(delimiter)},
        quote = {quote}, escape = {quote}, comment = '', skip = {skip}, header = false, auto_detect = false,
        new_line = '\\n', strict_mode = {quoted}, null_padding = {not quoted}, compression = 'none',
        hive_partitioning = false, max_line_size = {min(buffer, 2 * limits.LINE_BYTES)}, buffer_size = {buffer})"""


def spool(engine: Engine, rows: Iterable[Sequence[str]], width: int) -> Path:
    """Rows that a Python library parsed, as a CSV file that DuckDB's strict reader takes."""
    path, remaining = engine.new_path(".csv"), iter(rows)
    padding = [""] * width
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        while batch := list(islice(remaining, _ROWS_BETWEEN_REPORTS)):
            engine.progress("reading", None)
            writer.writerows(row if len(row) == width else [*row, *padding][:width] for row in batch)
    return path


def spooled_query(engine: Engine, rows: Iterable[Sequence[str]], width: int) -> str:
    return f"from {read_csv(engine, [spool(engine, rows, width)], width, ',', quoted=True)}"


def from_query(engine: Engine, label: str, query: str, header: Row | None) -> Table | None:
    rows = engine.rows(f"from ({query}) limit {SAMPLE_ROWS}")
    sample = [[(cell or "").strip() for cell in row] for row in rows]
    return Table([label], query, header, [row for row in sample if any(row)]) if rows else None
