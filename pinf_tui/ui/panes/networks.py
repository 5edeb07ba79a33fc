"""The list of networks, each with its answers in brief."""

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.coordinate import Coordinate
from textual.widgets import DataTable, Input, Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.ui.look import plain
from pinf_tui.ui.panes.network_columns import NAME, PREDICTED, SORTED_BY, Column, Entry, fitting_columns, state_of
from pinf_tui.ui.panes.pane import NO_NETWORKS, Pane
from pinf_tui.ui.rows import Change, Row
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.fields import Field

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
