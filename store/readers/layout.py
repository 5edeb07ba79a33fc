"""How a text or a sheet is laid out: what separates its cells, and which rows are comments, titles and the header."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from store import limits
from store.errors import ReadError
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.table import Row, needed_names

WHITESPACE = " "
# A comma can be part of a cell in any of the formats before it.
_BY_PRIORITY = ("\t", ";", "|", ",", WHITESPACE)
_NAMED = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "whitespace": " ",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
}

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))

TITLE_ROWS = 30
_CLOCK_SUFFIX = re.compile(cell_types.CLOCK_SUFFIX, re.IGNORECASE)


def given_delimiter(text: str) -> str:
    delimiter = _NAMED.get(text.lower(), text)
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise ReadError(f"--delimiter takes one character, or tab or space, not {text!r}.", options=("delimiter",))
    return delimiter


def find_delimiter(lines: list[str], needed: int, options: ReadOptions) -> str:
    """The first separator under which nearly as many lines look like data as under the best one."""
    data = [line for line in lines if line.strip() and not cell_types.is_comment(line.strip())][:200]
    within_cells = options.separators.values()
    by_priority = sorted(_BY_PRIORITY, key=lambda delimiter: (delimiter == WHITESPACE, delimiter in within_cells))
    for delimiter in by_priority[:-1]:
        header = split(data[0], delimiter) if data else []
        if len(header) >= needed and len(split(data[-1], delimiter)) >= needed and _has_known_names(header, options):
            return delimiter
    for least, timed in ((needed, needed > 2), (needed, False), (2, False)):
        fits = {
            delimiter: sum(_fits(split(line, delimiter), least, timed) for line in data) for delimiter in _BY_PRIORITY
        }
        if best := max(fits.values()):
            chosen = next(delimiter for delimiter in by_priority if fits[delimiter] >= 0.6 * best)
            all_numbers = sum(all(map(cell_types.is_number, line.split())) for line in data) >= 0.6 * len(data)
            inner_spaces = any(re.search(r"\d +\d", line) for line in data)
            return WHITESPACE if chosen == "\t" and all_numbers and inner_spaces else chosen
    return WHITESPACE


def _fits(row: Row, least: int, timed: bool) -> bool:
    """A name and a date are an activity log's row, although the spaces in them would give three cells."""
    is_activity = len(row) == 2 and any(cell_types.time_strength([cell]) >= cell_types.Strength.UNIX for cell in row)
    return is_activity or (len(row) >= least and (not timed or any(map(cell_types.is_time, row))))


def split(line: str, delimiter: str) -> Row:
    if '"' in line:
        return _tidy(next(_csv_reader(iter([line]), delimiter, strict=False), []))
    return re.findall(r"[^ \t\n]+", line) if delimiter == WHITESPACE else _tidy(line.split(delimiter))


def records(file: TextIO, delimiter: str) -> Iterator[tuple[int, Row | None]]:
    """Each row with its first line's number. A row with broken quotes is None, and costs only that line."""
    taken: list[str] = []
    returned: list[str] = []

    def lines() -> Iterator[str]:
        while line := returned.pop() if returned else file.readline():
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for row in _csv_reader(lines(), delimiter, strict=True):
                if len(taken) > 1 and _are_whole_rows(unquoted := [_tidy(line.split(delimiter)) for line in taken]):
                    yield from enumerate(unquoted, number)
                else:
                    yield number, _tidy(row)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield number, _read_leniently(taken[0], delimiter)
            number += 1
            returned.extend(reversed(taken[1:]))
            taken.clear()


def _are_whole_rows(rows: list[Row]) -> bool:
    """A writer that never quotes can still start one cell, and end a later one, with a quotation mark."""
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 2 and all(_fits(row, 3, timed=True) for row in rows)


