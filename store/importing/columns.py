"""Which columns hold the source, the target and the time: from options, names or values, else a question."""

from dataclasses import replace

from store.errors import AmbiguousInput, ReadError
from store.importing.layouts import SOURCE_FIRST, TIME_FIRST, WEIGHTED, Columns, could_be_ends, likeliest
from store.options import ReadOptions
from store.readers import cells, headings
from store.readers.table import Table

ROLES = ("source", "target", "time")
_SHOWN_COLUMNS = 24


def find_columns(table: Table, options: ReadOptions) -> Columns:
    timed = options.node_times is None
    if options.time and not timed:
        raise ReadError("--time and --node-times both say when edges happen. Use one of them.")
    if table.width < 2 + timed:
        raise ReadError(
            f"{table.label} has {table.width} column{'s' * (table.width != 1)}, but an edge needs a source, "
            "a target and a time. Date the edges from a second table with --node-times"
            + ", or name the separator with --delimiter" * (table.repair is not None)
            + f".\n{describe(table)}"
        )
    given = {role: resolve(table, text, f"--{role}") for role in ROLES if (text := getattr(options, role))}
    if len(set(given.values())) < len(given):
        raise ReadError(f"{table.label}: --source, --target and --time must be different columns.")
    known = {**_by_name(table, given, timed), **given} if table.header else given
    # R and pandas leave the name of their row numbers empty, and so does a header over a clock time.
    usable = [index for index in range(table.width) if not table.header or table.header[index]]
    free = [index for index in usable if index not in known.values()]
    ends = [role for role in ROLES[:2] if role not in known]
    if ends and len(free) == len(ends) and ("time" in known or not timed):
        known |= dict(zip(ends, free, strict=True))
    if "source" in known and "target" in known:
        if "time" in known or not timed:
            return Columns(known["source"], known["target"], known.get("time"))
        times = [index for index in free if cells.holds_times(table.column(index))]
        times.sort(key=lambda index: -cells.time_strength(table.column(index)))
        if table.header and len(times) == 1 and cells.time_strength(table.column(times[0])):
            return Columns(known["source"], known["target"], times[0])
        if table.header or (known["source"], known["target"]) not in [(0, 1), (1, 2)]:
            raise _question(table, [Columns(known["source"], known["target"], time) for time in times])
    if len(usable) == 3 and usable[0] > 0 and timed:
        layout = _by_value(_only(table, usable), {role: usable.index(at) for role, at in known.items() if at in usable})
        return Columns(usable[layout.source], usable[layout.target], usable[layout.time or 0])
    if not timed:
        if known or table.header:
            raise _question(table, [Columns(usable[0], usable[1], None)] if len(usable) > 1 else [])
        return Columns(0, 1, None)
    return _by_value(table, known)


def _only(table: Table, kept: list[int]) -> Table:
    rows = [list(row) for row in zip(*map(table.column, kept), strict=True)]
    return replace(table, header=[table.column_name(index) for index in kept], sample=rows)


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
    are_years = any(cells.time_strength(table.column(index)) == 1 for index in found.values())
    if (len(found) < 2 or are_years) and len(pairs) == 1 and not given.keys() & {"source", "target"}:
        found = dict(zip(ROLES, pairs[0], strict=False))
    if timed and (time := _time_by_name(table, header, list(found.values()))) is not None:
        found["time"] = time
    return found


def _time_by_name(table: Table, header: list[str], taken: list[int]) -> int | None:
    named = [index for index in headings.named(header, "time", exactly=False) if index not in taken]
    dated = [index for index, name in enumerate(header) if name and cells.holds_dates(table.column(index))]
    if len(named) == 1:
        # A small number called "time" or "year", beside a column of dates, may be a duration or a birth year.
        doubtful = cells.holds_times(column := table.column(named[0])) and cells.time_strength(column) < 2
        return None if dated and (doubtful or cells.holds_clock_times(column)) else named[0]
    strength = {
        index: cells.time_strength(table.column(index)) for index in named if cells.holds_times(table.column(index))
    }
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
        for layout in (SOURCE_FIRST, WEIGHTED, TIME_FIRST)
        if (layout.time or 0) < table.width and all(getattr(layout, role) == known[role] for role in known)
    ]
    column = {index: table.column(index) for index in range(min(table.width, 4))}
    if known.get("time") is None and _is_konect(table):
        if WEIGHTED not in layouts:
            raise AmbiguousInput(
                f"{table.label}: the third column of a KONECT file is a weight, and this one has no fourth "
                "for the time. If the third is a time after all, say so with --time 3.",
                {"the third column is the time": {"time": "3"}},
            )
        return WEIGHTED
    layouts = [
        layout
        for layout in layouts
        if ("time" in known or cells.holds_times(column[layout.time or 0]))
        and could_be_ends(column[layout.source], column[layout.target])
    ]
    if WEIGHTED in layouts and "target" not in known:
        numbered = cells.counts_rows(column[0]) and len(column[0]) >= 5 and len(set(column[2])) > 1
        if numbered or not cells.holds_times(column[2]):
            raise _question(
                table, [Columns(1, 2, 3), WEIGHTED] if numbered else [Columns(0, 2, 3), WEIGHTED, Columns(1, 2, 3)]
            )
    likely = likeliest(layouts, column) if "time" not in known else layouts
    if len(likely) != 1 or (table.header and table.width > 3):
        raise _question(table, [] if table.header and table.width > 4 else likely or layouts)
    return likely[0]


def _is_konect(table: Table) -> bool:
    first = (table.comments or [""])[0].split()
    return first[:1] == ["%"] and first[1:2] in (["sym"], ["asym"], ["bip"])
