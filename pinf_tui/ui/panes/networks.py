"""The list of networks, each with its answers in brief."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.coordinate import Coordinate
from textual.widgets import DataTable, Input, Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.wording import short_count, sparkline
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.ui.look import Look, one_line, plain
from pinf_tui.ui.panes.pane import NO_NETWORKS, Pane
from pinf_tui.ui.rows import Change, Row, RowState
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.fields import Field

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


_NARROWEST = 30
_MARK_WIDTH = 2
# The border and the header.
_FRAME_LINES = 3


class NetworksPane(Pane):
    NUMBER, NAME = 1, "Networks"
    KEYS = "enter open  space mark  / filter  o sort"
    SHOWS = Change.ROWS | Change.SELECTION | Change.JOBS
    HELP = """\
A network is a list of timed edges: who was linked to whom, and when. The other panes show the one under the \
cursor. Marked networks are drawn together, and are labelled, removed and exported together. Names that start \
with "atlas:" are real networks that ship with pinf-tui, for comparison.

domain: the kind of network, as you labelled it. With a question mark, it is predicted.
looks like: the predicted domain.
edges: k is a thousand and M a million.
ageing: whether participants gain less with age. See Answers below.
how fast: the age by which gains have halved, or have fallen so many times. mo is months.
H stable: whether other participants would give the same curve H.
shape of H: the curve from arrival (left) to the oldest age, on a log scale of ages.

A narrow list leaves columns out; z zooms it."""
    BINDINGS = [
        # Before the table's own, which would hide it from the help.
        Binding("enter", "open", "Open this network's page", show=False, priority=True),
        Binding("home", "go_to_end(False)", show=False, priority=True),
        Binding("end", "go_to_end(True)", show=False, priority=True),
        Binding("o", "sort", "Sort by name, domain or edges", show=False),
        Binding("space", "mark", "Mark or unmark this network", show=False),
        Binding("escape", "clear_filter", "Clear the filter", show=False),
    ]

    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__(shown)
        self._filter = Field(placeholder="filter by name or domain")
        self._list: DataTable[Text] = DataTable(cursor_type="row")
        self._empty = Static(classes="empty")
        self._order = NAME
        self._names: list[str] = []
        self._under_cursor: str | None = None
        self._columns: list[Column] = []
        self._drawn: list[tuple[object, ...]] = []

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
        rows = [row for row in shown.rows.values() if self._matches(row)]
        rows.sort(key=self._order.order or str)
        self._fill([self._entry(row) for row in rows])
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
        only_atlas = shown.rows and not any(row.network for row in shown.rows.values())
        self.set_title(
            "" if self._order is NAME else f"by {self._order.label}",
            f"{len(shown.marked)} marked, n clears" if shown.marked else "",
            "press i to import your own" if only_atlas else "",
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
        self._order = SORTED_BY[(SORTED_BY.index(self._order) + 1) % len(SORTED_BY)]
        self.show()

    def action_mark(self) -> None:
        marked, name = self.shown.marked, self.shown.selected
        if name:
            self.shown.mark([each for each in marked if each != name] if name in marked else [*marked, name])

    def on_resize(self) -> None:
        self.show()

    def on_input_changed(self) -> None:
        self.show()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._filter.display = bool(event.value)
        self.take_focus()

    def on_data_table_header_selected(self, event: DataTable.HeaderSelected) -> None:
        self._order = next((column for column in SORTED_BY if column.label == event.column_key.value), self._order)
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

    def _matches(self, row: Row) -> bool:
        return self._filter.value.casefold() in f"{row.name} {row.domain}".casefold()

    def _entry(self, row: Row) -> Entry:
        colour = self.shown.colours.of(row.name) if row.name in self.shown.marked else None
        mark = None if colour is None else self.look.colour(colour)
        return Entry(row, self.look, mark, self.shown.predicted.domains.get(row.name, ""))

    def _fill(self, entries: list[Entry]) -> None:
        """Only the lines that changed are drawn again."""
        names, columns = [entry.row.name for entry in entries], self._fitting_columns()
        states = [(entry, entry.row.domain, id(entry.row.analysis), state_of(entry.row)) for entry in entries]
        if (names, columns) != (self._names, self._columns):
            self._names, self._columns = names, columns
            self._list.clear(columns=True)
            for column in columns:
                self._list.add_column(column.label, width=column.width, key=column.label)
            self._list.add_rows([column.cell(entry, column.width) for column in columns] for entry in entries)
        else:
            for line, entry in enumerate(entries):
                if states[line] != self._drawn[line]:
                    for place, column in enumerate(columns):
                        self._list.update_cell_at(Coordinate(line, place), column.cell(entry, column.width))
        self._drawn = list(states)
        if any(column.label == PREDICTED.label for column in columns):
            self.shown.predicted.include_labelled()

    def _fitting_columns(self) -> list[Column]:
        rows, predicted = self.shown.rows.values(), self.shown.predicted.domains
        longest_name = max((cell_len(row.name) for row in rows), default=0) + _MARK_WIDTH
        domains = (row.domain or f"{predicted.get(row.name, '')}?" for row in rows)
        # One column is kept for the scrollbar.
        room = max(self.content_size.width - 1, _NARROWEST)
        return fitting_columns(room, longest_name, max(map(cell_len, domains), default=0))
