"""What one cell of a sample looks like. These only guide the layout; SQL parses the real values."""

import re
from collections.abc import Sequence

MISSING = ("", "na", "n/a", "nan", "null", "none")
NUMBER = r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?"
CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|gmt|[+-]\d\d:?\d*)?", re.I)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = re.compile(
    r"(\d{1,4}[-/.]\s?\d{1,2}[-/.]\s?\d{1,4}|\d{4}[-/]\d\d$|\d{8}t\d{4}"
    rf"|([a-z]{{3,9}},?\s+)?(\d{{1,4}}(st|nd|rd|th)?[-\s./]*{_MONTH}[-\s.,/]*\d|{_MONTH}[-\s./]+\d))"
    r"[-+\d\s:.,/()]*(([a-z]{1,4}|[a-z]+/[a-z_]+)\b[-+\d\s:.,/()]*|t[-+\d:.,]+z?\s*){0,4}",
    re.IGNORECASE,
)
_NUMBER = re.compile(NUMBER, re.ASCII)
_LONGEST_TIME = 64


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_date(cell: str) -> bool:
    return len(cell) < _LONGEST_TIME and _DATE.fullmatch(cell) is not None


def is_time(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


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
