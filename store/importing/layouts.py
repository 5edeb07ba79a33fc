"""The usual layouts of an edge list without names, and what the values say for each."""

import re
from collections import Counter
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
_HASH = re.compile(r"[-0-9a-f]{7,}")
_LARGEST_QUANTITY = 1000
_STRAY_STEPS = 0.02
# Rows are ragged if fewer than this share have one width. Ends are then believed only from this likeness on.
_EVEN_SHARE, _SURELY_ALIKE = 0.8, 0.2
# One pair of columns must share this many times more ids than another to count as the ends.
_CLEARLY_MORE = 2
_FEWEST_TELLING_ROWS, _FEWEST_WEIGHTS = 20, 100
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
    layouts = possible(SOURCE_FIRST, WEIGHTED, TIME_FIRST)
    if WEIGHTED in layouts and "target" not in known:
        if columns[0].numbers_the_rows and len(columns[2].values) > 1 and possible(_NUMBERED):
            return None, [_NUMBERED, WEIGHTED]
        if not cell_types.holds_times(columns[2].some_cells) and not columns[2].values <= {"+", "-"}:
            return None, possible(_RELATION_BETWEEN, WEIGHTED, _NUMBERED)
    likely = layouts if "time" in known else _likeliest(layouts, columns)
    return likely[0] if len(likely) == 1 else None, likely or layouts


def _is_possible(layout: Layout, columns: list[Column], known: dict[str, int]) -> bool:
    source, target, time = (columns[index or 0] for index in layout)
    if "time" not in known:
        # Both ends may be large numbers. One alone is likelier the time.
        are_timelier = [end.time_strength >= Strength.UNIX > time.time_strength for end in (source, target)]
        if not cell_types.holds_times(time.some_cells) or (sum(are_timelier) == 1 and not source.likeness(target)):
            return False
    if known.keys() >= {"source", "target"}:
        return True
    is_doubtful = not source.likeness(target) and (_may_be_no_end(source, target) or _may_be_no_end(target, source))
    return can_be_ends(source, target) and not is_doubtful and not _is_cut_prose(source, target)


def _is_cut_prose(source: Column, target: Column) -> bool:
    """The lines of a chat have any number of cells, and their first words are no participants."""
    widths = Counter(map(len, source.table.sample))
    is_ragged = len(widths) > 2 and max(widths.values()) < _EVEN_SHARE * widths.total()
    return is_ragged and not (source.is_numeric and target.is_numeric) and source.likeness(target) < _SURELY_ALIKE


def _may_be_no_end(column: Column, other: Column) -> bool:
    """Beside ids of another kind, a hash may be the event's own, and a small number a quantity."""
    if len(column.cells) < _FEWEST_TELLING_ROWS:
        return False
    if not column.is_numeric:
        return column.is_key and cell_types.mostly(column.some_cells, _HASH.fullmatch, 1)
    is_small = max(column.numbers) < _LARGEST_QUANTITY and _order(column) == _Order.MIXED
    return is_small and (not other.is_numeric or min(other.numbers) > max(column.numbers))


def _likeliest(layouts: list[Layout], columns: list[Column]) -> list[Layout]:
    def evidence(layout: Layout) -> int:
        """How plainly its time is one, if more so than its ends."""
        source, target, time = (columns[index or 0].time_strength for index in layout)
        return time if time > max(source, target) else 0

    strongest = max(map(evidence, layouts), default=0)
    layouts = [layout for layout in layouts if evidence(layout) == strongest]
    if strongest:
        return layouts
    if SOURCE_FIRST in layouts and WEIGHTED in layouts and _order(columns[2]) != _order(columns[3]):
        layouts.remove(WEIGHTED if _order(columns[2]) > _order(columns[3]) else SOURCE_FIRST)
    if TIME_FIRST in layouts and len(layouts) > 1:
        layouts = _time_first_or_last([layout for layout in layouts if layout != TIME_FIRST], columns)
    if len(layouts) == 1 and _looks_like_no_time(columns[layouts[0].time or 0]):
        return []
    return layouts


def _time_first_or_last(time_last: list[Layout], columns: list[Column]) -> list[Layout]:
    """Times tend to be sorted, and the two ends share ids."""
    either = [*time_last, TIME_FIRST]
    if len(columns[2].values) == 1:
        return time_last
    first_is_sorted = _order(columns[0]) == _Order.SORTED
    last_is_sorted = any(_order(columns[layout.time or 0]) == _Order.SORTED for layout in time_last)
    in_front, at_back = columns[0].likeness(columns[1]), columns[1].likeness(columns[2])
    ends_seem_at_back = at_back > _CLEARLY_MORE * in_front
    if first_is_sorted and not last_is_sorted:
        if ends_seem_at_back:
            return [TIME_FIRST]
        return time_last if in_front > _CLEARLY_MORE * at_back else either
    if last_is_sorted and (not first_is_sorted or len(columns[0].cells) < _FEWEST_TELLING_ROWS):
        return time_last
    return either if ends_seem_at_back else time_last


def _order(column: Column) -> _Order:
    steps = [later > earlier for earlier, later in pairwise(column.numbers) if later != earlier]
    if not steps:
        return _Order.CONSTANT
    against_the_trend = min(steps.count(True), steps.count(False))
    return _Order.SORTED if against_the_trend <= _STRAY_STEPS * len(steps) else _Order.MIXED


def _looks_like_no_time(column: Column) -> bool:
    """But like weights, or like the numbers of the rows."""
    values = column.numbers
    are_few = len(set(values)) <= _MOST_DISTINCT_WEIGHTS and max(map(abs, values), default=0) <= _LARGEST_WEIGHT
    are_weights = len(values) >= _FEWEST_WEIGHTS and are_few and _order(column) == _Order.MIXED
    return are_weights or (column.index == 0 and column.numbers_the_rows)
