"""The SQL that picks a row's cells, parses them, and gives the row its status."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from store.engine import Engine
from store.importing import numbers, times
from store.importing.numbers import TimeReading
from store.quoting import literal
from store.readers import cells
from store.readers.table import Table

# pandas writes a column of ids as 7.0 once one is missing, and R writes 100000 as 1e+05.
_WHOLE_AS_FLOAT = r"(0|[1-9]\d{0,14})\.0|[1-9](\.\d)?e\+0[5-9]"
_SEVERAL_CELLS = r"[,;|\t].*[,;|\t]|^\S+ +\S+ +\d"


class Status(IntEnum):
    KEPT = 0
    NOT_A_ROW = 1
    EMPTY_ENDPOINT = 2
    MISSING_TIME = 3
    PLACEHOLDER_TIME = 4
    ZERO_COUNT = 5
    UNREADABLE_TIME = 6
    UNREADABLE_COUNT = 7
    OTHER_SEPARATOR = 8
    # These two send the read round again with a wider type.
    NEEDS_TEXT_IDS = 9
    NEEDS_FRACTIONS = 10


UNREADABLE = (Status.OTHER_SEPARATOR, Status.UNREADABLE_TIME, Status.UNREADABLE_COUNT)


@dataclass(frozen=True)
class Part:
    """One file of a network. A table of node times has its id as both ends."""

    table: Table
    source: int
    target: int
    time: int | None
    count: int | None = None

    @cached_property
    def has_numbered_ids(self) -> bool:
        ids = self.table.column(self.source) + self.table.column(self.target)
        return all(re.fullmatch(rf"\d*|{_WHOLE_AS_FLOAT}|[#%].*", cell) for cell in ids)


@dataclass
class Staged:
    """A temporary table (source, target, time, status[, finer][, copies]) in file order."""

    name: str
    integer_ids: bool
    time: TimeReading
    has_copies: bool
    # The rowid at which each file ends.
    ends: list[int] = field(default_factory=list)
    statuses: Counter[int] = field(default_factory=Counter)

    def recount(self, engine: Engine) -> None:
        self.statuses = Counter(dict(engine.rows(f"select status, count(*) from {self.name} group by 1")))


def cells_query(part: Part) -> str:
    time = "'0'" if part.time is None else times.time_text(part.table, part.time)[0]
    count = "'1'" if part.count is None else f"c{part.count}"
    source, target = f"c{part.source}", f"c{part.target}"
    if part.has_numbered_ids and not part.table.only_digits:
        source, target = (
            f"""case when (suffix({end}, '.0') or contains({end}, 'e+'))
                and regexp_full_match({end}, '{_WHOLE_AS_FLOAT}') then {end}::double::bigint::varchar else {end} end"""
            for end in (source, target)
        )
    return f"""select {source} as source_text, {target} as target_text, {time} as time_text,
        {count} as count_text, c0 as first_text, * from ({part.table.query})"""


def _is_blank(part: Part) -> str:
    """Looks at the other columns too, where there are few enough to be worth reading for it."""
    used = {part.source, part.target, part.time or 0}
    columns = range(part.table.width) if part.table.width <= 8 else sorted(used)
    return " and ".join(f"coalesce({_trimmed(f'c{index}')}, '') = ''" for index in columns)


def _trimmed(text: str) -> str:
    """trim() is slow, and few cells need it."""
    padded = f"ascii({text}) <= 32 or suffix({text}, ' ') or suffix({text}, chr(9))"
    return f"case when {padded} then trim({text}, ' ' || chr(9) || chr(10)) else {text} end"


def judged_query(staged: Staged, part: Part) -> str:
    def participant(end: str) -> str:
        if not staged.integer_ids:
            return f"nullif({_trimmed(f'{end}_text')}, '')"
        if part.table.only_digits:
            return f"case when not prefix({end}_text, '0') or {end}_text = '0' then {end}_number end"
        return numbers.exact_integer(f"{end}_text", f"{end}_number", "integer")

    time = "time_number" if part.table.only_digits and staged.time == numbers.WHOLE else staged.time.value
    copies = r"try_cast(regexp_extract(count_text, '^ *(\d{1,15})([.,]00?)? *$', 1) as bigint)"
    whole = "source >= 0 and target >= 0" if staged.integer_ids else "source is not null and target is not null"
    comment, marked = _comment_tests(part.table)
    header = part.table.header
    repeated_header = "false"
    if header:
        ends = {"source_text": part.source, "target_text": part.target}
        repeated_header = " and ".join(f"trim({text}) = {literal(header[end])}" for text, end in ends.items())
    no_dates = ("0", "-1", "0000-00-00", "0000-00-00 00:00:00") if staged.time.is_date else ()
    missing = literal(cells.MISSING + no_dates)
    may_be_marked = marked != "false" and not (staged.integer_ids and 0 in (part.source, part.target))
    unmarked = " and not coalesce(ascii(first_text) <= ascii('%'), false)"
    return f"""
        select *, case
            when {whole} and time is not null and copies > 0{unmarked * may_be_marked} then {Status.KEPT}
            when ({_is_blank(part)}) or {comment} or ({marked} and time is null) then {Status.NOT_A_ROW}
            when {repeated_header} and (time is null or {part.time is None}) then {Status.NOT_A_ROW}
            when coalesce(c1, '') = '' and {part.table.comments is not None}
                and (time is null or {part.time in (0, None)})
                and regexp_matches(c0, '{_SEVERAL_CELLS}') then {Status.OTHER_SEPARATOR}
            when time is null and not list_contains({missing}, lower(trim(coalesce(time_text, '')))) then
                if({staged.time.type == "bigint" and not staged.time.is_date} and {numbers.IS_ANY_NUMBER},
                    {Status.NEEDS_FRACTIONS}, {Status.UNREADABLE_TIME})
            when coalesce(trim(source_text), '') = '' or coalesce(trim(target_text), '') = ''
                then {Status.EMPTY_ENDPOINT}
            when time is null then {Status.MISSING_TIME}
            when copies is null then {Status.UNREADABLE_COUNT}
            when copies = 0 then {Status.ZERO_COUNT}
            when {whole} then {Status.KEPT}
            else {Status.NEEDS_TEXT_IDS if staged.integer_ids else Status.EMPTY_ENDPOINT} end as status
        from (
            select *, {participant("source")} as source, {participant("target")} as target, {time} as time,
                {staged.time.finer or "null"} as finer, {copies if staged.has_copies else 1} as copies
            from (
                select *, try_cast(source_text as integer) as source_number,
                    try_cast(target_text as integer) as target_number, try_cast(time_text as bigint) as time_number
                from ({cells_query(part)})))"""


def _comment_tests(table: Table) -> tuple[str, str]:
    """SQL for "is a comment" and for "starts like one". Among numbers, `#x` cannot be a hashtag."""
    if table.comments is None:
        return "false", "false"
    marked = "(regexp_matches(first_text, '^ *[#%]') and not regexp_full_match(first_text, '#N/A|#[A-Z/0]+[!?]'))"
    unmarked = [cell for cell in table.column(0) if cell and cell[0] not in "#%"]
    if unmarked and all(map(cells.is_time, unmarked)):
        return marked, marked
    return r"regexp_matches(first_text, '^ *[#%]($|[\s#%])')", marked
