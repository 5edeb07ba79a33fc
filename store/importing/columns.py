"""Which columns hold the source, the target and the time: from options, names or values, else a question."""

from dataclasses import replace

from store.errors import AmbiguousInput, Doubt, ReadError
from store.importing import ends, layouts, offers, replies
from store.importing.ends import ENDS, Column
from store.importing.layouts import Layout
from store.importing.parts import Part
from store.importing.time_columns import (
    coarsest,
    find_time_columns,
    joined_pieces,
    named_columns,
    openings,
    time_by_name,
)
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.cell_types import Strength
from store.readers.table import Table

_ROLES = (*ENDS, "time")
_MOST_ANSWERS = 6
_NEARLY_AS_FULL = 0.7


def choose_columns(table: Table, options: ReadOptions) -> Part:
    _check_options(table, options)
    posts = replies.post_columns(table, options.replies) if options.replies else None
    count = table.find(options.count, "count") if options.count else None
    taken = [index for index in (count, *(posts or ())) if index is not None]
    source, target, time = _find_layout(table, options, taken)
    return Part(table, source, target, find_time_columns(table, time, options), count, posts, options.where)


def _check_options(table: Table, options: ReadOptions) -> None:
    if options.time and options.has_node_times:
        message = "--time and --node-times both say when edges happen. Use one of them."
        raise ReadError(message, options=("time", "node_times"))
    if sum(map(bool, (options.target, options.replies, options.no_target))) > 1:
        message = "--target, --replies and --no-target each say what the other end is. Use one of them."
        raise ReadError(message, options=("target", "replies", "no_target"))
    if options.bipartite and (options.no_target or (options.source and options.source == options.target)):
        raise ReadError("--bipartite needs two columns of ids. Leave it out.", {"leave it out": {"bipartite": None}})
    is_one_line = not table.header and len(table.sample) == 1 and not (options.has_node_times or options.time)
    if is_one_line and table.width > 2 and not any(map(cell_types.is_time, table.sample[0])):
        raise ReadError(f"{table.label} is empty: it has a header, but no rows of data.")
    has_a_time = options.time or options.no_target or any(Column(table, index).time_strength for index in (0, 1))
    if table.width < (2 if options.has_node_times or has_a_time else 3):
        count = "1 column" if table.width == 1 else f"{table.width} columns"
        other_cure = ", or name the separator with --delimiter" if table.delimiter else ""
        raise ReadError(
            f"{table.label} has {count}, but an edge needs a source, a target and a time. "
            f"Date the edges from a second table with --node-times{other_cure}.\n{table.describe()}",
            options=("node_times", "delimiter") if table.delimiter else ("node_times",),
        )


def _find_layout(table: Table, options: ReadOptions, taken: list[int]) -> Layout:
    columns = [Column(table, index) for index in range(table.width)]
    given = {end: columns[table.find(text, end)] for end in ENDS if (text := getattr(options, end))}
    times = named_columns(table, options.time) if options.time else []
    if len(set(times)) < len(times) or any(column.index in times for column in given.values()):
        raise ReadError(f"{table.label}: --time must name other columns than --source and --target.", options=_ROLES)
    has_one_end, is_timed = bool(options.no_target or options.replies), not options.has_node_times
    if not table.header and not has_one_end and (layout := _by_position(columns, given, times, is_timed)):
        return layout

    def free(*used: int) -> list[Column]:
        """R and pandas leave the name of their row numbers empty, and so does a header over a clock time."""
        unusable = {*taken, *times, *used, *(column.index for column in given.values())}
        return [column for column in columns if column.index not in unusable and (column.name or not table.header)]

    may_be_posts = options.replies is None and not has_one_end and "target" not in given
    posts = ends.find_posts(columns) if may_be_posts else None
    found = given if has_one_end or posts else ends.by_name(free(), given)
    used = [column.index for column in found.values()]
    time, candidates = (times[0], []) if times else _find_time(table, free(*used)) if is_timed else (None, [])
    if time is not None:
        times += [time, *(index for _, index in joined_pieces(table, time))]

    doubts: list[Doubt] = []
    time_option: dict[str, object] = {} if time is None else {"time": options.time or table.reference(time)}
    # A column that may be the time is no end, unless nothing but its being a number says so.
    others = free(*(each.index for each in candidates if each.time_strength and not each.is_named_as_id))
    if has_one_end:
        people = [given["source"]] if given else ends.authors(others) or others
        found = dict.fromkeys(ENDS, people[0]) if len(people) == 1 else {}
        answers = {each.label: {"source": each.option} for each in people[:_MOST_ANSWERS]}
        doubts += [] if found else [Doubt(f"{table.label}: which column says who acts in a row?", answers)]
    elif len(found) < len(ENDS):
        found = given if posts else ends.by_evidence(others, given)
        if len(found) < len(ENDS):
            doubts.append(
                offers.question(table.label, others, given, posts, time_option, is_dated=bool(times or candidates))
            )
    if time is None and is_timed:
        time, candidates = _find_time(table, free(*(column.index for column in found.values())))
        answers = {each.label: {"time": each.option} for each in candidates[:_MOST_ANSWERS]}
        doubts += [] if time is not None else [Doubt(f"{table.label}: which column holds the time?", answers)]
    if doubts:
        raise _question(table, doubts)
    return Layout(found["source"].index, found["target"].index, time)


