"""Which columns make the time of an edge, and the SQL that joins them into one text.

A time may come in pieces: a year and its month, a date and its hour, a day and its clock.
"""

import re
from dataclasses import dataclass

from store.errors import AmbiguousInput, ReadError
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.table import Table

_WHOLE = r"(\.0+)?"
_HOURS, _SIXTY = r"([01]?\d|2[0-4])", r"[0-5]?\d"

EXCEL = "excel"
EXCEL_EPOCH = "1899-12-30"


@dataclass(frozen=True)
class _Piece:
    names: str
    values: str
    # The pieces that can come next, best first.
    finer: str = ""


_CLOCKS = "clock hour hhmm hhmmss"
_PIECES = {
    "year": _Piece("year yr jahr année annee año ano anno", rf"\d{{4}}{_WHOLE}", "month quarter week ordinal"),
    "quarter": _Piece("quarter qtr quartal", rf"q?[1-4]{_WHOLE}"),
    "month": _Piece(
        "month mon mo mnth monat mois mes mês mese", rf"(0?[1-9]|1[0-2]){_WHOLE}|{cell_types.MONTH}\.?", "day"
    ),
    "week": _Piece("week wk", rf"{_SIXTY}{_WHOLE}"),
    "ordinal": _Piece("day doy yday", rf"[0-3]?\d?\d{_WHOLE}", _CLOCKS),
    "day": _Piece("day tag jour día dia giorno", rf"[0-3]?\d{_WHOLE}", _CLOCKS),
    "date": _Piece("", "", _CLOCKS),
    "compact date": _Piece("", r"(1[89]|20)\d\d(0\d|1[0-2])[0-3]\d", _CLOCKS),
    "serial date": _Piece("", rf"\d{{5}}{_WHOLE}", _CLOCKS),
    "day number": _Piece("day", rf"\d{{1,6}}{_WHOLE}", _CLOCKS),
    "clock": _Piece("time clock hour zeit uhrzeit", rf"{cell_types.CLOCK}|\d\d? ?[ap]m", "suffix"),
    "suffix": _Piece("", cell_types.CLOCK_SUFFIX, "suffix"),
    "hour": _Piece("hour hr hh time stunde", f"{_HOURS}{_WHOLE}", "minute"),
    "minute": _Piece("minute min", f"{_SIXTY}{_WHOLE}", "second"),
    "second": _Piece("second sec", rf"{_SIXTY}(\.\d+)?"),
    "hhmm": _Piece("time hhmm hour", rf"({_HOURS}[0-5]\d|{_SIXTY}){_WHOLE}"),
    "hhmmss": _Piece("time hhmmss", rf"{_HOURS}?[0-5]?\d?[0-5]?\d{_WHOLE}"),
}
_UNIT_WORDS = {"date", "datum", *(word for piece in _PIECES.values() for word in piece.names.split())}
# These differ only in the length of their longest value.
_DIGITS = {"hour": (1, 2), "hhmm": (3, 4), "hhmmss": (5, 6)}
# Words that do not make a column the time of something else.
_NEUTRAL_WORDS = {
    "of",
    "local",
    "utc",
    "start",
    "begin",
    "dep",
    "departure",
    "scheduled",
    "sched",
    "crs",
    "sent",
    "event",
}
# A few bad cells must not hide what a column is.
_FITTING_SHARE = 0.8


@dataclass(frozen=True)
class TimeColumns:
    """`text` is SQL. `format` is the --time-format that applies to it."""

    indices: list[int]
    text: str
    format: str | None

    @property
    def is_plain(self) -> bool:
        return self.text == f"c{self.indices[0]}"


def named_columns(table: Table, text: str) -> list[int]:
    """What --time names. A header may have a comma of its own."""
    names = [text] if text.strip() in (table.header or []) else text.split(",")
    return [table.find(name, "time") for name in names]


def time_by_name(table: Table, header: list[str], taken: list[int]) -> int | None:
    """The column that its name makes the time, or None where the names leave a doubt."""
    dated = [index for index, name in enumerate(header) if name and cell_types.holds_dates(table.column(index))]
    named = _named_as_times(table, header, taken, dated)
    if len(named) != 1:
        return _plainest_time(table, header, named)
    column = table.column(named[0])
    is_small_number = cell_types.holds_times(column) and cell_types.time_strength(column) < cell_types.Strength.UNIX
    # Beside a column of dates, a lone "time" may be a duration, and a lone "year" that of a birth.
    if dated and is_small_number and len(joined_pieces(table, named[0])) < 2:
        return None
    return named[0]


