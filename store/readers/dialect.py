"""Which character separates the cells of a text file, and splitting lines by it."""

import csv
import re
from collections.abc import Collection, Iterator
from typing import TextIO

from store import limits
from store.errors import ReadError
from store.readers import cell_types, headings
from store.readers.table import Row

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


def given_delimiter(text: str) -> str:
    delimiter = _NAMED.get(text.lower(), text)
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise ReadError(f"--delimiter takes one character, or tab or space, not {text!r}.", options=("delimiter",))
    return delimiter


def find_delimiter(lines: list[str], needed: int, within_cells: Collection[str | None]) -> str:
    """The first separator under which nearly as many lines look like data as under the best one."""
    data = [line for line in lines if line.strip() and not cell_types.is_comment(line.strip())][:200]
    by_priority = sorted(_BY_PRIORITY, key=lambda delimiter: (delimiter == WHITESPACE, delimiter in within_cells))
    for delimiter in by_priority[:-1]:
        header = split(data[0], delimiter) if data else []
        if len(header) >= needed and len(split(data[-1], delimiter)) >= needed and headings.names_two_ends(header):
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
    return len(row) >= least and (not timed or any(map(cell_types.is_time, row)))


def split(line: str, delimiter: str) -> Row:
    if '"' in line:
        return _tidy(next(_reader(iter([line]), delimiter, strict=False), []))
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
            for row in _reader(lines(), delimiter, strict=True):
                if len(taken) > 1 and _are_whole_rows(unquoted := [_tidy(line.split(delimiter)) for line in taken]):
                    yield from enumerate(unquoted, number)
                else:
                    yield number, _tidy(row)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield number, _without_padding(taken[0], delimiter)
            number += 1
            returned.extend(reversed(taken[1:]))
            taken.clear()


def _are_whole_rows(rows: list[Row]) -> bool:
    """A writer that never quotes can still start one cell, and end a later one, with a quotation mark."""
    return len(set(map(len, rows))) == 1 and all(_fits(row, 3, timed=True) for row in rows)


def _without_padding(line: str, delimiter: str) -> Row | None:
    """The csv module takes spaces after a closing quote for an error, and knows no comments."""
    if cell_types.is_comment(line.lstrip()):
        return []
    unpadded = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
    try:
        return _tidy(next(_reader(iter([unpadded]), delimiter, strict=True)))
    except csv.Error:
        return None


def _reader(lines: Iterator[str], delimiter: str, *, strict: bool) -> Iterator[Row]:
    if delimiter == WHITESPACE:
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _tidy(row: Row) -> Row:
    return [cell.strip() for cell in row]
