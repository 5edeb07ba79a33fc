"""The list of networks, each with its answers in brief."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.coordinate import Coordinate
from textual.widgets import DataTable, Input, Static

from pinf_tui.core import durations
from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.wording import printable, short_count, sparkline
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.ui.look import Look, one_line, plain
from pinf_tui.ui.panes.pane import NO_NETWORKS, Pane
from pinf_tui.ui.rows import Change, Row, RowState
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.fields import Field

_PADDING, _MARK_WIDTH = 2, 2
_SHORT_STATES = {RowState.NOT_STARTED: "not run", RowState.CANCELLED: "stopped"}
_NARROWEST = 30
# The border and the header.
_FRAME_LINES = 3


@dataclass(frozen=True)
class Entry:
    """All that one line of the list depends on, but for its mark."""

    row: Row
    look: Look
    domain: str
    predicted: str
    state: str
    result_id: int


@dataclass(frozen=True)
class Column:
    label: str
    # It is shown if there is room for `least`, and grows up to `most`, but never beyond its longest text.
    least: int
    most: int
    text: Callable[[Entry], str]
    # What it sorts by, if not by its text. Lines without a text come last.
    order: Callable[[Entry], Any] | None = None


def _grade(entry: Entry) -> str:
    analysis = entry.row.analysis
    if analysis and analysis.settings.estimator in analysis.stability:
        return analysis.grade(analysis.settings.estimator).replace("fairly stable", "fairly")
    return ""


def _half_of_h(entry: Entry) -> float:
    """The share of the ages by which half of H has passed, so that the steepest curves come first."""
    h = entry.row.h or [0]
    return bisect_left(list(accumulate(h)), sum(h) / 2) / len(h)


def _halving_days(entry: Entry) -> tuple[bool, float]:
    """Plain numbers cannot be set against days, and come after them."""
    if (lifetime := entry.row.lifetime) is None:
        return True, 0
    days = float(durations.DAYS_IN_A_YEAR) if lifetime.unit == durations.YEARS else 1
    return lifetime.unit == durations.PLAIN, (lifetime.halving_age or 0) * days


def _of_lifetime(cell: Callable[[Lifetime], str]) -> Callable[[Entry], str]:
    return lambda entry: cell(entry.row.lifetime) if entry.row.lifetime else ""


NAME = Column(
    "name", 18, 48, lambda entry: entry.row.name, lambda entry: (not entry.row.network, entry.row.name.casefold())
)
DOMAIN = Column("domain", 9, 14, lambda entry: entry.domain or (entry.predicted and f"{entry.predicted}?"))
EDGES = Column(
    "edges",
    5,
    5,
    lambda entry: "" if entry.row.parked else short_count(entry.row.edges),
    lambda entry: -entry.row.edges,
)
AGEING = Column("ageing", 8, 8, _of_lifetime(lifetime_words.ageing_cell))
DURATION = Column("halves", 8, 8, _of_lifetime(lifetime_words.halving_cell), _halving_days)
STABILITY = Column("H stable", 8, 8, _grade)
# Until there is a curve, it says why not.
SHAPE = Column("shape of H", 10, 24, lambda entry: entry.state, _half_of_h)
_LEFT_TO_RIGHT = (NAME, DOMAIN, EDGES, AGEING, DURATION, STABILITY, SHAPE)
_MOST_WANTED_FIRST = (SHAPE, NAME, AGEING, DOMAIN, DURATION, EDGES, STABILITY)


def column_widths(entries: list[Entry], room: int) -> dict[Column, int]:
    """The name and the sparkline always have a place. The last column takes what is left."""
    widths, wanted = {}, {}
    for column in _MOST_WANTED_FIRST:
        longest = max(map(cell_len, [column.label, *map(column.text, entries)])) + _MARK_WIDTH * (column is NAME)
        least = longest if column is SHAPE else min(longest, column.least)
        if least + _PADDING <= room or column in (NAME, SHAPE):
            widths[column], wanted[column] = min(least, room - _PADDING), min(longest, column.most)
            room -= widths[column] + _PADDING
    for column, width in wanted.items():
        extra = min(room, max(width - widths[column], 0))
        widths[column], room = widths[column] + extra, room - extra
    widths[SHAPE] += room
    return {column: widths[column] for column in _LEFT_TO_RIGHT if column in widths}


def _cell(entry: Entry, mark: str | None, column: Column, width: int) -> Text:
    text, row = column.text(entry), entry.row
    if column is NAME:
        return Text.assemble(
            ("● ", mark) if mark else "  ",
            one_line(text, width - _MARK_WIDTH, "" if row.network or row.parked else "dim"),
        )
    if column is SHAPE and row.h and not text:
        return Text(sparkline(row.h, min(width, SHAPE.most)), entry.look.colour(0))
    if column is SHAPE:
        return Text(text, f"bold {entry.look.colour(1)}" if row.parked else "italic")
    if column is DOMAIN and not entry.domain and len(text) > width:
        text = f"{text[: width - 2]}…?"
    return Text(printable(text), justify="right" if column is EDGES else None, no_wrap=True, overflow="ellipsis")


class NetworksPane(Pane):
    NUMBER, NAME = 1, "Networks"
    KEYS = "enter open  space mark  * all  / filter  o sort"
    SHOWS = Change.ROWS | Change.SELECTION | Change.JOBS
    HELP = """\
