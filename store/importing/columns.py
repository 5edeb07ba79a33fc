"""Which columns hold the source, the target and the time: from options, names or values, else a question."""

from dataclasses import dataclass
from itertools import pairwise

from store.errors import AmbiguousInput, ReadError
from store.options import ReadOptions
from store.readers import cells, headings
from store.readers.table import Table

ROLES = ("source", "target", "time")
_SHOWN_COLUMNS = 24


@dataclass(frozen=True)
class Columns:
    source: int
    target: int
    # None where a table of node times dates the edges.
    time: int | None


_SOURCE_FIRST, _WEIGHTED, _TIME_FIRST = Columns(0, 1, 2), Columns(0, 1, 3), Columns(1, 2, 0)


def find_columns(table: Table, options: ReadOptions) -> Columns:
    timed = options.node_times is None
    if options.time and not timed:
        raise ReadError("--time and --node-times both say when edges happen. Use one of them.")
    if table.width < 2 + timed:
        raise ReadError(
            f"{table.label} has {table.width} column{'s' * (table.width != 1)}, but an edge needs a source, "
            "a target and a time. Date the edges from a second table with --node-times, "
            "or name the separator with --delimiter."
        )
    given = {role: resolve(table, text, f"--{role}") for role in ROLES if (text := getattr(options, role))}
    if len(set(given.values())) < len(given):
        raise ReadError(f"{table.label}: --source, --target and --time must be different columns.")
    known = {**_by_name(table, given, timed), **given} if table.header else given
    free = [index for index in range(table.width) if index not in known.values()]
    ends = [role for role in ROLES[:2] if role not in known]
    if ends and len(free) == len(ends) and ("time" in known or not timed):
        known |= dict(zip(ends, free, strict=True))
    if "source" in known and "target" in known:
        if "time" in known or not timed:
            return Columns(known["source"], known["target"], known.get("time"))
        times = [index for index in free if cells.holds_times(table.column(index))]
        if table.header and len(times) == 1 and _strength(table.column(times[0])):
            return Columns(known["source"], known["target"], times[0])
        if table.header or (known["source"], known["target"]) not in [(0, 1), (1, 2)]:
            raise _question(table, [Columns(known["source"], known["target"], time) for time in times])
    if not timed:
        if known or table.header:
            raise _question(table, [Columns(0, 1, None)])
        return Columns(0, 1, None)
    return _by_value(table, known)


def resolve(table: Table, text: str, option: str) -> int:
    """A header name, else a position from 1."""
    header = table.header or []
    for same in (str, str.casefold):
        matches = [index for index, name in enumerate(header) if same(name) == same(text.strip())]
        if len(matches) == 1:
            return matches[0]
    if text.strip().isdecimal() and 1 <= int(text) <= table.width:
        return int(text) - 1
    raise ReadError(f"{table.label} has no single column {text!r} for {option}.\n{describe(table)}")


def describe(table: Table) -> str:
    lines = ["Its columns are:"]
    for index in range(min(table.width, _SHOWN_COLUMNS)):
        name = f"{table.header[index]}: " if table.header else ""
        lines.append(f"  {index + 1:>2}  {name}{', '.join(cell[:24] for cell in table.column(index)[:3])}")
    return "\n".join(lines + ["  …"] * (table.width > _SHOWN_COLUMNS))


def _question(table: Table, readings: list[Columns]) -> AmbiguousInput:
    answers = {}
    for reading in readings[:6]:
        chosen = {role: getattr(reading, role) for role in ROLES if getattr(reading, role) is not None}
        names = {role: _unique_name(table, index) for role, index in chosen.items()}
        answers[", ".join(f"{role} {name}" for role, name in names.items())] = names
    return AmbiguousInput(
        f"{table.label}: which columns hold the source, the target and the time? "
        f"Name them with --source, --target and --time.\n{describe(table)}",
        answers,
    )


def _unique_name(table: Table, index: int) -> str:
    name = table.column_name(index)
    return name if (table.header or []).count(name) == 1 else str(index + 1)


def _by_name(table: Table, given: dict[str, int], timed: bool) -> dict[str, int]:
    header = ["" if index in given.values() else name for index, name in enumerate(table.header or [])]
    found = {}
    for role in ROLES[:2]:
        matches = headings.named(header, role, exactly=True) or headings.named(header, role, exactly=False)
        matches = [index for index in matches if not cells.holds_dates(table.column(index))]
        if len(matches) == 1 and role not in given:
            found[role] = matches[0]
    if len(set(found.values())) < len(found):
        found = {}
    pairs = headings.paired(header)
    if len(found) < 2 and len(pairs) == 1 and not given.keys() & {"source", "target"}:
        found = dict(zip(ROLES, pairs[0], strict=False))
    if timed and (time := _time_by_name(table, header, list(found.values()))) is not None:
        found["time"] = time
    return found


