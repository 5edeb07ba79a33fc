"""Which columns hold the source, the target and the time: from options, names or values, else a question."""

from dataclasses import replace
from itertools import combinations

from store.errors import AmbiguousInput, ReadError
from store.importing import layouts
from store.importing.layouts import Columns
from store.importing.time_columns import joined_pieces, named_columns
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.cell_types import Strength
from store.readers.table import Table

ROLES = ("source", "target", "time")
ENDS = ROLES[:2]
_MOST_ANSWERS = 6
_MOST_COMPARED_COLUMNS = 40
_FEWEST_NUMBERED_ROWS = 4


def find_columns(table: Table, options: ReadOptions) -> Columns:
    timed = not options.has_node_times
    _check_width(table, options)
    given = {role: table.find(text, role) for role in ENDS if (text := getattr(options, role))}
    times = named_columns(table, options.time) if options.time else []
    if len({*given.values(), *times}) < len(given) + len(times):
        raise ReadError(f"{table.label}: --source, --target and --time must be different columns.", options=ROLES)
    if times:
        given["time"] = times[0]
    known = {**_by_name(table, given, timed), **given} if table.header else given
    if "time" in known:
        times += [index for _, index in joined_pieces(table, known["time"])]

    # R and pandas leave the name of their row numbers empty, and so does a header over a clock time.
    usable = [index for index in range(table.width) if not table.header or table.header[index]]
    free = [index for index in usable if index not in (*known.values(), *times)]
    if "time" in known or not timed:
        if ends := _ends(table, known, free):
            return Columns(ends[0], ends[1], known.get("time"))
        if not timed and not known:
            return Columns(0, 1, None)
    elif known.keys() >= set(ENDS) and (table.header or (known["source"], known["target"]) not in [(0, 1), (1, 2)]):
        return Columns(known["source"], known["target"], _time_by_value(table, known, free))
    if len(usable) == len(ROLES) and usable[0] > 0 and timed:
        return _without_row_names(table, known, usable)
    return _by_value(table, known, timed)


def _check_width(table: Table, options: ReadOptions) -> None:
    if options.time and options.has_node_times:
        message = "--time and --node-times both say when edges happen. Use one of them."
        raise ReadError(message, options=("time", "node_times"))
    if table.width < len(ENDS if options.has_node_times else ROLES):
        count = "1 column" if table.width == 1 else f"{table.width} columns"
        other_cure = ", or name the separator with --delimiter" if table.delimiter else ""
        raise ReadError(
            f"{table.label} has {count}, but an edge needs a source, a target and a time. "
            f"Date the edges from a second table with --node-times{other_cure}.\n{table.describe()}",
            options=("node_times", "delimiter") if table.delimiter else ("node_times",),
        )


def _question(table: Table, readings: list[Columns]) -> AmbiguousInput:
    answers = {}
    for reading in readings[:_MOST_ANSWERS]:
        chosen = {role: getattr(reading, role) for role in ROLES}
        names = {role: table.reference(index) for role, index in chosen.items() if index is not None}
        answers[", ".join(f"{role} {name}" for role, name in names.items())] = names
    return AmbiguousInput(
        f"{table.label}: which columns hold the source, the target and the time? Name them with --source, --target "
        f"and --time, or date the edges from a second table with --node-times.\n{table.describe()}",
        answers,
        (*ROLES, "node_times"),
    )


def _by_name(table: Table, given: dict[str, int], timed: bool) -> dict[str, int]:
    header = ["" if index in given.values() else name for index, name in enumerate(table.header or [])]
    found = {}
    for role in ENDS:
        matches = headings.named(header, role, exactly=True) or headings.named(header, role, exactly=False)
        matches = [index for index in matches if not cell_types.holds_dates(table.column(index))]
        if len(matches) == 1 and role not in given:
            found[role] = matches[0]
    if len(set(found.values())) < len(found):
        found = {}
    pairs = headings.paired(header)
    are_years = any(cell_types.time_strength(table.column(index)) == Strength.YEARS for index in found.values())
    if (len(found) < len(ENDS) or are_years) and len(pairs) == 1 and given.keys().isdisjoint(ENDS):
        found = dict(zip(ENDS, pairs[0], strict=True))
    if timed and (time := _time_by_name(table, header, list(found.values()))) is not None:
        found["time"] = time
    return found


def _time_by_name(table: Table, header: list[str], taken: list[int]) -> int | None:
    named = [index for index in headings.named(header, "time", exactly=False) if index not in taken]
    dated = [index for index, name in enumerate(header) if name and cell_types.holds_dates(table.column(index))]
    named = _without_personal(header, named, dated)
    months = [index for index, name in enumerate(header) if headings.words(name) == ["month"]]
    named += [index for index in months if len(joined_pieces(table, index)) > 1]
    named = _coarsest(table, named, others=dated)
    # StartID is an end, but a lone date_id is the time.
    named = [index for index in named if not header[index].lower().endswith("id") or index in dated] or named
    strength = {
        index: cell_types.time_strength(table.column(index))
        for index in named
        if cell_types.holds_times(table.column(index))
    }
    if len(named) == 1:
        # A small number called "time" or "year", beside a column of dates, may be a duration or a birth year.
        is_doubtful = dated and strength.get(named[0], Strength.DATES) < Strength.UNIX
        return None if is_doubtful and len(joined_pieces(table, named[0])) < 2 else named[0]
    best = [index for index, value in strength.items() if value == max(strength.values())]
    best = _openings(table, best)
    exact = [index for index in headings.named(header, "time", exactly=True) if index in strength]
    # A bare "year" or "day" beside a full date is a part of it; a bare "time" could be the real one.
    rivals = [index for index in exact if headings.words(header[index]) not in (["year"], ["day"])]
    if len(best) == 1 and set(rivals) <= set(best):
        return best[0]
    return exact[0] if len(exact) == 1 and exact[0] in best else None


