"""Why a row cannot be read, where it is, and which option would help."""

import re

from store.engine import Engine
from store.errors import Answers, ReadError
from store.importing.judging import Staged, judged_query
from store.importing.parts import Part, Status
from store.importing.time_patterns import fitting_patterns
from store.readers import cell_types
from store.readers.table import SAMPLE_ROWS

# Up to this share of the rows, or one row, can be slips. More are a kind of row, which must not be thrown away.
_SLIPS = 0.05
_TRIED_TIMES = 30
_OTHER_ZONE = r":\d\d (?!UTC|GMT|[ECMP][SD]T)[A-Z]{2,3}T\b"
_EXPECTED = {
    Status.UNREADABLE_TIME: ("a time", ("time", "time_format")),
    Status.UNREADABLE_COUNT: ("a whole count", ("count",)),
    Status.OTHER_SEPARATOR: ("separated as the other rows are", ("delimiter",)),
}


def unreadable_times(engine: Engine, staged: Staged, parts: list[Part]) -> list[str]:
    rows = " union all ".join(f"select time_text, status from ({judged_query(staged, part)})" for part in parts)
    found = engine.rows(f"select time_text from ({rows}) where status = {Status.UNREADABLE_TIME} limit {SAMPLE_ROWS}")
    return [text.strip() for (text,) in found]


def explain(engine: Engine, staged: Staged, parts: list[Part], status: Status, sample: list[str]) -> ReadError:
    place, value, column = _first(engine, staged, parts, status)
    count, kept = staged.statuses[status], staged.statuses[Status.KEPT]
    what, options = _EXPECTED[status]
    patterns = []
    if status == Status.UNREADABLE_TIME:
        if staged.time.is_iso and kept and cell_types.is_date(value.strip()):
            what = "a valid date in the order of the others"
        if re.search(_OTHER_ZONE, value):
            what = "a time with a zone that means one thing, such as +01:00 or Europe/London"
    time = parts[0].time
    if status == Status.UNREADABLE_TIME and time and (len(time.indices) == 1 or time.format):
        times = [*unreadable_times(engine, staged, parts)[:_TRIED_TIMES], *sample[:_TRIED_TIMES]]
        patterns = fitting_patterns(engine, times, time.format)

    remedies: Answers = {f"read the times as {pattern}": {"time_format": pattern} for pattern in patterns}
    cure = f"Fix it, or check {' and '.join('--' + name.replace('_', '-') for name in options)}."
    if patterns:
        cure = f"These times fit {' or '.join(f'--time-format {pattern!r}' for pattern in patterns)}."
    elif kept and count <= max(1, _SLIPS * staged.statuses.total()):
        cure += " --skip-bad-rows leaves such rows out."
        remedies = {"leave such rows out": {"skip_bad_rows": True}}
    others = f" (nor are {count - 1:,} more)" if count > 1 else ""
    return ReadError(f"{place}: {value[:60]!r} in column {column} is not {what}{others}. {cure}", remedies, options)


def _first(engine: Engine, staged: Staged, parts: list[Part], status: Status) -> tuple[str, str, str]:
    """The file and line of the first such row, its bad value, and the name of that column."""
    for part in parts:
        if status == Status.UNREADABLE_TIME and part.time:
            indices, shown = part.time.indices, "time_text"
        else:
            indices = [part.count or 0] if status == Status.UNREADABLE_COUNT else [0]
            shown = f"c{indices[0]}"
        found = engine.rows(f"""select file, number, c{indices[-1]}, {shown} from (
            select *, row_number() over () as number from ({judged_query(staged, part)}))
            where status = {status} limit 1""")
        for file, number, cell, value in found:
            where = part.table.locate(file, indices[-1], cell or "") or f"row {number}"
            return f"{part.table.labels[file]}, {where}", value or "", ",".join(map(part.table.column_name, indices))
    raise ReadError(f"{parts[0].table.label} changed while it was read. Import it again.")
