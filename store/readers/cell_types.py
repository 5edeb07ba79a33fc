"""What one cell of a sample looks like. These only guide the layout; SQL parses the real values."""

import email.utils
import re
from collections.abc import Callable, Sequence
from enum import IntEnum

from store import limits

MISSING = ("", "na", "n/a", "nan", "null", "none", "nat", "#n/a", "\\n", "<na>")
MISSING_SQL = "(" + ", ".join(f"'{word}'" for word in MISSING) + ")"
NUMBER = r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?"
# 1,234,567.8 and 1.234.567,8 and 1 234 567,8
GROUPED = r"[+-]?[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3})+(,\d+)?|([ '" + "\u00a0\u202f" + r"]\d{3})+([.,]\d+)?)"
# pandas writes a column of ids as 7.0 once one is missing, and R writes 100000 as 1e+05.
WHOLE_AS_FLOAT = r"(0|[1-9]\d{0,14})\.0+|[1-9](\.\d\d?)?e\+0[5-9]"
CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|gmt|[+-]\d\d:?\d*)?"
CLOCK_SUFFIX = r"[ap]m|z|utc|gmt|[+-]\d\d:?\d\d"
# A time of day, perhaps after a count of days: 9:30, 2 08:00:00, 3 days 01:00:00.5
ELAPSED = r"(?:(\d{1,6})(?: days?,?)? +)?(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? *(?:([ap])\.?m\.?)?"
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# Unix times count as such from 1973 to 2128.
UNIX_SECONDS = (1e8, 5e9)
UNIX_SCALES = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

_NOT_AN_IP_ADDRESS = r"(?!\d+(\.\d+){3}(:\d+)?$)"
_NUMERIC_DAY = r"\d{1,4}[-/.]\s?\d{1,2}[-/.]\s?\d{1,4}|\d{8}t\d{4}|\d{4}-?w\d\d-?\d"
_NAMED_DAY = rf"([a-z]{{3,9}},?\s+)?(\d{{1,4}}(st|nd|rd|th)?[-\s./]*{MONTH}[-\s.,/]*\d|{MONTH}[-\s./]+\d)"
_CLOCK_AND_ZONE = (
    r"[-+\d\s:.,/()]*(([a-z]{1,4}|[a-z]+/[a-z_/]+(-[a-z]+)*)\b[-+\d\s:.,/()]*|t[-+\d:.,]+z?(\s+[+-][\d:]+)?\s*){0,4}"
    r"((?<=\()[a-z ]+\)|\[[-+\w/]+\])?"
)
_PERIOD = rf"(1\d|2[01])\d\d([-/]\d\d?|-[0-3]\d\d|m\d\d?|-?w\d\d|[- ]?q[1-4]|[- ]{MONTH}(-{MONTH})?)|q[1-4][- ]\d{{4}}"
_DATE = re.compile(rf"{_NOT_AN_IP_ADDRESS}({_NUMERIC_DAY}|{_NAMED_DAY}){_CLOCK_AND_ZONE}|{_PERIOD}", re.IGNORECASE)
_NUMBER = re.compile(NUMBER, re.ASCII)
_OTHER_TIME = re.compile(f"{GROUPED}|{ELAPSED}", re.IGNORECASE)
_FIRST_ITEM = re.compile(r"""<?\[ *['"]?([^,'"\])]*).*[\])]>?""")
# Since 2024, Python gives no address at all for a field with a stray comma, unless it is told otherwise.
_LENIENT = {"strict": False} if hasattr(email.utils, "supports_strict_parsing") else {}
_LONGEST_TIME = 96
_ENOUGH_CELLS = 60


class Strength(IntEnum):
    """How plainly a column is a time."""

    NONE = 0
    YEARS = 1
    UNIX = 2
    DATES = 3


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_year(cell: str) -> bool:
    return re.fullmatch(r"\d{4}(\.0+)?", cell) is not None and limits.FIRST_YEAR <= float(cell) <= limits.LAST_YEAR


def is_date(cell: str) -> bool:
    return len(cell) < _LONGEST_TIME and _DATE.fullmatch(cell) is not None


def is_list(cell: str) -> bool:
    return _FIRST_ITEM.fullmatch(cell) is not None


def is_time(cell: str) -> bool:
    cell = _first_item(cell)
    return is_number(cell) or is_date(cell) or _OTHER_TIME.fullmatch(cell) is not None


def _first_item(cell: str) -> str:
    """A list of times is judged by its first."""
    listed = _FIRST_ITEM.fullmatch(cell)
    return listed[1].strip() if listed else cell


def is_comment(cell: str) -> bool:
    """`# note` is always a comment. `#note` may be a hashtag, which the rest of its row decides."""
    return re.match(r"[#%]($|[\s#%])", cell) is not None


def mailboxes(*fields: str) -> list[tuple[str, str]]:
    """The display names and addresses in a mail's fields such as To (RFC 5322)."""
    return [(name, address) for name, address in email.utils.getaddresses(fields, **_LENIENT) if "@" in address]


def present(column: Sequence[str]) -> list[str]:
    return [cell for cell in column if not is_missing(cell)]


def numbers(column: Sequence[str]) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in column if is_number(cell)]


def is_record(cell: str) -> bool:
    """A JSON object or a Python dict, alone or first in a list."""
    return cell.startswith(('{"', '[{"', "{'", "[{'"))


def mostly(column: Sequence[str], test: Callable[[str], object], share: float = 0.5) -> bool:
    cells = present(column)[:_ENOUGH_CELLS]
    return bool(cells) and sum(bool(test(cell)) for cell in cells) >= share * len(cells)


def holds_dates(column: Sequence[str]) -> bool:
    """Among dates, a bare year is one too."""
    cells = [_first_item(cell) for cell in present(column)[:_ENOUGH_CELLS]]
    return mostly([cell for cell in cells if not is_year(cell)], is_date)


def holds_times(column: Sequence[str]) -> bool:
    return mostly(column, is_time)


def holds_clock_times(column: Sequence[str]) -> bool:
    return mostly(column, re.compile(CLOCK, re.IGNORECASE).fullmatch)


def unix_unit(time: float) -> str | None:
    low, high = UNIX_SECONDS
    return next((unit for unit, scale in UNIX_SCALES.items() if low * scale <= time < high * scale), None)


def counts_rows(column: Sequence[str]) -> bool:
    return len(column) > 1 and any(
        list(column) == list(map(str, range(first, first + len(column)))) for first in (0, 1)
    )


def time_strength(column: Sequence[str]) -> Strength:
    if holds_dates(column):
        return Strength.DATES
    cells = [cell for cell in map(_first_item, column) if is_number(cell) and cell not in ("0", "-1")]
    if not cells:
        return Strength.NONE
    if sum(unix_unit(value) is not None for value in numbers(cells)) >= 0.9 * len(cells):
        return Strength.UNIX
    return Strength.YEARS if all(map(is_year, cells)) else Strength.NONE