def _without_personal(header: list[str], named: list[int], dated: list[int]) -> list[int]:
    """A date of birth or of joining is a participant's, if another time could be the edge's start."""
    personal = {index for index in (*named, *dated) if headings.hints_at(header[index], "personal")}
    has_rival = any(not headings.hints_at(header[index], "closing") for index in {*named, *dated} - personal)
    return [index for index in named if index not in personal] if has_rival else named


def _coarsest(table: Table, candidates: list[int], others: list[int]) -> list[int]:
    """Without the columns that only refine another."""
    finer = {index for first in {*candidates, *others} for _, index in joined_pieces(table, first)[1:]}
    return [index for index in candidates if index not in finer]


def _openings(table: Table, times: list[int]) -> list[int]:
    """An edge is dated by its start and not its end, and by the citing paper and not the cited."""
    others = [index for index in times if not headings.hints_at(table.column_name(index), "closing")]
    return others if len(others) == 1 and headings.hints_at(table.column_name(others[0]), "opening") else times


def _ends(table: Table, known: dict[str, int], free: list[int]) -> tuple[int, ...] | None:
    """The ends that are not yet known are the columns left over, or the only ones that could hold ids."""

    def completed(indices: tuple[int, ...]) -> tuple[int, ...]:
        remaining = iter(indices)
        return tuple(known[role] if role in known else next(remaining) for role in ENDS)

    lacking = sum(role not in known for role in ENDS)
    if lacking == 0:
        return completed(())
    if lacking == len(free):
        if lacking == 1 and _is_named_as_no_end(table, free[0]):
            source, target = completed(tuple(free))
            raise _question(table, [Columns(source, target, known.get("time"))])
        return completed(tuple(free))
    if not table.header:
        return None
    likely = [index for index in free if _may_hold_ids(table, index)][:_MOST_COMPARED_COLUMNS]
    pairs = [completed(indices) for indices in combinations(likely, lacking)]
    if len(pairs) == 1:
        return pairs[0]
    pairs.sort(key=lambda pair: -layouts.shared_ids(table.column(pair[0]), table.column(pair[1])))
    raise _question(table, [Columns(source, target, known.get("time")) for source, target in pairs])


def _may_hold_ids(table: Table, index: int) -> bool:
    column = table.column(index)
    numbers_the_rows = len(column) >= _FEWEST_NUMBERED_ROWS and cell_types.counts_rows(column)
    is_constant = len(column) > 2 and len(set(column)) == 1
    is_measure = headings.hints_at(table.column_name(index), "measure")
    return not (numbers_the_rows or is_constant or is_measure) and layouts.could_be_ids(column)


def _is_named_as_no_end(table: Table, index: int) -> bool:
    return any(headings.hints_at(table.column_name(index), kind) for kind in ("measure", "description"))


def _time_by_value(table: Table, known: dict[str, int], free: list[int]) -> int:
    """With one candidate there are still two answers, because the file may have no time at all."""

    def strength(index: int) -> Strength:
        return cell_types.time_strength(table.column(index))

    times = _coarsest(table, [index for index in free if cell_types.holds_times(table.column(index))], others=[])
    times.sort(key=lambda index: (strength(index), len(cell_types.present(table.column(index)))), reverse=True)
    unmeasured = [index for index in times if not headings.hints_at(table.column_name(index), "measure")]
    candidates = _openings(table, unmeasured)
    named = headings.named(table.header or [], "time", exactly=False)
    has_rival = any(strength(index) or index in named for index in candidates[1:])
    if candidates and strength(candidates[0]) >= Strength.UNIX and not has_rival:
        candidates = candidates[:1]
    if table.header and len(candidates) == 1:
        time, column = candidates[0], table.column(candidates[0])
        looks_timed = strength(time) or cell_types.holds_clock_times(column) or cell_types.is_list(column[0])
        rises = layouts.rises(column) and not cell_types.counts_rows(column)
        if looks_timed or rises or headings.hints_at(table.column_name(time), "period"):
            return time
    raise _question(table, [Columns(known["source"], known["target"], time) for time in times])


def _without_row_names(table: Table, known: dict[str, int], usable: list[int]) -> Columns:
    rows = [list(row) for row in zip(*map(table.column, usable), strict=True)]
    narrow = replace(table, header=[table.column_name(index) for index in usable], sample=rows)
    layout = _by_value(narrow, {role: usable.index(at) for role, at in known.items() if at in usable}, timed=True)
    return Columns(usable[layout.source], usable[layout.target], usable[layout.time or 0])


def _by_value(table: Table, known: dict[str, int], timed: bool) -> Columns:
    if not timed:
        raise _question(table, [Columns(0, 1, None)])
    certain, possible = layouts.judge(table, known)
    if certain is None:
        raise _question(table, possible)
    return certain
