"""The usual layouts of an edge list without names, and what the values say for each."""

from dataclasses import dataclass
from itertools import pairwise

from store.readers import cells


@dataclass(frozen=True)
class Columns:
    source: int
    target: int
    # None where a table of node times dates the edges.
    time: int | None


SOURCE_FIRST, WEIGHTED, TIME_FIRST = Columns(0, 1, 2), Columns(0, 1, 3), Columns(1, 2, 0)


def likeliest(layouts: list[Columns], column: dict[int, list[str]]) -> list[Columns]:
    def evidence(layout: Columns) -> int:
        ends = max(cells.time_strength(column[layout.source]), cells.time_strength(column[layout.target]))
        strength = cells.time_strength(column[layout.time or 0])
        return strength if strength > ends else 0

    strongest = max(map(evidence, layouts), default=0)
    layouts = [layout for layout in layouts if evidence(layout) == strongest]
    if strongest:
        return layouts
    if SOURCE_FIRST in layouts and WEIGHTED in layouts:
        third, fourth = _orderliness(column[2]), _orderliness(column[3])
        if third != fourth:
            layouts.remove(WEIGHTED if third > fourth else SOURCE_FIRST)
    if TIME_FIRST in layouts and len(layouts) > 1:
        others = [layout for layout in layouts if layout != TIME_FIRST]
        ordered = max(_orderliness(column[layout.time or 0]) for layout in others) == 2
        front, back = _shared_ids(column[0], column[1]), _shared_ids(column[1], column[2])
        if len(set(column[2])) == 1:
            layouts = others
        elif _orderliness(column[0]) < 2:
            layouts = others if ordered or back <= 2 * front else layouts
        elif ordered:
            layouts = others if back <= 2 * front or len(column[0]) < 20 else layouts
        elif max(front, back) > 2 * min(front, back):
            layouts = others if front > back else [TIME_FIRST]
    return [] if len(layouts) == 1 and _looks_like_weights(column[layouts[0].time or 0]) else layouts


def could_be_ends(source: list[str], target: list[str]) -> bool:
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