def _read_leniently(line: str, delimiter: str) -> Row | None:
    """The csv module takes spaces after a closing quote for an error, and knows no comments.

    Many who separate by tabs never quote, as Web of Science does not, so there a quotation mark can be text.
    """
    if cell_types.is_comment(line.lstrip()):
        return []
    unpadded = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
    try:
        return _tidy(next(_csv_reader(iter([unpadded]), delimiter, strict=True)))
    except csv.Error:
        cells = [re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in _tidy(line.split(delimiter))]
        return cells if delimiter == "\t" and len(cells) > 2 else None


def _csv_reader(lines: Iterator[str], delimiter: str, *, strict: bool) -> Iterator[Row]:
    if delimiter == WHITESPACE:
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _tidy(row: Row) -> Row:
    return [cell.strip() for cell in row]


@dataclass(frozen=True)
class Preamble:
    header: Row | None
    first_data_row: int

    def notes(self, rows: list[Row]) -> list[str]:
        """A title that was really a broken edge should not vanish without a word."""
        above = [row for row in rows[: self.first_data_row] if any(row) and row[0][:1] not in ("#", "%")]
        titles = [" ".join(filter(None, row))[:60] for row in (above[:-1] if self.header else above)]
        return [f"Skipped {len(titles)} line(s) above the data, starting with {titles[0]!r}."] if titles else []


def comments_only(rows: list[Row]) -> Preamble:
    filled = (index for index, row in enumerate(rows) if any(row) and not cell_types.is_comment(row[0]))
    return Preamble(None, next(filled, len(rows)))


