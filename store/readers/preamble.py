"""Where the data starts: comments, titles and a header may stand above it."""

import re
from dataclasses import dataclass

from store.options import ReadOptions
from store.readers import cells, headings
from store.readers.table import Row

_TITLE_ROWS = 30
_CLOCK_SUFFIX = re.compile(cells.CLOCK_SUFFIX, re.IGNORECASE)


@dataclass(frozen=True)
class Preamble:
    header: Row | None
    first_data_row: int

    def notes(self, rows: list[Row]) -> list[str]:
        """A title that was really a broken edge should not vanish without a word."""
        above = [row for row in rows[: self.first_data_row] if any(row) and row[0][:1] not in ("#", "%")]
        titles = [" ".join(filter(None, row))[:60] for row in above[: -1 if self.header else None]]
        return [f"Skipped {len(titles)} line(s) above the data, starting with {titles[0]!r}."] if titles else []


def find_preamble(rows: list[Row], options: ReadOptions, needed: int) -> Preamble:
    """A row is a header only on evidence: known names, or a word above a column of times."""
    filled = [index for index, row in enumerate(rows) if any(row) and not cells.is_comment(row[0])]
    if not filled:
        return Preamble(None, len(rows))
    body = [rows[index] for index in filled[min(len(filled) // 2, _TITLE_ROWS) :][:60]]
    width = sorted(map(len, body))[len(body) // 2]
    columns = [[row[index] for row in body if index < len(row)] for index in range(width)]
    times = [index for index, column in enumerate(columns) if cells.holds_times(column)]

    def is_data(row: Row) -> bool:
        if not times:
            return len(row) >= 2 and sum(map(bool, row)) >= 2
        timed = [row[index] for index in times if index < len(row)]
        fits = all(cells.is_time(cell) or cells.is_missing(cell) for cell in timed)
        return fits and sum(map(bool, row)) >= 2

    top = filled[:_TITLE_ROWS]
    for index in top:
        if _has_known_names(rows[index], options):
            return Preamble(_unmarked(rows[index]), index + 1)
    start = next((index for index in top if is_data(rows[index]) and len(rows[index]) >= needed), top[0])
    above = [index for index in top if index < start]
    if above and _is_words_above_times(rows[above[-1]], times, needed):
        return Preamble(_unmarked(rows[above[-1]]), above[-1] + 1)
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
        follows_date = cells.holds_dates(columns[index - 1]) and cells.holds_clock_times(columns[index])
        is_suffix = header[index - 1 : index] == [""] and all(map(_CLOCK_SUFFIX.fullmatch, columns[index]))
        if len(header) < len(columns) and (follows_date or is_suffix):
            header.insert(index, "")
    if any(len(row) != len(header) + 1 for row in sample) or len(set(columns[0])) < len(sample) or not any(columns[-1]):
        return header
    for time in headings.named(header, "time", exactly=False)[:1]:
        as_written, shifted = columns[time], columns[time + 1]
        if not cells.holds_times(shifted) or cells.time_strength(shifted) < cells.time_strength(as_written):
            return header
    return ["", *header] if len(sample) >= 20 or cells.counts_rows(columns[0]) else header


def _has_known_names(row: Row, options: ReadOptions) -> bool:
    asked = [options.source, options.target, options.time, *(options.node_columns or "").split(",")]
    names = [name.strip().casefold() for name in asked if name and not name.strip().isdigit()]
    if len(row) >= 2 and names and {cell.casefold() for cell in _unmarked(row)}.issuperset(names):
        return True
    return headings.names_two_ends(row) and not any(map(cells.is_time, row[:3])) and "@" not in "".join(row)


def _is_words_above_times(row: Row, times: list[int], needed: int) -> bool:
    words = [index for index in times if index < len(row) and not cells.is_missing(row[index])]
    return sum(map(bool, row)) >= max(2, needed - 1) and bool(words) and not any(map(cells.is_time, row))


def _is_column_numbers(row: Row, columns: list[Row]) -> bool:
    """The header that pandas gives a frame without names, with or without its index."""
    if [cell for cell in row if cell] != [str(index) for index in range(sum(map(bool, row)))]:
        return False
    named_ids = not any(map(cells.is_number, columns[0][1:])) and len(columns[0]) > 1
    return not row[0] or named_ids or any(cells.time_strength(column[-9:]) for column in columns[2:])


def _resembles_data(row: Row, times: list[int], width: int) -> bool:
    timed = [cells.is_time(row[index]) for index in times if index < len(row)]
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