def _named_as_times(table: Table, header: list[str], taken: list[int], dated: list[int]) -> list[int]:
    named = [index for index in headings.named(header, "time", exactly=False) if index not in taken]
    # A date of birth or of joining is a participant's, if another time could be the edge's start.
    personal = {index for index in (*named, *dated) if headings.hints_at(header[index], "personal")}
    if any(not headings.hints_at(header[index], "closing") for index in {*named, *dated} - personal):
        named = [index for index in named if index not in personal]
    months = [index for index, name in enumerate(header) if headings.words(name) == ["month"]]
    named += [index for index in months if len(joined_pieces(table, index)) > 1]
    named = coarsest(table, named, others=dated)
    # StartID is an end, but a lone date_id is the time.
    return [index for index in named if not header[index].lower().endswith("id") or index in dated] or named


def _plainest_time(table: Table, header: list[str], named: list[int]) -> int | None:
    """Of several: dates before Unix times before years before other numbers, and then the plainest name."""
    times = [index for index in named if cell_types.holds_times(table.column(index))]
    strength = {index: cell_types.time_strength(table.column(index)) for index in times}
    strongest = openings(table, [index for index in times if strength[index] == max(strength.values())])
    plainly_named = [index for index in headings.named(header, "time", exactly=True) if index in times]
    if any(headings.hints_at(header[index], "publication") for index in times):
        # Then `created` may be when a catalogue made its record.
        plainly_named = [index for index in plainly_named if "created" not in headings.words(header[index])]
    # A bare "year" or "day" beside a full date is a part of it; a bare "time" could be the real one.
    rivals = [index for index in plainly_named if headings.words(header[index]) not in (["year"], ["day"])]
    if len(strongest) == 1 and set(rivals) <= set(strongest):
        return strongest[0]
    return plainly_named[0] if len(plainly_named) == 1 and plainly_named[0] in strongest else None


def coarsest(table: Table, candidates: list[int], others: list[int]) -> list[int]:
    """The candidates, without those that only refine one of them or of the others."""
    finer = {index for first in {*candidates, *others} for _, index in joined_pieces(table, first)[1:]}
    return [index for index in candidates if index not in finer]


def openings(table: Table, times: list[int]) -> list[int]:
    """An edge is dated by its start and not its end, and by the citing paper and not the cited."""
    others = [index for index in times if not headings.hints_at(table.column_name(index), "closing")]
    return others if len(others) == 1 and headings.hints_at(table.column_name(others[0]), "opening") else times


def find_time_columns(table: Table, first: int | None, options: ReadOptions) -> TimeColumns | None:
    if first is None:
        return None
    format_ = options.time_format or table.units.get(first)
    given = named_columns(table, options.time) if options.time else [first]
    if len(given) > 1 and format_ and "%" in format_:
        return TimeColumns(given, f"concat_ws(' ', {', '.join(f'trim(c{index})' for index in given)})", format_)
    if len(given) == 1:
        pieces = joined_pieces(table, first, format_)
        if not pieces and not options.time and not options.has_node_times:
            _ask_about_day_and_clock(table, first)
            _ask_about_lone_clock(table, first)
    else:
        chains = [_chain(table, index, format_, given) for index in given]
        # Any small number could count days, so that reading comes last.
        pieces = max(chains, key=lambda chain: (len(chain), "day number" not in dict(chain)))
        if len(pieces) < len(given):
            raise ReadError(
                f"{table.label}: the columns {options.time} do not make one time. Give the pattern of their values, "
                "with a space between them, as in --time-format '%Y %j'.",
                options=("time", "time_format"),
            )
    if len(pieces) > 1:
        return _joined(pieces, format_)
    column = table.column(first)
    is_listed = any(map(cell_types.is_list, column)) and cell_types.holds_times(column) and "[" not in (format_ or "")
    return TimeColumns([first], _each_listed(table, first) if is_listed else f"c{first}", format_)


def _ask_about_day_and_clock(table: Table, first: int) -> None:
    """Without names, a number before a clock time may as well be a weight."""
    if not table.header and _fits(table, "day number", first) and _fits(table, "clock", first + 1):
        day, clock = table.reference(first), table.reference(first + 1)
        raise AmbiguousInput(
            f"{table.label}: does column {day} count the days of the clock times in column {clock}?",
            {"yes": {"time": f"{day},{clock}"}, "no, the clock is the time": {"time": clock}},
        )


def _ask_about_lone_clock(table: Table, clock: int) -> None:
    days = [name for name in table.header or [] if {"day", "date", "weekday"} & set(headings.words(name))]
    days = [name for name in days if name != table.column_name(clock)]
    if days and cell_types.holds_clock_times(table.column(clock)):
        raise AmbiguousInput(
            f"{table.label}: column {table.column_name(clock)} has only the time of day, and {days[0]} is not read as "
            "a date. Is the time of day all that counts?",
            {"the time of day is the whole time": {"time": table.reference(clock)}},
            ("time_format",),
            hint="If not, name both with --time, and give their pattern with --time-format, as in '%d_%m_%Y %H:%M'.",
        )


