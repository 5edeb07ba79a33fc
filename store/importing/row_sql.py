"""The SQL that reads one row: its ends, its time, its copies, and whether it is kept or why not."""

from store.importing import time_parsing
from store.importing.parts import SPREADSHEET_ERROR, Part, Status, trimmed
from store.importing.time_parsing import TimeReading
from store.quoting import literal
from store.readers import cell_types

_SEVERAL_CELLS = r"[,;|\t].*[,;|\t]|^\S+ +\S+ +\d"
_COUNT = r"^ *(\d{1,15})([.,]00?)? *$"
_NO_DATES = ("0", "-1", "0000-00-00", "0000-00-00 00:00:00")
# Up to this many columns are all read, to tell a blank row from one that lacks its ends.
_FEW_COLUMNS = 8


def code_of(text: str) -> str:
    """SQL for a 64-bit code. DuckDB's hash collides on texts that differ only in every eighth byte; hashing a
    shifted copy as well cures that, at a twentieth of the cost of MD5."""
    return f"hash('....' || {text}, {text})"


class RowSql:
    """SQL about one row. It never asks for the text of a column that its reader has parsed: that would be slow."""

    def __init__(self, part: Part, reading: TimeReading, *, integer_ids: bool) -> None:
        self._integer_ids, self._part, self._table = integer_ids, part, part.table
        parsed = part.table.parsed
        self._parsed_ends = {end: f"n{index}" for end, index in part.ends.items() if parsed.get(index) == "integer"}
        time = part.time.indices[0] if part.time and part.time.is_plain else -1
        wanted = "integer" if reading == time_parsing.WHOLE else "date" if reading.is_iso else None
        if wanted and parsed.get(time) == wanted:
            self._time, self._finer, self._lacks_time, self._may_be_a_fraction = f"n{time}", "null", "true", "false"
        else:
            missing = cell_types.MISSING + _NO_DATES if reading.is_date else cell_types.MISSING
            self._time, self._finer = reading.value, reading.finer or "null"
            self._lacks_time = f"list_contains({literal(missing)}, lower(trim(coalesce(time_text, ''))))"
            self._may_be_a_fraction = time_parsing.IS_ANY_NUMBER if reading == time_parsing.WHOLE else "false"
        self._is_free_text = part.table.comments is not None and not parsed

    @property
    def query(self) -> str:
        """The part's cells, with the columns of a staged row."""
        part = self._part
        is_whole = "source >= 0 and target >= 0 and time is not null and copies > 0"
        # The first that holds decides. Nearly every row stops at the first, so only that needs to be quick.
        verdicts = [
            (f"{is_whole} and not is_filtered_out and not {part.is_removal} and {self._is_unmarked}", Status.KEPT),
            (f"({self._is_blank}) or {self._is_comment} or ({self._is_repeated_header})", Status.NOT_A_ROW),
            (self._has_other_separator, Status.OTHER_SEPARATOR),
            # Even a post that is left out can be a parent.
            (
                f"is_filtered_out and not {self._is_no_integer('source') if part.posts else 'false'}",
                Status.FILTERED_OUT,
            ),
            (f"is_filtered_out or {self._is_no_integer('source')}", Status.NEEDS_TEXT_IDS),
            # Whether NA is a name depends on all the ids, even those of rows that are dropped.
            (self._is_no_integer("target"), Status.NEEDS_TEXT_IDS),
            (f"time is null and {self._may_be_a_fraction}", Status.NEEDS_FRACTIONS),
            (f"time is null and not {self._lacks_time}", Status.UNREADABLE_TIME),
            ("source is null or target is null", Status.NO_AUTHOR if part.posts else Status.EMPTY_ENDPOINT),
            ("time is null", Status.MISSING_TIME),
            (part.is_removal, Status.REMOVAL),
            ("copies is null", Status.UNREADABLE_COUNT),
            ("copies = 0", Status.ZERO_COUNT),
        ]
        status = " ".join(f"when {test} then {verdict}" for test, verdict in verdicts)
        copies = "1" if part.count is None else f"try_cast(regexp_extract(c{part.count}, '{_COUNT}', 1) as bigint)"
        ends = ", ".join(
            f"c{at} as {end}_text, try_cast(c{at} as integer) as {end}_number" for end, at in part.ends.items()
        )
        return f"""
            select *, case {status} else {Status.KEPT} end as status from (
                select *, {self._end("source")} as source, {self._end("target")} as target, {self._time} as time,
                    {self._finer} as finer, {copies} as copies
                from (select *, {ends}, try_cast(time_text as bigint) as time_number from ({part.cells_query()})))"""

    def _end(self, end: str) -> str:
        text = f"{end}_text"
        if not self._integer_ids:
            is_plain = f"ascii({text}) > 32 and not suffix({text}, ' ') and not suffix({text}, chr(9))"
            name = trimmed(text)
            return f"case when {is_plain} then {code_of(text)} when {name} <> '' then {code_of(name)} end"
        if end in self._parsed_ends:
            return f"try_cast({self._parsed_ends[end]} as integer)"
        return f"""case when {end}_number::varchar = {text} then {end}_number
            when regexp_full_match({trimmed(text)}, '0|[1-9]\\d*|{cell_types.WHOLE_AS_FLOAT}')
                then try_cast(try_cast({text} as double) as integer) end"""

    def _is_no_integer(self, end: str) -> str:
        if not self._integer_ids:
            return "false"
        if end in self._parsed_ends:
            is_present = f"{self._parsed_ends[end]} is not null"
        else:
            is_present = f"lower(trim(coalesce({end}_text, ''))) not in {cell_types.MISSING_SQL}"
        return f"coalesce({end} < 0, {is_present})"

    @property
    def _is_blank(self) -> str:
        part, table = self._part, self._table
        is_narrow = table.comments is not None and table.width <= _FEW_COLUMNS
        used = range(table.width) if is_narrow else [*part.ends.values(), *(part.time.indices if part.time else [])]
        return " and ".join(
            f"n{index} is null" if index in table.parsed else f"trim(coalesce(c{index}, ''), ' ' || chr(9)) = ''"
            for index in used
        )

    @property
    def _is_unmarked(self) -> str:
        """A quick test that the row is no comment. One that starts with an integer id cannot be."""
        starts_with_integer = self._integer_ids and 0 in self._part.ends.values()
        if starts_with_integer or not self._is_free_text:
            return "true"
        return "not coalesce(ascii(c0) <= ascii('%'), false)"

    @property
    def _is_comment(self) -> str:
        """`# note` always is. `#note` is a hashtag if its row has a time, unless other rows start with numbers."""
        if not self._is_free_text:
            return "false"
        is_error = f"regexp_full_match(c0, '(?i){SPREADSHEET_ERROR}')"
        is_marked = f"(regexp_matches(c0, '^ *[#%]') and not {is_error})"
        unmarked = [cell for cell in self._table.column(0) if cell and cell[0] not in "#%"]
        if unmarked and all(map(cell_types.is_time, unmarked)):
            return is_marked
        return rf"regexp_matches(c0, '^ *[#%]($|[\s#%])') or ({is_marked} and time is null)"

    @property
    def _is_repeated_header(self) -> str:
        part, header = self._part, self._table.header
        if not header or self._table.parsed:
            return "false"
        tests = [f"trim(c{index}) = {literal(header[index])}" for index in part.ends.values()]
        return " and ".join([*tests, "time is null"] if part.time else tests)

    @property
    def _has_other_separator(self) -> str:
        if not self._is_free_text:
            return "false"
        is_one_cell = f"coalesce(c1, '') = '' and regexp_matches(c0, '{_SEVERAL_CELLS}')"
        time = self._part.time
        return f"{is_one_cell} and time is null" if time and time.indices != [0] else is_one_cell