A network is a list of timed edges: who was linked to whom, and when. The other panes show the one under the \
cursor. Marked networks are drawn together, and are labelled, removed and exported together. a adds the atlas: \
real networks that ship with pinf-tui, for comparison. A name that starts with ? is a file that is not imported yet.

domain: the kind of network, as you labelled it. With a question mark, it is predicted.
edges: k is a thousand and M a million.
ageing: why gains fall with age (leaving, slowing or both), or else the verdict. See Answers below.
halves: the age by which gains have halved. mo is months.
H stable: whether other participants would give the same curve H.
shape of H: the curve from arrival (left) to the oldest age, on a log scale of ages.

A narrow list leaves columns out; z zooms it."""
    BINDINGS = [
        # Before the table's own, which would hide it from the help.
        Binding("enter", "open", "Open this network's page", show=False, priority=True),
        Binding("home", "go_to_end(False)", show=False, priority=True),
        Binding("end", "go_to_end(True)", show=False, priority=True),
        Binding("o", "sort", "Sort by the next column", show=False),
        Binding("O", "reverse", "Reverse the order", show=False),
        Binding("space", "mark", "Mark or unmark this network, and move on", show=False),
        Binding("asterisk", "mark_all", "Mark or unmark all that the filter shows", show=False),
        Binding("escape", "clear_filter", "Clear the filter", show=False),
    ]

    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__(shown)
        self._filter = Field(placeholder="filter by name or domain")
        self._list: DataTable[Text] = DataTable(cursor_type="row")
        self._empty = Static(classes="empty")
        self._order, self._is_reversed = NAME, False
        self._names: list[str] = []
        self._under_cursor: str | None = None
        self._widths: dict[Column, int] = {}
        self._listed: list[Entry] = []
        self._listed_for: object = None
        self._drawn: list[tuple[Entry, str | None]] = []

    def compose(self) -> ComposeResult:
        self._filter.display = False
        yield from (self._filter, self._list, self._empty)

    @property
    def wanted_height(self) -> int:
        return _FRAME_LINES + len(self.shown.rows)

    def take_focus(self) -> None:
        self.screen.set_focus(self._list)

    def table(self) -> ExportRequest:
        return self.request("summary", self.shown.chosen)

    def show(self) -> None:
        self._follow_cursor()
        shown, place = self.shown, self._list.cursor_row
        self._fill(list(map(self._entry, shown.rows.values())))
        rows = self._names
        if shown.is_loaded and shown.selected not in self._names:
            # After a removal the cursor stays where it was. After filtering it goes to the top.
            place = 0 if shown.current else min(place, len(rows) - 1)
            shown.select(self._names[place] if rows else None)
        if rows and self._list.cursor_row != (place := self._names.index(shown.selected or "")):
            self._list.move_cursor(row=place)
        self._under_cursor = shown.selected
        self._empty.display = not rows
        self._list.set_class(not rows, "no-rows")
        if not rows:
            nothing = "Nothing matches. Escape clears the filter." if shown.rows else NO_NETWORKS
            self._empty.update(plain(nothing if shown.is_loaded else "Loading…"))
        parked = len(shown.rows) - len(shown.networks)
        order = f"by {self._order.label}" + (", reversed" if self._is_reversed else "")
        self.set_title(
            f"{parked} not imported" if parked else "",
            f"{len(shown.marked)} marked, n clears" if shown.marked else "",
            "" if order == "by name" else order,
            "with the atlas" if shown.shows_atlas and shown.settings.fits_as_default() else "",
        )

    def start_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {
            "open": self._list.has_focus,
            "go_to_end": self._list.has_focus,
            "clear_filter": self._filter.display,
        }.get(action, True)

    def action_clear_filter(self) -> None:
        self._filter.value, self._filter.display = "", False
        self.take_focus()

    async def action_open(self) -> None:
        await self.run_action("screen.page")

    def action_go_to_end(self, is_last: bool) -> None:
        self._list.move_cursor(row=len(self._names) - 1 if is_last else 0)

    def action_sort(self) -> None:
        columns = list(self._widths)
        place = columns.index(self._order) + 1 if self._order in columns else 0
        self._order, self._is_reversed = columns[place % len(columns)], False
        self.show()

    def action_reverse(self) -> None:
        self._is_reversed = not self._is_reversed
        self.show()

    def action_mark(self) -> None:
        self._toggle_marks([self.shown.selected or ""])
        self._list.action_cursor_down()

    def action_mark_all(self) -> None:
        self._toggle_marks(self._names)

    def on_resize(self) -> None:
        self.show()

    def on_input_changed(self) -> None:
        self.show()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._filter.display = bool(event.value)
        self.take_focus()

    def on_data_table_header_selected(self, event: DataTable.HeaderSelected) -> None:
        column = list(self._widths)[event.column_index]
        self._order, self._is_reversed = column, column is self._order and not self._is_reversed
        self.show()

    def on_data_table_row_highlighted(self) -> None:
        self._follow_cursor()

    async def on_data_table_row_selected(self) -> None:
        await self.action_open()

    def _follow_cursor(self) -> None:
        """A job's news can come between a move and its event, and must not put the cursor back."""
        if self._names and (name := self._names[self._list.cursor_row]) != self._under_cursor:
            self._under_cursor = name
            self.shown.select(name)

    def _toggle_marks(self, names: list[str]) -> None:
        marked, networks = self.shown.marked, {row.name for row in self.shown.networks}
        if new := [name for name in names if name in networks and name not in marked]:
            self.shown.mark([*marked, *new])
        else:
            self.shown.mark([name for name in marked if name not in names])

    def _entry(self, row: Row) -> Entry:
        shown = self.shown
        state = row.job.state if row.job and row.state is RowState.WORKING else _SHORT_STATES.get(row.state, row.state)
        predicted = shown.predicted.domains.get(row.name, "")
        return Entry(row, self.look, row.domain, predicted, "" if state == RowState.READY else state, id(row.analysis))

    def _in_order(self, entries: list[Entry]) -> list[Entry]:
        """Those that pass the filter. Parked files always do, and come first."""
        wanted, column = self._filter.value.casefold(), self._order
        found = [
            each for each in entries if each.row.parked or wanted in f"{each.row.name} {DOMAIN.text(each)}".casefold()
        ]
        found.sort(key=column.order or column.text, reverse=self._is_reversed)
        return sorted(
            found, key=lambda each: (not each.row.parked, not (each.row.h if column is SHAPE else column.text(each)))
        )

    def _fill(self, everyone: list[Entry]) -> None:
        """Only the lines that changed are drawn again."""
        # One column is kept for the scrollbar.
        room = max(self.content_size.width - 1, _NARROWEST)
        listed_for, widths = (everyone, room, self._order, self._is_reversed, self._filter.value), self._widths
        if listed_for != self._listed_for:
            self._listed, widths = self._in_order(everyone), column_widths(everyone, room)
        marks = {name: self.look.colour(self.shown.colour_of(name)) for name in self.shown.marked}
        names = [entry.row.name for entry in self._listed]
        lines = [(entry, marks.get(entry.row.name)) for entry in self._listed]
        if (names, widths) != (self._names, self._widths):
            self._list.clear(columns=True)
            for column, width in widths.items():
                self._list.add_column(" " * _MARK_WIDTH * (column is NAME) + column.label, width=width)
            self._list.add_rows([_cell(*line, *each) for each in widths.items()] for line in lines)
        else:
            for number, line in enumerate(lines):
                if line != self._drawn[number]:
                    for place, each in enumerate(widths.items()):
                        self._list.update_cell_at(Coordinate(number, place), _cell(*line, *each))
        self._names, self._widths, self._drawn, self._listed_for = names, widths, lines, listed_for
