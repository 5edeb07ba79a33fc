"""The usual layouts of an edge list without names, and what the values say for each."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from store.errors import AmbiguousInput
from store.readers import cell_types
from store.readers.table import Table


@dataclass(frozen=True)
class Columns:
    source: int
    target: int
    # None where a table of node times dates the edges.
    time: int | None


class _Order(IntEnum):
    CONSTANT = 0
    MIXED = 1
    SORTED = 2


SOURCE_FIRST, WEIGHTED, TIME_FIRST = Columns(0, 1, 2), Columns(0, 1, 3), Columns(1, 2, 0)
_NUMBERED, _RELATION_BETWEEN = Columns(1, 2, 3), Columns(0, 2, 3)
_STRAY_STEPS = 0.02
# One pair of columns must share this many times more ids than another to count as the ends.
_CLEARLY_MORE = 2
_FEWEST_NUMBERED_ROWS, _FEWEST_TELLING_ROWS, _FEWEST_WEIGHTS = 5, 20, 100
# As in ratings from -10 to 10.
_MOST_DISTINCT_WEIGHTS, _LARGEST_WEIGHT = 21, 100


def judge(table: Table, known: dict[str, int]) -> tuple[Columns | None, list[Columns]]:
    """The layout if it is certain, and those that are possible."""
    layouts = [
        layout
        for layout in (SOURCE_FIRST, WEIGHTED, TIME_FIRST)
        if (layout.time or 0) < table.width and all(getattr(layout, role) == known[role] for role in known)
    ]
    if "time" not in known and table.konect_format:
        return _konect(table, layouts), []
    column = [table.column(index) for index in range(4)]
    layouts = [layout for layout in layouts if _is_possible(layout, column, time_is_known="time" in known)]
    if WEIGHTED in layouts and "target" not in known:
        is_numbered = cell_types.counts_rows(column[0]) and len(column[0]) >= _FEWEST_NUMBERED_ROWS
        if is_numbered and len(set(column[2])) > 1:
            return None, [_NUMBERED, WEIGHTED]
        if not cell_types.holds_times(column[2]) and not set(column[2]) <= {"+", "-"}:
            return None, [_RELATION_BETWEEN, WEIGHTED, _NUMBERED]
    likely = layouts if "time" in known else _likeliest(layouts, column)
    if table.header and table.width > 3:
        return None, likely or layouts if table.width == 4 else []
    return likely[0] if len(likely) == 1 else None, likely or layouts


def _konect(table: Table, layouts: list[Columns]) -> Columns:
    if WEIGHTED not in layouts:
        raise AmbiguousInput(
            f"{table.label}: the third column of a KONECT file is a weight, and this one has no fourth "
            "for the time. If the third is a time after all, say so with --time 3.",
            {"the third column is the time": {"time": "3"}},
            ("node_times",),
        )
    return WEIGHTED


def _is_possible(layout: Columns, column: list[list[str]], *, time_is_known: bool) -> bool:
    has_times = time_is_known or cell_types.holds_times(column[layout.time or 0])
    return has_times and could_be_ids(column[layout.source]) and could_be_ids(column[layout.target])


def _likeliest(layouts: list[Columns], column: list[list[str]]) -> list[Columns]:
    def evidence(layout: Columns) -> int:
        """How plainly its time is one, if more so than its ends."""
        source, target, time = (cell_types.time_strength(column[at or 0]) for at in vars(layout).values())
        return time if time > max(source, target) else 0

    strongest = max(map(evidence, layouts), default=0)
    layouts = [layout for layout in layouts if evidence(layout) == strongest]
    if strongest:
        return layouts
    if SOURCE_FIRST in layouts and WEIGHTED in layouts:
        third, fourth = _order(column[2]), _order(column[3])
        if third != fourth:
            layouts.remove(WEIGHTED if third > fourth else SOURCE_FIRST)
    if TIME_FIRST in layouts and len(layouts) > 1:
        layouts = _time_first_or_last([layout for layout in layouts if layout != TIME_FIRST], column)
    if len(layouts) == 1 and _looks_like_weights(column[layouts[0].time or 0]):
        return []
    return layouts


def _time_first_or_last(time_last: list[Columns], column: list[list[str]]) -> list[Columns]:
    """Times tend to be sorted, and the two ends share ids."""
    either = [*time_last, TIME_FIRST]
    if len(set(column[2])) == 1:
        return time_last
    first_is_sorted = _order(column[0]) == _Order.SORTED
    last_is_sorted = any(_order(column[layout.time or 0]) == _Order.SORTED for layout in time_last)
    in_front, at_back = shared_ids(column[0], column[1]), shared_ids(column[1], column[2])
    ends_seem_at_back = at_back > _CLEARLY_MORE * in_front
    if first_is_sorted and not last_is_sorted:
        if ends_seem_at_back:
            return [TIME_FIRST]
        return time_last if in_front > _CLEARLY_MORE * at_back else either
    if last_is_sorted and (not first_is_sorted or len(column[0]) < _FEWEST_TELLING_ROWS):
        return time_last
    return either if ends_seem_at_back else time_last


def could_be_ids(column: list[str]) -> bool:
    values = cell_types.numbers(column)
    is_measured = len(values) == len(cell_types.present(column)) and not all(map(float.is_integer, values))
    return not is_measured and not cell_types.holds_dates(column)


def shared_ids(left: list[str], right: list[str]) -> float:
    return len(set(left) & set(right) - {""}) / len({*left, *right})


def rises(column: list[str]) -> bool:
    values = cell_types.numbers(column)
    return len(set(values)) > 2 and values == sorted(values)


def _order(column: list[str]) -> _Order:
    steps = [later > earlier for earlier, later in pairwise(cell_types.numbers(column)) if later != earlier]
    if not steps:
        return _Order.CONSTANT
    against_the_trend = min(steps.count(True), steps.count(False))
    return _Order.SORTED if against_the_trend <= _STRAY_STEPS * len(steps) else _Order.MIXED


def _looks_like_weights(column: list[str]) -> bool:
    values = cell_types.numbers(column)
    are_few = len(set(values)) <= _MOST_DISTINCT_WEIGHTS and max(map(abs, values), default=0) <= _LARGEST_WEIGHT
    return len(values) >= _FEWEST_WEIGHTS and are_few and _order(column) == _Order.MIXED
