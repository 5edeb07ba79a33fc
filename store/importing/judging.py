"""The SQL that parses a row's cells and gives the row its status."""

from collections import Counter
from dataclasses import dataclass, field

from store.engine import Engine
from store.importing import number_parsing
from store.importing.number_parsing import TimeReading
from store.importing.parts import Part, Status
from store.quoting import literal
from store.readers import cell_types

_SEVERAL_CELLS = r"[,;|\t].*[,;|\t]|^\S+ +\S+ +\d"
_COUNT = r"^ *(\d{1,15})([.,]00?)? *$"
_NO_DATES = ("0", "-1", "0000-00-00", "0000-00-00 00:00:00")
_SPREADSHEET_ERROR = "#N/A|#[A-Z/0]+[!?]"


@dataclass
class Staged:
    """A table (source, target, time, status, and its `extras`) in file order.

    An end is an integer id, or else the code of a text in the table `spellings`.
    """

    name: str
    time: TimeReading
    files: int
    has_copies: bool
    spellings: str | None = None
    # SQL that turns the text `{}` into its code.
    code: str = "hash({})"
    # The column that numbers the rows of the files.
    position: str = "rowid"
    statuses: Counter[int] = field(default_factory=Counter)

    @property
    def integer_ids(self) -> bool:
        return self.spellings is None

    @property
    def extras(self) -> dict[str, str]:
        """The columns that only some imports need, with their types."""
        needed = {"finer": bool(self.time.finer), "copies": self.has_copies, "file": self.files > 1}
        types = {"finer": "decimal(38, 18)", "copies": "bigint", "file": "integer"}
        return {name: type_ for name, type_ in types.items() if needed[name]}

    @property
    def kept(self) -> str:
        return f"from {self.name} where status = {Status.KEPT}"

    def recount(self, engine: Engine) -> None:
        self.statuses = Counter(dict(engine.rows(f"select status, count(*) from {self.name} group by 1")))

    def rewrite(self, engine: Engine, query: str, stage: str) -> None:
        """Replaces the rows by those of a query over them."""
        name = f"staged_{engine.new_path().name}"
        engine.run(f"create temp table {name} as {query}", stage)
        engine.run(f"drop table {self.name}")
        self.name = name
        self.recount(engine)


def trimmed(text: str) -> str:
    """trim() is slow, and few cells need it."""
    is_padded = f"ascii({text}) <= 32 or suffix({text}, ' ') or suffix({text}, chr(9))"
    return f"case when {is_padded} then trim({text}, ' ' || chr(9) || chr(10)) else {text} end"


def judged_query(staged: Staged, part: Part) -> str:
    """The part's cells, with the columns of `staged`."""
    row = _Row(staged, part)
    no_participant = Status.EMPTY_ENDPOINT if part.post_id is None else Status.NO_AUTHOR
    is_whole = "source >= 0 and target >= 0"
    # The first that holds decides. Nearly every row stops at the first, so only that needs to be quick.
    verdicts: list[tuple[str, object]] = [
        (f"{is_whole} and time is not null and copies > 0 and left_out is null and {row.is_unmarked}", Status.KEPT),
        (f"({row.is_blank}) or {row.is_comment} or ({row.is_repeated_header})", Status.NOT_A_ROW),
        (row.has_other_separator, Status.OTHER_SEPARATOR),
        ("left_out is not null", "left_out"),
        (f"time is null and {row.may_be_a_fraction}", Status.NEEDS_FRACTIONS),
        (f"time is null and not {row.lacks_time}", Status.UNREADABLE_TIME),
        # Whether NA is a name depends on all the ids, even those of rows that are dropped.
        (f"{row.is_no_integer('source')} or {row.is_no_integer('target')}", Status.NEEDS_TEXT_IDS),
        ("source is null or target is null", no_participant),
        ("time is null", Status.MISSING_TIME),
        ("copies is null", Status.UNREADABLE_COUNT),
        ("copies = 0", Status.ZERO_COUNT),
    ]
    status = " ".join(f"when {test} then {verdict}" for test, verdict in verdicts)
    copies = "1" if part.count is None else f"try_cast(regexp_extract(c{part.count}, '{_COUNT}', 1) as bigint)"
    return f"""
        select *, case {status} else {Status.KEPT} end as status from (
            select *, {row.end("source")} as source, {row.end("target")} as target, {row.time} as time,
                {row.finer} as finer, {copies} as copies
            from (
                select *, try_cast(source_text as integer) as source_number,
                    try_cast(target_text as integer) as target_number, try_cast(time_text as bigint) as time_number
                from ({part.cells_query()})))"""