def find_preamble(rows: list[Row], options: ReadOptions, needed: int) -> Preamble:
    """A row is a header only on evidence: known names, or a word above a column of times."""
    filled = [index for index, row in enumerate(rows) if any(row) and not cell_types.is_comment(row[0])]
    if not filled:
        return Preamble(None, len(rows))
    body = [rows[index] for index in filled[min(len(filled) // 2, TITLE_ROWS) :][:60]]
    width = sorted(map(len, body))[len(body) // 2]
    columns = [[row[index] for row in body if index < len(row)] for index in range(width)]
    times = [index for index, column in enumerate(columns) if cell_types.holds_times(column)]

    def is_data(row: Row) -> bool:
        if not times:
            return len(row) >= 2 and sum(map(bool, row)) >= 2
        timed = [row[index] for index in times if index < len(row)]
        fits = all(cell_types.is_time(cell) or cell_types.is_missing(cell) for cell in timed)
        return fits and sum(map(bool, row)) >= 2

    top = filled[:TITLE_ROWS]
    for index in top:
        if _has_known_names(rows[index], options) and not (times and is_data(rows[index])):
            return Preamble(_unmarked(rows[index]), index + 1)
    first = rows[top[0]]
    if len(first) > 2 and not first[0] and all(first[1:]) and not any(map(cell_types.is_time, first)):
        # R and pandas leave the name of their row names empty.
        return Preamble(first, top[0] + 1)
    start = next((index for index in top if is_data(rows[index]) and len(rows[index]) >= needed), top[0])
    above = [index for index in top if index < start]
    data = [rows[index] for index in filled if index >= start]
    wordy = [index for index in above if _is_words_above_times(rows[index], times, needed)]
    if headers := [index for index in wordy if not _is_mistyped_edge(rows[index], data, times)]:
        # Whatever follows the header is data, however odd it looks.
        header = max(headers, key=lambda index: _likeness_to_header(rows[index], width))
        return Preamble(_unmarked(rows[header]), header + 1)
    if wordy:
        return Preamble(None, wordy[0])
    if not above and _is_column_numbers(rows[start], columns):
        return Preamble([cell and f"({cell})" for cell in rows[start]] if not rows[start][0] else None, start + 1)
    if rows[0][:1] == ["%%MatrixMarket"]:
        return Preamble(None, start + 1)
    # A broken row at the top is data, to be reported like any other, and not a title.
    start = next((index for index in above if _resembles_data(rows[index], times, width)), start)
    return Preamble(_commented_header(rows[:start], len(rows[start])), start)


def aligned_header(header: Row | None, sample: list[Row]) -> Row | None:
    """Names the cells that a header leaves out: a clock time after a date, or the row names of R and pandas."""
    if not header or any(len(row) <= len(header) for row in sample):
        return header
    columns = [list(column) for column in zip(*sample, strict=False)]
    header = list(header)
    for index in range(1, len(columns)):
        follows_date = cell_types.holds_dates(columns[index - 1]) and cell_types.holds_clock_times(columns[index])
        is_suffix = header[index - 1 : index] == [""] and all(map(_CLOCK_SUFFIX.fullmatch, columns[index]))
        if len(header) < len(columns) and (follows_date or is_suffix):
            header.insert(index, "")
    if any(len(row) != len(header) + 1 for row in sample) or len(set(columns[0])) < len(sample) or not any(columns[-1]):
        return header
    for time in headings.named(header, "time", exactly=False)[:1]:
        as_written, shifted = map(cell_types.time_strength, columns[time : time + 2])
        if not cell_types.holds_times(columns[time + 1]) or shifted < as_written:
            return header
    return ["", *header] if len(sample) >= 20 or cell_types.counts_rows(columns[0]) else header


def _has_known_names(row: Row, options: ReadOptions) -> bool:
    names = [name.casefold() for name in needed_names(options)]
    if len(row) >= 2 and names and {cell.casefold() for cell in _unmarked(row)}.issuperset(names):
        return True
    return headings.names_two_ends(row) and not any(map(cell_types.is_time, row[:3])) and "@" not in "".join(row)


def _is_words_above_times(row: Row, times: list[int], needed: int) -> bool:
    words = [index for index in times if index < len(row) and not cell_types.is_missing(row[index])]
    return sum(map(bool, row)) >= max(2, needed - 1) and bool(words) and not any(map(cell_types.is_time, row))


def _likeness_to_header(row: Row, width: int) -> tuple[int, bool]:
    """A header names every column, and one of them as a time. A title seldom does either."""
    names_a_time = headings.named(row, "time", exactly=False) or any(headings.hints_at(cell, "period") for cell in row)
    # R and pandas leave the first name empty.
    return -abs(1 + sum(map(bool, row[1:])) - width), bool(names_a_time)


def _is_mistyped_edge(row: Row, body: list[Row], times: list[int]) -> bool:
    """Whether what stands above the times starts like one, or the row names a participant of the rows below."""
    if headings.named(row, "time", exactly=False) or row[0].startswith(("#", "%")):
        return False
    below = {cell for other in body if other != row for cell in other if cell}
    starts_like_a_time = any(re.match(r"\d+\D?\d|\d+.$|.\d{3}", row[index]) for index in times if index < len(row))
    return starts_like_a_time or not below.isdisjoint(row[:3])


def _is_column_numbers(row: Row, columns: list[Row]) -> bool:
    """The header that pandas gives a frame without names, with or without its index."""
    if [cell for cell in row if cell] != [str(index) for index in range(sum(map(bool, row)))]:
        return False
    named_ids = not any(map(cell_types.is_number, columns[0][1:])) and len(columns[0]) > 1
    return not row[0] or named_ids or any(cell_types.time_strength(column[-9:]) for column in columns[2:])


def _resembles_data(row: Row, times: list[int], width: int) -> bool:
    timed = [cell_types.is_time(row[index]) for index in times if index < len(row)]
    if len(row) < width:
        return sum(map(bool, row)) >= 2 and all(timed)
    return len(row) == width and all(row) and row[0][0] not in "#%" and (not timed or any(timed[:1]))


def _commented_header(rows: list[Row], width: int) -> Row | None:
    last = next((_unmarked(row) for row in reversed(rows) if any(row)), [])
    return last if len(last) == width and headings.names_two_ends(last) else None


def _unmarked(row: Row) -> Row:
    """A header without its comment mark, which may be a cell of its own where spaces separate."""
    if row[0] in ("#", "%"):
        return row[1:] if len(row) > 1 else row
    return [row[0].lstrip("#% "), *row[1:]]
