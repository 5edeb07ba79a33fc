"""Where the data starts: comments, titles and a header may stand above it."""

import re
from dataclasses import dataclass

from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.table import Row

_TITLE_ROWS = 30
_CLOCK_SUFFIX = re.compile(cell_types.CLOCK_SUFFIX, re.IGNORECASE)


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
    body = [rows[index] for index in filled[min(len(filled) // 2, _TITLE_ROWS) :][:60]]
    width = sorted(map(len, body))[len(body) // 2]
    columns = [[row[index] for row in body if index < len(row)] for index in range(width)]
    times = [index for index, column in enumerate(columns) if cell_types.holds_times(column)]

    def is_data(row: Row) -> bool:
        if not times:
            return len(row) >= 2 and sum(map(bool, row)) >= 2
        timed = [row[index] for index in times if index < len(row)]
        fits = all(cell_types.is_time(cell) or cell_types.is_missing(cell) for cell in timed)
        return fits and sum(map(bool, row)) >= 2

    top = filled[:_TITLE_ROWS]
    for index in top:
        if _has_known_names(rows[index], options):
            return Preamble(_unmarked(rows[index]), index + 1)
    start = next((index for index in top if is_data(rows[index]) and len(rows[index]) >= needed), top[0])
    above = [index for index in top if index < start]
    if above and _is_words_above_times(rows[above[-1]], times, needed):
        if _is_mistyped_edge(rows[above[-1]], [rows[index] for index in filled if index >= start], times):
            return Preamble(None, above[-1])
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
    lists = (options.time, options.node_columns, options.replies)
    asked = [options.source, options.target, *(name for text in lists if text for name in text.split(","))]
    names = [name.strip().casefold() for name in asked if name and not name.strip().isdigit()]
    if len(row) >= 2 and names and {cell.casefold() for cell in _unmarked(row)}.issuperset(names):
        return True
    return headings.names_two_ends(row) and not any(map(cell_types.is_time, row[:3])) and "@" not in "".join(row)


def _is_words_above_times(row: Row, times: list[int], needed: int) -> bool:
    words = [index for index in times if index < len(row) and not cell_types.is_missing(row[index])]
    return sum(map(bool, row)) >= max(2, needed - 1) and bool(words) and not any(map(cell_types.is_time, row))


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
