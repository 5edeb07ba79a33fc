"""A time that is spread over several columns, or is a list in one, as one text for each edge."""

import re
from dataclasses import dataclass

from store.readers import cell_types
from store.readers.table import Table

EXCEL = "excel"
EXCEL_EPOCH = "1899-12-30"


@dataclass(frozen=True)
class TimeColumns:
    """`text` is SQL. `format` is the --time-format that applies to it."""

    indices: list[int]
    text: str
    format: str | None

    @property
    def is_plain(self) -> bool:
        return self.text == f"c{self.indices[0]}"


def joined(pieces: list[tuple[str, int]], format_: str | None) -> TimeColumns:
    """ISO 8601 where the pieces allow it. A piece that is missing is the start of its period."""
    cell = {kind: _piece(index) for kind, index in pieces}
    first, has_pattern = pieces[0][0], "%" in (format_ or "")
    clock = _clock(cell, [index for kind, index in pieces if kind == "suffix"])
    if first == "date":
        day = f"regexp_replace({cell['date']}, '[ T]00:00:00$', '')"
        if format_ and has_pattern and not re.search("%-?[HIT]", format_):
            format_ += " %H:%M:%S"
    else:
        day, format_ = _day(first, cell), None
    indices = [index for _, index in pieces]
    return TimeColumns(indices, f"{day} || ' ' || {clock}" if clock else day, format_)


def _piece(index: int) -> str:
    """Null where it is missing, and without the `.0` of pandas."""
    text = f"trim(c{index})"
    whole = rf"regexp_replace({text}, '^(\d+)\.0+$', '\1')"
    return f"case when lower({text}) not in {cell_types.MISSING_SQL} then {whole} end"


def _day(first: str, cell: dict[str, str]) -> str:
    if first == "compact date":
        return rf"regexp_replace({cell[first]}, '^(\d{{4}})(\d\d)(\d\d)$', '\1-\2-\3')"
    if first == "serial date":
        return f"coalesce((date '{EXCEL_EPOCH}' + try_cast({cell[first]} as integer))::varchar, {cell[first]})"
    if first in ("day number", "hour"):
        return cell.get("day number", "'0'")
    # Without a year, a leap year takes every day.
    year = cell.get("year", "'2000'")
    if "quarter" in cell:
        return f"{year} || 'Q' || ltrim(lower(coalesce({cell['quarter']}, '1')), 'q')"
    if "week" in cell:
        return f"{year} || '-W' || two_digits(coalesce({cell['week']}, '1'))"
    if "ordinal" in cell:
        return f"{year} || '-' || lpad(coalesce({cell['ordinal']}, '1'), 3, '0')"
    month = f"coalesce(month_number(lower({cell['month']}))::varchar, {cell['month']}, '1')"
    return f"{year} || '-' || two_digits({month}) || '-' || two_digits(coalesce({cell.get('day', 'null')}, '1'))"


def _clock(cell: dict[str, str], suffixes: list[int]) -> str | None:
    if "clock" in cell:
        parts = [f"coalesce({cell['clock']}, '00:00:00')", *(f"trim(c{index})" for index in suffixes)]
        return f"concat_ws(' ', {', '.join(parts)})"
    if "hour" in cell:
        parts = [f"two_digits(coalesce({cell.get(kind, 'null')}, '0'))" for kind in ("hour", "minute", "second")]
        return f"concat_ws(':', {', '.join(parts)})"
    if "hhmm" in cell:
        return f"packed_clock(coalesce({cell['hhmm']}, '0') || '00')"
    return f"packed_clock(coalesce({cell['hhmmss']}, '0'))" if "hhmmss" in cell else None


def each_listed(table: Table, index: int) -> str:
    """One row for each time in a list. Gephi writes `<[start, end]; [start, end]>` for intervals."""
    lists = [cell for cell in table.column(index) if cell_types.is_list(cell)]
    is_span = re.search("interval|span|spell|range", table.column_name(index), re.IGNORECASE)
    are_pairs = all(group.count(",") == 1 for cell in lists for group in cell.split(";"))
    if are_pairs and (is_span or lists[0].startswith("<")):
        items = rf"""regexp_extract_all(c{index}, '(?:^<?[\[(]?|; *[\[(])[ ''"]*([^,;''"]*)', 1)"""
    else:
        items = rf"""regexp_extract_all(c{index}, '[^\[\]<>,;''" ][^\[\]<>,;''"]*')"""
    return f"unnest(if(len({items}) > 0 and c{index} <> '<empty>', {items}, ['']))"