def joined_pieces(table: Table, first: int, format_: str | None = None) -> list[tuple[str, int]]:
    """A column, and those whose names and values say that they refine it."""
    return _chain(table, first, format_, None)


def _chain(table: Table, first: int, format_: str | None, given: list[int] | None) -> list[tuple[str, int]]:
    kind = _first_piece(table, first, format_, is_given=given is not None)
    pieces = [(kind, first)] if kind else []
    while pieces:
        kind, last = pieces[-1]
        free = [index for index in given or range(table.width) if index not in {used for _, used in pieces}]
        steps = [(finer, index) for finer in _PIECES[kind].finer.split() for index in free]
        found = [step for step in steps if _refines(table, *step, first, last)]
        if given and not found:
            found = [(finer, index) for finer, index in steps if _fits(table, finer, index)]
        if not found:
            break
        pieces.append(found[0])
    return pieces


def _first_piece(table: Table, index: int, format_: str | None, *, is_given: bool) -> str | None:
    column, words = table.column(index), headings.words(table.column_name(index))
    if format_ == EXCEL:
        return "serial date" if _fits(table, "serial date", index) else None
    if cell_types.holds_dates(column):
        has_clock = any(":" in cell and not cell.endswith("00:00:00") for cell in column)
        return None if has_clock else "date"
    if format_ and "%" not in format_:
        # A unit says that the numbers are the whole time.
        return None
    if _fits(table, "compact date", index):
        return "compact date"
    for kind in ("year", "month", "day number", "hour"):
        if set(words) & (set(_PIECES[kind].names.split()) - {"time"}) and _fits(table, kind, index):
            return kind
    if is_given and cell_types.mostly(column, cell_types.is_year, _FITTING_SHARE):
        return "year"
    return "day number" if is_given and _fits(table, "day number", index) else None


def _fits(table: Table, kind: str, index: int) -> bool:
    pattern = re.compile(_PIECES[kind].values, re.IGNORECASE)
    cells = cell_types.present(table.column(index))
    digits = max((len(cell.partition(".")[0]) for cell in cells if cell_types.is_number(cell)), default=0)
    is_named_so = kind != "hour" and kind in headings.words(table.column_name(index))
    if kind in _DIGITS and digits not in _DIGITS[kind] and not is_named_so:
        return False
    return cell_types.mostly(cells, pattern.fullmatch, _FITTING_SHARE)


def _refines(table: Table, kind: str, index: int, first: int, last: int) -> bool:
    name = table.column_name(index)
    if kind in ("clock", "suffix") and index == last + 1:
        return not headings.hints_at(name, "measure") and _fits(table, kind, index)
    words, first_words = set(headings.words(name)), set(headings.words(table.column_name(first)))
    # `sent_hour` and `hour` both refine `sent_date`; `read_hour` does not.
    if words.isdisjoint(_PIECES[kind].names.split()) or not words - _UNIT_WORDS - _NEUTRAL_WORDS <= first_words:
        return False
    if "time" in words and kind != "clock":
        # A number called `time` may be a duration beside `started`, or the whole time beside a `day` that rows lack.
        days, times = (len(cell_types.present(table.column(each))) for each in (first, index))
        if first_words.isdisjoint(_UNIT_WORDS) or days < _FITTING_SHARE * times:
            return False
    return _fits(table, kind, index)


def _joined(pieces: list[tuple[str, int]], format_: str | None) -> TimeColumns:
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


def _each_listed(table: Table, index: int) -> str:
    """One row for each time in a list. Gephi writes `<[start, end]; [start, end]>` for intervals."""
    lists = [cell for cell in table.column(index) if cell_types.is_list(cell)]
    is_span = re.search("interval|span|spell|range", table.column_name(index), re.IGNORECASE)
    are_pairs = all(group.count(",") == 1 for cell in lists for group in cell.split(";"))
    if are_pairs and (is_span or lists[0].startswith("<")):
        items = rf"""regexp_extract_all(c{index}, '(?:^<?[\[(]?|; *[\[(])[ ''"]*([^,;''"]*)', 1)"""
    else:
        items = rf"""regexp_extract_all(c{index}, '[^\[\]<>,;''" ][^\[\]<>,;''"]*')"""
    return f"unnest(if(len({items}) > 0 and c{index} <> '<empty>', {items}, ['']))"