class _Row:
    """SQL about one row. It never asks for the text of a column that its reader has parsed: that would be slow."""

    def __init__(self, staged: Staged, part: Part) -> None:
        self._staged, self._part, self._table = staged, part, part.table
        parsed, reading = part.table.parsed, staged.time
        ends = {"source": part.source, "target": part.target if part.post_id is None else -1}
        self._parsed_ends = {end: f"n{index}" for end, index in ends.items() if parsed.get(index) == "integer"}
        time = part.time.indices[0] if part.time and part.time.is_plain else -1
        wanted = "integer" if reading == number_parsing.WHOLE else "date" if reading.is_iso else None
        if wanted and parsed.get(time) == wanted:
            self.time, self.finer, self.lacks_time, self.may_be_a_fraction = f"n{time}", "null", "true", "false"
        else:
            missing = cell_types.MISSING + _NO_DATES if reading.is_date else cell_types.MISSING
            self.time, self.finer = reading.value, reading.finer or "null"
            self.lacks_time = f"list_contains({literal(missing)}, lower(trim(coalesce(time_text, ''))))"
            self.may_be_a_fraction = number_parsing.IS_ANY_NUMBER if reading == number_parsing.WHOLE else "false"
        self._is_free_text = part.table.comments is not None and not parsed

    def end(self, end: str) -> str:
        text = f"{end}_text"
        if not self._staged.integer_ids:
            code = self._staged.code.format
            is_plain = f"ascii({text}) > 32 and not suffix({text}, ' ') and not suffix({text}, chr(9))"
            return f"case when {is_plain} then {code(text)} when {trimmed(text)} <> '' then {code(trimmed(text))} end"
        if end in self._parsed_ends:
            return f"try_cast({self._parsed_ends[end]} as integer)"
        return f"""case when {end}_number::varchar = {text} then {end}_number
            when regexp_full_match({trimmed(text)}, '0|[1-9]\\d*|{cell_types.WHOLE_AS_FLOAT}')
                then try_cast(try_cast({text} as double) as integer) end"""

    def is_no_integer(self, end: str) -> str:
        if not self._staged.integer_ids:
            return "false"
        if end in self._parsed_ends:
            return f"({end} < 0 or {end} is null and {self._parsed_ends[end]} is not null)"
        return f"({end} < 0 or {end} is null and lower({trimmed(f'{end}_text')}) not in {cell_types.MISSING_SQL})"

    @property
    def is_blank(self) -> str:
        return " and ".join(
            f"n{index} is null" if index in self._table.parsed else f"coalesce({trimmed(f'c{index}')}, '') = ''"
            for index in self._part.read_columns
        )

    @property
    def is_unmarked(self) -> str:
        """A quick test that the row is no comment. One that starts with an integer id cannot be."""
        starts_with_integer = self._staged.integer_ids and 0 in (self._part.source, self._part.target)
        if starts_with_integer or not self._is_free_text:
            return "true"
        return "not coalesce(ascii(c0) <= ascii('%'), false)"

    @property
    def is_comment(self) -> str:
        """`# note` always is. `#note` is a hashtag if its row has a time, unless other rows start with numbers."""
        if not self._is_free_text:
            return "false"
        is_marked = f"(regexp_matches(c0, '^ *[#%]') and not regexp_full_match(c0, '{_SPREADSHEET_ERROR}'))"
        unmarked = [cell for cell in self._table.column(0) if cell and cell[0] not in "#%"]
        if unmarked and all(map(cell_types.is_time, unmarked)):
            return is_marked
        return rf"regexp_matches(c0, '^ *[#%]($|[\s#%])') or ({is_marked} and time is null)"

    @property
    def is_repeated_header(self) -> str:
        part, header = self._part, self._table.header
        if not header or self._table.parsed:
            return "false"
        tests = [f"trim(c{index}) = {literal(header[index])}" for index in (part.source, part.target)]
        return " and ".join([*tests, "time is null"] if part.time else tests)

    @property
    def has_other_separator(self) -> str:
        if not self._is_free_text:
            return "false"
        is_one_cell = f"coalesce(c1, '') = '' and regexp_matches(c0, '{_SEVERAL_CELLS}')"
        time = self._part.time
        return f"{is_one_cell} and time is null" if time and time.indices != [0] else is_one_cell
