"""What the sections of a network's page share."""

import asyncio
from typing import Any, Generic, TypeVar

from rich.text import Text
from textual import on, work
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import DataTable, Input, Static

from pinf_tui.core.errors import PinfError
from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.session import ProgressClock
from pinf_tui.core.wording import TextRows
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui.dialogs.frontend import Frontend
from pinf_tui.ui.look import Look, explained, one_line, plain
from pinf_tui.ui.rows import Row
from pinf_tui.ui.widgets.fields import Field, show_problem, typing_pause
from pinf_tui.ui.worker import Call, Progress, Skipped

_Result = TypeVar("_Result")


class Section(Vertical):
    NAME = ""
    # What `?` says about the section, in plain words.
    HELP = ""
    KEYS = ""
    # The kind that `e` offers.
    EXPORT = ""
    NEEDS_EDGES = False

    def __init__(self, frontend: Frontend, look: Look, row: Row) -> None:
        super().__init__()
        self.frontend, self.shown, self.look, self.row = frontend, frontend.shown, look, row
        self.settings = self.shown.settings
        # For progress and problems.
        self.note = Static(classes="note")
        self._calls: set[asyncio.Task[Any]] = set()

    @property
    def horizon_hint(self) -> str:
        is_plain = self.row.network and self.row.network.report.time_unit is None
        return "a number" if is_plain else "such as 90d or 1y"

    def show(self) -> None:
        """Draw, or start computing. Called whenever the section is opened, or the network's analysis arrives."""
        raise NotImplementedError

    def stop(self) -> None:
        self.workers.cancel_node(self)
        for task in self._calls:
            task.cancel()

    def on_unmount(self) -> None:
        self.stop()

    def take_focus(self) -> None:
        self.screen.set_focus(next((each for each in self.query("*") if each.has_class("first")), self))

    def export_request(self) -> ExportRequest | ReportRequest:
        return ExportRequest(self.EXPORT, (self.row.name,), self.settings)

    def say(self, text: str, style: str = "dim") -> None:
        self.note.update(explained(text, style))

    async def ask(self, call: Call[_Result], note: Static | None = None) -> _Result | None:
        """None on failure, which the note then explains."""
        clock, note = ProgressClock(), note or self.note

        def listen(message: Progress | Skipped) -> None:
            if isinstance(message, Progress):
                clock.update(message.stage, message.fraction)
                note.update(plain(f"Computing: {clock.describe()}", "dim"))

        self.query(".problem").remove()
        try:
            return await self.shown.dialog_process.run(call, listen)
        except PinfError as error:
            if fields := [field for field in self.query(Field) if field.id in error.options]:
                show_problem(fields[0], error)
            note.update(explained("" if fields else error, "bold"))
            return None

    async def ask_while_typing(self, call: Call[_Result], note: Static | None = None) -> _Result | None:
        """For a call that the next key may supersede. It then runs on, as cancelling would cost a new process."""
        await typing_pause()
        task = asyncio.create_task(self.ask(call, note))
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return await asyncio.shield(task)


_SHORTEST_NAME, _LONGEST_NAME = 12, 30
# The page's frame and the scrollbar.
_MARGIN = 5


def fill_table(table: DataTable[Text], rows: TextRows) -> None:
    """The first row is the header. The first column holds names, and the others numbers, which are never cut."""
    widths = [max(map(len, column)) for column in list(zip(*rows, strict=True))[1:]]
    room = table.app.size.width - _MARGIN - sum(widths) - 2 * table.cell_padding * len(rows[0])
    name_width = min(max(room, _SHORTEST_NAME), _LONGEST_NAME)

    def cells(row: list[str]) -> list[Text]:
        return [one_line(row[0], name_width), *(Text(cell, justify="right") for cell in row[1:])]

    table.clear(columns=True)
    table.add_columns(*cells(rows[0]))
    table.add_rows(map(cells, rows[1:]))


PAGE = 100
_Item = TypeVar("_Item")


class PagedList(Section, Generic[_Item]):
    NEEDS_EDGES = True
    BINDINGS = [
        Binding("slash", "search", "Search by name", show=False),
        Binding("n", "page(1)", "Next page", show=False),
        Binding("b", "page(-1)", "Back a page", show=False),
    ]

    def __init__(self, frontend: Frontend, look: Look, row: Row) -> None:
        super().__init__(frontend, look, row)
        self.search = Field(placeholder="part of a name", id="search")
        self.table: DataTable[Text] = DataTable(cursor_type="row", classes="first")
        self.items: list[_Item] = []
        self._start = self._found = 0

    def page_call(self, search: str, start: int, count: int) -> Call[tuple[list[_Item], int]]:
        raise NotImplementedError

    def as_text(self, items: list[_Item]) -> TextRows:
        raise NotImplementedError

    def caption(self) -> str:
        return ""

    def load_first_page(self) -> None:
        self._start = 0
        self._load_page()

    def action_search(self) -> None:
        self.search.focus()

    def action_page(self, step: int) -> None:
        if 0 <= self._start + step * PAGE < self._found:
            self._start += step * PAGE
            self._load_page()

    @on(Input.Changed, "#search")
    def _search_changed(self) -> None:
        self.load_first_page()

    @on(Input.Submitted)
    def _back_to_table(self) -> None:
        self.table.focus()

    @work(group="page", exclusive=True)
    async def _load_page(self) -> None:
        if answer := await self.ask_while_typing(self.page_call(self.search.value, self._start, PAGE)):
            self.items, self._found = answer
            fill_table(self.table, self.as_text(self.items))
            shown = f"{self._start + 1:,} to {self._start + len(self.items):,} of {self._found:,}."
            self.say(f"{shown} {self.caption()}" if self.items else "Nobody matches.")