def _question(table: Table, doubts: list[Doubt]) -> AmbiguousInput:
    hint = "--source, --target and --time name any columns, and --node-times dates the edges from a second table."
    return AmbiguousInput(*doubts[0], (*_ROLES, "node_times"), doubts[1:], f"{hint}\n{table.describe()}")


def _by_position(columns: list[Column], given: dict[str, Column], times: list[int], is_timed: bool) -> Layout | None:
    """For a table without names. None where it has none of the usual layouts."""
    table, known = columns[0].table, {end: column.index for end, column in given.items()}
    if len(known) == len(ENDS) and (times or not is_timed or tuple(known.values()) not in [(0, 1), (1, 2)]):
        return None
    if not is_timed:
        return None if known else Layout(0, 1, None)
    certain, possible = layouts.judge(columns, known | {"time": times[0]} if times else known)
    if certain or not possible:
        return certain
    answers = {
        f"from column {source + 1} to column {target + 1}, at the time in column {(time or 0) + 1}": {
            role: table.reference(index or 0) for role, index in zip(_ROLES, (source, target, time), strict=True)
        }
        for source, target, time in possible
    }
    raise _question(table, [Doubt(f"{table.label}: which columns hold the source, the target and the time?", answers)])


def _find_time(table: Table, free: list[Column]) -> tuple[int | None, list[Column]]:
    """The time if it is certain, and the candidates. With one there is still a doubt, since a file may have no time."""
    # Beside a paper's year, neither the date of its conference nor that of the download is its time.
    varying = [each for each in free if each.time_strength and not (each.is_constant or each.is_named_as_id)]
    if full := max((len(each.cells) for each in varying), default=0):
        free = [each for each in free if len(each.cells) >= _NEARLY_AS_FULL * full and not each.is_constant]
    indices = [column.index for column in free]
    header = [name if index in indices else "" for index, name in enumerate(table.header or [])]
    if header and (named := time_by_name(table, header, [])) is not None:
        return named, []
    named_so = headings.named(header, "time", exactly=False)
    timed = coarsest(table, [column.index for column in free if cell_types.holds_times(column.some_cells)], others=[])
    times = [each for each in free if each.index in timed and not headings.hints_at(each.name, "measure")]
    times = [each for each in times if each.index in named_so or not (each.is_constant or each.is_like_a_count)]
    times = [
        each
        for each in times
        if each.index in named_so or each.time_strength >= Strength.DATES or not each.is_named_as_id
    ]
    times.sort(key=lambda column: (column.index in named_so, len(column.cells), column.time_strength), reverse=True)
    likely = [column for column in times if column.index in openings(table, [each.index for each in times])]
    # A number that nothing marks as a time is no rival to one that is marked.
    marked = [column for column in likely if column.time_strength or column.index in named_so]
    candidates = marked or likely
    if len(candidates) == 1 and (
        candidates[0].time_strength >= Strength.UNIX or (header and _is_like_a_time(candidates[0]))
    ):
        return candidates[0].index, []
    if len(free) == len(_ROLES) and header and not marked and all(headings.says_nothing(each.name) for each in free):
        rows = [list(row) for row in zip(*map(table.column, indices), strict=True)]
        bare = replace(table, header=None, sample=rows)
        layout, _ = layouts.judge([Column(bare, index) for index in range(len(_ROLES))], {})
        if layout and free[layout.time or 0] in times:
            return indices[layout.time or 0], []
    return None, marked or times


def _is_like_a_time(column: Column) -> bool:
    cells, numbers = column.cells, column.numbers
    rises = len(set(numbers)) > 2 and numbers == sorted(numbers) and not cell_types.counts_rows(cells)
    is_spelled_so = cell_types.holds_clock_times(cells) or cell_types.is_list(cells[0])
    return bool(column.time_strength or is_spelled_so or rises or headings.hints_at(column.name, "period"))
