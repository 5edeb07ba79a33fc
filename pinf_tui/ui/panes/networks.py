"""The list of networks, each with a sparkline of its H."""

from collections.abc import Callable
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.coordinate import Coordinate
from textual.widgets import DataTable, Input, Static

from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.wording import short_count, sparkline
from pinf_tui.ui.library import CANCELLED, Change, Library, Row
from pinf_tui.ui.look import one_line, plain
from pinf_tui.ui.panes.pane import NO_NETWORKS, Pane
from pinf_tui.ui.widgets.fields import Field

_ORDERS: dict[str, Callable[[Row], Any]] = {
    "name": lambda row: (row.network is None, row.name.casefold()),
    "domain": lambda row: (not row.domain, row.domain, row.network is None),
    "edges": lambda row: -row.edges,
}


class NetworksPane(Pane):
    TITLE = "1 Networks"
    KEYS = "/ filter  o sort  space mark  r l d edit"
    SHOWS = Change.ROWS | Change.SELECTION | Change.JOBS
    HELP = """\
A network is a list of timed edges: who was linked to whom, and when. The other panes show the one \
under the cursor.

The sparkline is its curve H, from the moment a participant arrives (left) to the oldest age (right, on a \
log scale). A spike and then a fall means that influence is won early, as in citations. A flat line means \
that it hardly ages, as in e-mail.

Names that start with "atlas:" are real networks that ship with pinf-tui, for comparison. Marked networks \
are drawn together, and are labelled, removed and exported together."""
    BINDINGS = [
        Binding("o", "sort", "Sort by name, domain or edges", show=False),
        Binding("space", "mark", "Mark or unmark this network", show=False),
        Binding("escape", "clear_filter", "Clear the filter", show=False),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._filter = Field(placeholder="filter by name or domain")
        self._list: DataTable[Text] = DataTable(cursor_type="row")
        self._empty = Static(classes="empty")
        self._order = "name"
        self._names: list[str] = []
        self._shown: list[tuple[object, ...]] = []
        self._widths: tuple[int, ...] = ()

    def compose(self) -> ComposeResult:
        self._filter.display = False
        yield from (self._filter, self._list, self._empty)

    def take_focus(self) -> None:
        self.screen.set_focus(self._list)

    def table(self) -> ExportRequest:
        return self.request("summary", self.library.chosen)

    def show(self) -> None:
        library, wanted = self.library, self._filter.value.casefold()
        rows = [row for row in library.rows.values() if wanted in f"{row.name} {row.domain}".casefold()]
        rows.sort(key=_ORDERS[self._order])
        room = max(self.content_size.width, 40) - 2
        domain_width, spark_width = (8, 12) if room < 70 else (12, 20)
        widths = (room - domain_width - spark_width - 13, domain_width, 5, spark_width)
        states = [
            (row.name in library.marked, row.domain, id(row.analysis), self._status(row), self.look) for row in rows
        ]
        if [row.name for row in rows] != self._names or widths != self._widths:
            self._names, self._widths = [row.name for row in rows], widths
            self._list.clear(columns=True)
            for label, width in zip((*_ORDERS, "H by log age"), widths, strict=True):
                self._list.add_column(label, width=width, key=label)
            self._list.add_rows(map(self._cells, rows))
        else:
            for index, row in enumerate(rows):
                for column, cell in enumerate(self._cells(row) if states[index] != self._shown[index] else ()):
                    self._list.update_cell_at(Coordinate(index, column), cell)
        self._shown = list(states)
        if library.is_loaded and library.selected not in self._names:
            library.select(self._names[0] if rows else None)
        if rows and self._list.cursor_row != (place := self._names.index(library.selected or "")):
            self._list.move_cursor(row=place)
        self._empty.display = not rows
        self._list.set_class(not rows, "no-rows")
        if not rows:
            nothing = "Nothing matches. Escape clears the filter." if library.rows else NO_NETWORKS
            self._empty.update(plain(nothing if library.is_loaded else "Loading…"))
        notes = [f"by {self._order}"] * (self._order != "name") + [f"{len(library.marked)} marked"] * bool(
            library.marked
        )
        if library.rows and not any(row.network for row in library.rows.values()):
            notes.append("press i to import your own")
        if self.border_title != (title := " · ".join([self.TITLE, *notes])):
            self.border_title = title

    def start_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "clear_filter" or self._filter.display

    def action_clear_filter(self) -> None:
        self._filter.value, self._filter.display = "", False
        self.take_focus()

    def action_sort(self) -> None:
        orders = list(_ORDERS)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self.show()

    def action_mark(self) -> None:
        if self.library.selected:
            self.library.marked ^= {self.library.selected}
            self.library.changed(Change.SELECTION)

    def on_resize(self) -> None:
        self.show()

    def on_input_changed(self) -> None:
        self.show()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._filter.display = bool(event.value)
        self.take_focus()

    def on_data_table_header_selected(self, event: DataTable.HeaderSelected) -> None:
        if event.column_key.value in _ORDERS:
            self._order = str(event.column_key.value)
            self.show()

    def on_data_table_row_highlighted(self) -> None:
        # The event may be stale after a rebuild; the cursor is not.
        if self._names:
            self.library.select(self._names[self._list.cursor_row])

    def _status(self, row: Row) -> str:
        if row.problem:
            return "cancelled" if row.problem == CANCELLED else "failed"
        return "" if row.analysis or not row.job else row.job.describe()

    def _cells(self, row: Row) -> list[Text]:
        marked, width = row.name in self.library.marked, self._widths[0]
        name = one_line("● " * marked + row.name, width, "bold" if marked else "" if row.network else "dim")
        curve = row.analysis and row.analysis.fit.curves.get(self.library.settings.estimator)
        spark = (
            Text(sparkline(curve.h[0], self._widths[3]), self.look.colour(0)) if curve else one_line(self._status(row))
        )
        return [name, one_line(row.domain), Text(short_count(row.edges), justify="right"), spark]
