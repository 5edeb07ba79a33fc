"""What one cell of a sample looks like. These only guide the layout; SQL parses the real values."""

import re
from collections.abc import Sequence

MISSING = ("", "na", "n/a", "nan", "null", "none", "nat", "#n/a", "\\n")
MISSING_SQL = "(" + ", ".join(f"'{word}'" for word in MISSING) + ")"
NUMBER = r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?"
CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|gmt|[+-]\d\d:?\d*)?", re.I)
CLOCK_SUFFIX = r"[ap]m|z|utc|gmt|[+-]\d\d:?\d\d"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = re.compile(
    r"(?!\d+(\.\d+){3}(:\d+)?$)(\d{1,4}[-/.]\s?\d{1,2}[-/.]\s?\d{1,4}|\d{4}[-/]\d\d$|\d{8}t\d{4}"
    rf"|([a-z]{{3,9}},?\s+)?(\d{{1,4}}(st|nd|rd|th)?[-\s./]*{_MONTH}[-\s.,/]*\d|{_MONTH}[-\s./]+\d))"
    r"[-+\d\s:.,/()]*(([a-z]{1,4}|[a-z]+/[a-z_]+)\b[-+\d\s:.,/()]*|t[-+\d:.,]+z?\s*){0,4}(?:(?<=\()[a-z ]+\))?",
    re.IGNORECASE,
)
_NUMBER = re.compile(NUMBER, re.ASCII)
_LONGEST_TIME = 96
# 1,234,567.8 and 1.234.567,8 and 1 234 567,8
GROUPED = r"[+-]?[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3})+(,\d+)?|([ '" + "\u00a0\u202f" + r"]\d{3})+([.,]\d+)?)"


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_date(cell: str) -> bool:
    return len(cell) < _LONGEST_TIME and _DATE.fullmatch(cell) is not None


def is_time(cell: str) -> bool:
    return is_number(cell) or is_date(cell) or re.fullmatch(GROUPED, cell) is not None


def is_comment(cell: str) -> bool:
    """`# note` is always a comment. `#note` may be a hashtag, which the rest of its row decides."""
    return re.match(r"[#%]($|[\s#%])", cell) is not None


def present(column: Sequence[str]) -> list[str]:
    return [cell for cell in column if not is_missing(cell)]


def numbers(column: Sequence[str]) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in column if is_number(cell)]


def holds_dates(column: Sequence[str]) -> bool:
    cells = present(column)[:60]
    return bool(cells) and 2 * sum(map(is_date, cells)) >= len(cells)


def holds_times(column: Sequence[str]) -> bool:
    cells = present(column)[:60]
    return bool(cells) and 2 * sum(map(is_time, cells)) >= len(cells)


def holds_clock_times(column: Sequence[str]) -> bool:
    cells = present(column)[:60]
    return 2 * sum(CLOCK.fullmatch(cell) is not None for cell in cells) > len(cells)


def counts_rows(column: Sequence[str]) -> bool:
    return len(column) > 1 and any(
        list(column) == list(map(str, range(first, first + len(column)))) for first in (0, 1)
    )


def time_strength(column: Sequence[str]) -> int:
    """How plainly a column is a time: 3 for dates, 2 for Unix times, 1 for years, else 0."""
    if holds_dates(column):
        return 3
    values = [value for value in numbers(column) if value not in (0, -1)]
    unix = sum(any(1e8 * scale <= value < 5e9 * scale for scale in (1, 1e3, 1e6, 1e9)) for value in values)
    if values and unix >= 0.9 * len(values):
        return 2
    return int(bool(values) and all(1500 <= value <= 2100 and value.is_integer() for value in values))
