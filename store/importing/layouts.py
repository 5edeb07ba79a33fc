"""The usual layouts of an edge list without names, and what the values say for each."""

from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from store.errors import AmbiguousInput
from store.importing.ends import Column, can_be_ends
from store.readers import cell_types
from store.readers.cell_types import Strength


class Layout(NamedTuple):
    source: int
    target: int
    # None where a table of node times dates the edges.
    time: int | None


class _Order(IntEnum):
    CONSTANT = 0
    MIXED = 1
    SORTED = 2


SOURCE_FIRST, WEIGHTED, TIME_FIRST = Layout(0, 1, 2), Layout(0, 1, 3), Layout(1, 2, 0)
_NUMBERED, _RELATION_BETWEEN = Layout(1, 2, 3), Layout(0, 2, 3)
_STRAY_STEPS = 0.02
# One pair of columns must share this many times more ids than another to count as the ends.
_CLEARLY_MORE = 2
_FEWEST_NUMBERED_ROWS, _FEWEST_TELLING_ROWS, _FEWEST_WEIGHTS = 5, 20, 100
# As in ratings from -10 to 10.
_MOST_DISTINCT_WEIGHTS, _LARGEST_WEIGHT = 21, 100


def judge(columns: list[Column], known: dict[str, int]) -> tuple[Layout | None, list[Layout]]:
    """The layout if it is certain, and those that are possible."""

    def agreeing(*layouts: Layout) -> list[Layout]:
        inside = [layout for layout in layouts if max(layout.target, layout.time or 0) < len(columns)]
        return [layout for layout in inside if known.items() <= layout._asdict().items()]

    def possible(*layouts: Layout) -> list[Layout]:
        return [layout for layout in agreeing(*layouts) if _is_possible(layout, columns, known)]

    table = columns[0].table
    if "time" not in known and table.konect_format:
        if not agreeing(WEIGHTED):
            raise AmbiguousInput(
                f"{table.label}: the third column of a KONECT file is a weight, and this one has no fourth "
                "for the time. Is the third a time after all?",
                {"the third column is the time": {"time": "3"}},
                ("node_times",),
            )
        return WEIGHTED, []
    layouts, cells = possible(SOURCE_FIRST, WEIGHTED, TIME_FIRST), [table.column(index) for index in range(4)]
    if WEIGHTED in layouts and "target" not in known:
        if cell_types.counts_rows(cells[0]) and len(cells[0]) >= _FEWEST_NUMBERED_ROWS and possible(_NUMBERED):
            return None, [_NUMBERED, WEIGHTED]
        if not cell_types.holds_times(cells[2]) and not set(cells[2]) <= {"+", "-"}:
            return None, possible(_RELATION_BETWEEN, WEIGHTED, _NUMBERED)
    likely = layouts if "time" in known else _likeliest(layouts, cells)
    return likely[0] if len(likely) == 1 else None, likely or layouts


def _is_possible(layout: Layout, columns: list[Column], known: dict[str, int]) -> bool:
    source, target, time = (columns[index or 0] for index in layout)
    if "time" not in known:
        # Both ends may be large numbers. One alone is likelier the time.
        are_timelier = [end.time_strength >= Strength.UNIX > time.time_strength for end in (source, target)]
        if not cell_types.holds_times(time.cells) or (sum(are_timelier) == 1 and source.likeness(target) == 0):
            return False
    is_varied = layout != _NUMBERED or len(target.values) > 1
    return is_varied and (known.keys() >= {"source", "target"} or can_be_ends(source, target))


def _likeliest(layouts: list[Layout], column: list[list[str]]) -> list[Layout]:
    def evidence(layout: Layout) -> int:
        """How plainly its time is one, if more so than its ends."""
        source, target, time = (cell_types.time_strength(column[at or 0]) for at in layout)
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


def _time_first_or_last(time_last: list[Layout], column: list[list[str]]) -> list[Layout]:
    """Times tend to be sorted, and the two ends share ids."""
    either = [*time_last, TIME_FIRST]
    if len(set(column[2])) == 1:
        return time_last
    first_is_sorted = _order(column[0]) == _Order.SORTED
    last_is_sorted = any(_order(column[layout.time or 0]) == _Order.SORTED for layout in time_last)
    in_front, at_back = _shared_ids(column[0], column[1]), _shared_ids(column[1], column[2])
    ends_seem_at_back = at_back > _CLEARLY_MORE * in_front
    if first_is_sorted and not last_is_sorted:
        if ends_seem_at_back:
            return [TIME_FIRST]
        return time_last if in_front > _CLEARLY_MORE * at_back else either
    if last_is_sorted and (not first_is_sorted or len(column[0]) < _FEWEST_TELLING_ROWS):
        return time_last
    return either if ends_seem_at_back else time_last


def _shared_ids(left: list[str], right: list[str]) -> float:
    return len(set(left) & set(right) - {""}) / len({*left, *right})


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
