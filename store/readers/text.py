"""Delimited text. Python reads the top to learn the layout; DuckDB's parallel reader takes the bulk."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.quoting import literal
from store.readers import cells, decoding, dialect
from store.readers.preamble import aligned_header, find_preamble
from store.readers.table import SAMPLE_ROWS, Row, Table, check_width, csv_query, spool_rows
from store.readers.unpack import Member


def read(engine: Engine, member: Member, options: ReadOptions, needed: int) -> Table | None:
    text = decoding.decode(engine, member, options.encoding)
    lines = _top_lines(text.path)
    if options.delimiter:
        delimiter = dialect.given_delimiter(options.delimiter)
    else:
        delimiter = dialect.find_delimiter(lines, needed, options.split_targets)
    rows = [dialect.split(line, delimiter) for line in lines]
    check_width(member.label, max(map(len, rows), default=0) if delimiter != " " else len((rows or [[]])[-1]))
    preamble = find_preamble(rows, options, needed)
    start = preamble.first_data_row
    body = _Body(engine, member, text.path, delimiter, start, options.skip_bad_rows)
    if text.has_quotes:
        rows[start:] = [row or [] for _, row in islice(body.records(), SAMPLE_ROWS)]
    sample = [row for row in rows[start:] if any(row) and not cells.is_comment(row[0])]
    if not sample:
        return None

    table = Table(member.label, "", aligned_header(preamble.header, sample), sample, body.locate, lines[:start])
    table.repair, table.notes = body.repair, preamble.notes(rows)
    if text.encoding not in ("utf_8", "utf-8"):
        table.notes.append(f"Read as {text.encoding}; --encoding names another encoding.")
    spaced, data_offset = delimiter == dialect.WHITESPACE, len("".join(lines[:start]).encode())
    odd_quoting = spaced or any('"' in line for line in lines[:start]) or f'{delimiter} "' in "".join(lines)
    if text.has_quotes and (odd_quoting or decoding.has_open_quotes(text.path)):
        body.repair(table)
    elif spaced and (text.has_tabs or decoding.has_runs_of_space(text.path, data_offset)):
        table.query = _split_on_whitespace(text.path, table.width, start)
    else:
        table.query = csv_query(text.path, table.width, delimiter, skip=start, quoted=text.has_quotes)
        table.only_digits = decoding.has_only_digits(text.path, data_offset, delimiter)
    return table


def _top_lines(path: Path) -> list[str]:
    """Enough lines for a sample, however many comments come first."""
    lines: list[str] = []
    data = size = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            lines.append(line)
            if line.strip(" \t\n,;|") and not cells.is_comment(line.lstrip()):
                data, size = data + 1, size + len(line)
            if data > SAMPLE_ROWS or size > 2 * limits.LINE_BYTES:
                break
    return lines


def _split_on_whitespace(path: Path, width: int, skip: int) -> str:
    columns = ", ".join(f"cells[{index + 1}] as c{index}" for index in range(width))
    return f"""select {columns} from (
        select list_filter(string_split(replace(c0, {literal(chr(9))}, ' '), ' '), lambda x: x <> '') as cells
        {csv_query(path, 1, chr(31), skip=skip)})"""


class _Body:
    """The slow, line-by-line view of the data, for odd quoting and for finding a line to blame."""

    def __init__(
        self, engine: Engine, member: Member, path: Path, delimiter: str, start: int, skip_bad_rows: bool
    ) -> None:
        self._engine = engine
        self._member = Member(member.label, path)
        self._split = partial(dialect.records, delimiter=delimiter)
        self._start = start
        self._skip_bad_rows = skip_bad_rows

    def records(self, errors: str = "replace") -> Iterator[tuple[int, Row | None]]:
        with self._member.path.open(encoding="utf-8-sig", errors=errors) as file:
            for _ in range(self._start):
                file.readline()
            for number, row in self._split(file):
                yield self._start + number, row

    def locate(self, column: int, value: str) -> str | None:
        for number, row in self.records():
            if row and not cells.is_comment(row[0]) and row[column : column + 1] == [value.strip()]:
                return f"line {number}"
        return None

    def repair(self, table: Table) -> None:
        def good_rows() -> Iterator[Row]:
            for number, row in self.records("strict"):
                if number % 50_000 == 0:
                    self._engine.progress("reading", None)
                if row is not None:
                    yield row
                elif self._skip_bad_rows:
                    table.skipped_rows += 1
                else:
                    raise ReadError(
                        f"{table.label}, line {number}: a quote is not closed, or text follows it. "
                        "Fix the line, or leave such rows out with --skip-bad-rows."
                    )

        table.repair = None
        try:
            table.query = spool_rows(self._engine, good_rows(), table.width)
        except UnicodeError:
            raise decoding.undecodable(self._member, "utf-8") from None
