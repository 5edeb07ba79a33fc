"""The columns of the list of networks, and which of them fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rich.text import Text

from pinf_tui.core.wording import short_count, sparkline
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.ui.look import Look, one_line
from pinf_tui.ui.rows import Row, RowState

# Names get this much before any optional column does, and at most the larger width.
_NAME_WIDTH_FIRST, _NAME_WIDTH_MOST = 26, 48
_DOMAIN_WIDTH_MOST = len("collaboration?")
_PADDING = 2
_SPARKLINE_WIDTH, _SPARKLINE_WIDEST = 12, 24
_SHORT_STATES = {RowState.NOT_STARTED: "not run", RowState.CANCELLED: "stopped"}


@dataclass(frozen=True)
class Entry:
    """All that one line of the list depends on."""

    row: Row
    look: Look
    # The colour of its curve, if it is marked.
    mark: str | None
    predicted: str


@dataclass(frozen=True)
class Column:
    label: str
    width: int
    cell: Callable[[Entry, int], Text]
    order: Callable[[Row], Any] | None = None


def _name(entry: Entry, width: int) -> Text:
    if entry.mark:
        return Text.assemble(("● ", entry.mark), one_line(entry.row.name, width - 2, "bold"))
    return one_line(entry.row.name, width, "" if entry.row.network else "dim")


def _domain(entry: Entry, _width: int) -> Text:
    if entry.predicted and not entry.row.domain:
        return one_line(f"{entry.predicted}?", style="italic")
    return one_line(entry.row.domain)


def _predicted(entry: Entry, _width: int) -> Text:
    return one_line(entry.predicted)


def _edges(entry: Entry, _width: int) -> Text:
    return Text(short_count(entry.row.edges), justify="right")


def _grade(row: Row) -> str:
    analysis = row.analysis
    if analysis and analysis.settings.estimator in analysis.stability:
        return analysis.grade(analysis.settings.estimator)
    return ""


def _stability(entry: Entry, _width: int) -> Text:
    grade = _grade(entry.row)
    return Text(grade.replace("fairly stable", "fairly"), entry.look.grade(grade))


def _ageing(entry: Entry, _width: int) -> Text:
    lifetime = entry.row.lifetime
    if lifetime is None or entry.row.state is not RowState.READY:
        return Text(state_of(entry.row), "italic")
    return Text(lifetime_words.AGEING_CELLS[lifetime.ageing], "dim" if lifetime.lack else "")


def _pace(entry: Entry, _width: int) -> Text:
    return one_line(lifetime_words.pace_cell(entry.row.lifetime)) if entry.row.lifetime else Text()


def _shape(entry: Entry, width: int) -> Text:
    return Text(sparkline(entry.row.h, min(width, _SPARKLINE_WIDEST)), entry.look.colour(0)) if entry.row.h else Text()


def state_of(row: Row) -> str:
    if row.state in _SHORT_STATES:
        return _SHORT_STATES[row.state]
    return row.job.state if row.job and row.state is RowState.WORKING else row.state


NAME = Column("name", 0, _name, lambda row: (row.network is None, row.name.casefold()))
DOMAIN = Column("domain", 0, _domain, lambda row: (not row.domain, row.domain, row.network is None))
EDGES = Column("edges", 5, _edges, lambda row: -row.edges)
STABILITY = Column("H stable", 8, _stability)
AGEING = Column("ageing", 7, _ageing)
PACE = Column("how fast", 15, _pace)
SHAPE = Column("shape of H", _SPARKLINE_WIDTH, _shape)
PREDICTED = Column("looks like", 13, _predicted)
SORTED_BY = (NAME, DOMAIN, EDGES)
_LEFT_TO_RIGHT = (DOMAIN, PREDICTED, EDGES, AGEING, PACE, STABILITY, SHAPE)
_MOST_WANTED_FIRST = (AGEING, DOMAIN, STABILITY, PACE, EDGES, SHAPE, PREDICTED)


def fitting_columns(room: int, longest_name: int, longest_domain: int) -> list[Column]:
    name_width = min(max(longest_name, len(NAME.label)), _NAME_WIDTH_FIRST, room // 2)
    room -= name_width + _PADDING
    widths = {}
    for column in _MOST_WANTED_FIRST:
        width = column.width or min(max(longest_domain, len(column.label)), _DOMAIN_WIDTH_MOST)
        if width + _PADDING <= room:
            widths[column] = width
            room -= width + _PADDING
    extra = min(room, max(min(longest_name, _NAME_WIDTH_MOST) - name_width, 0))
    columns = [replace(NAME, width=name_width + extra)]
    columns += [replace(column, width=widths[column]) for column in _LEFT_TO_RIGHT if column in widths]
    # The last takes what is left, so that the cursor's bar spans the pane.
    return [*columns[:-1], replace(columns[-1], width=columns[-1].width + room - extra)]