def _time_by_name(table: Table, header: list[str], taken: list[int]) -> int | None:
    named = [index for index in headings.named(header, "time", exactly=False) if index not in taken]
    if len(named) == 1:
        return named[0]
    strength = {index: _strength(table.column(index)) for index in named if cells.holds_times(table.column(index))}
    best = [index for index, value in strength.items() if value == max(strength.values())]
    exact = [index for index in headings.named(header, "time", exactly=True) if index in strength]
    # A bare "year" or "day" beside a full date is a part of it; a bare "time" could be the real one.
    rivals = [index for index in exact if headings.words(header[index]) not in (["year"], ["day"])]
    if len(best) == 1 and set(rivals) <= set(best):
        return best[0]
    return exact[0] if len(exact) == 1 and exact[0] in best else None


def _by_value(table: Table, known: dict[str, int]) -> Columns:
    layouts = [
        layout
        for layout in (_SOURCE_FIRST, _WEIGHTED, _TIME_FIRST)
        if (layout.time or 0) < table.width and all(getattr(layout, role) == known[role] for role in known)
    ]
    column = {index: table.column(index) for index in range(min(table.width, 4))}
    if known.get("time") is None and _is_konect(table):
        if _WEIGHTED not in layouts:
            raise AmbiguousInput(
                f"{table.label}: the third column of a KONECT file is a weight, and this one has no fourth "
                "for the time. If the third is a time after all, say so with --time 3.",
                {"the third column is the time": {"time": "3"}},
            )
        return _WEIGHTED
    layouts = [
        layout
        for layout in layouts
        if ("time" in known or cells.holds_times(column[layout.time or 0]))
        and _could_be_ends(column[layout.source], column[layout.target])
    ]
    likely = _likeliest(layouts, column) if "time" not in known else layouts
    if len(likely) != 1 or (table.header and table.width > 3):
        raise _question(table, likely or layouts)
    return likely[0]


def _likeliest(layouts: list[Columns], column: dict[int, list[str]]) -> list[Columns]:
    def evidence(layout: Columns) -> int:
        ends = max(_strength(column[layout.source]), _strength(column[layout.target]))
        strength = _strength(column[layout.time or 0])
        return strength if strength > ends else 0

    strongest = max(map(evidence, layouts), default=0)
    layouts = [layout for layout in layouts if evidence(layout) == strongest]
    if strongest:
        return layouts
    if _SOURCE_FIRST in layouts and _WEIGHTED in layouts:
        third, fourth = _orderliness(column[2]), _orderliness(column[3])
        if third != fourth:
            layouts.remove(_WEIGHTED if third > fourth else _SOURCE_FIRST)
    if _TIME_FIRST in layouts and len(layouts) > 1:
        others = [layout for layout in layouts if layout != _TIME_FIRST]
        ordered = max(_orderliness(column[layout.time or 0]) for layout in others) == 2
        front, back = _shared_ids(column[0], column[1]), _shared_ids(column[1], column[2])
        if len(set(column[2])) == 1:
            layouts = others
        elif _orderliness(column[0]) < 2:
            layouts = others if ordered or back <= 2 * front else layouts
        elif ordered:
            layouts = others if back <= 2 * front or len(column[0]) < 20 else layouts
        elif max(front, back) > 2 * min(front, back):
            layouts = others if front > back else [_TIME_FIRST]
    return [] if len(layouts) == 1 and _looks_like_weights(column[layouts[0].time or 0]) else layouts


def _is_konect(table: Table) -> bool:
    first = (table.comments or [""])[0].split()
    return first[:1] == ["%"] and first[1:2] in (["sym"], ["asym"], ["bip"])


def _strength(column: list[str]) -> int:
    """How plainly a column is a time: 3 for dates, 2 for Unix times, 1 for years, else 0."""
    if cells.holds_dates(column):
        return 3
    values = [value for value in cells.numbers(column) if value not in (0, -1)]
    unix = sum(any(1e8 * scale <= value < 5e9 * scale for scale in (1, 1e3, 1e6, 1e9)) for value in values)
    if values and unix >= 0.9 * len(values):
        return 2
    return int(bool(values) and all(1500 <= value <= 2100 and value.is_integer() for value in values))


def _could_be_ends(source: list[str], target: list[str]) -> bool:
    def measured(column: list[str]) -> bool:
        values = cells.numbers(column)
        return len(values) == len(cells.present(column)) and not all(map(float.is_integer, values))

    return not any(measured(column) or cells.holds_dates(column) for column in (source, target))


def _orderliness(column: list[str]) -> int:
    """2 for a column that (nearly) only rises or only falls, 0 for a constant one, else 1."""
    steps = [later > earlier for earlier, later in pairwise(cells.numbers(column)) if later != earlier]
    if not steps:
        return 0
    return 2 if min(sum(steps), len(steps) - sum(steps)) <= 0.02 * len(steps) else 1


def _shared_ids(left: list[str], right: list[str]) -> float:
    return len(set(left) & set(right)) / len(set(left) | set(right))


def _looks_like_weights(column: list[str]) -> bool:
    values = cells.numbers(column)
    few = len(set(values)) <= 21 and max(map(abs, values), default=0) <= 100
    return len(values) >= 100 and few and _orderliness(column) == 1
