"""A section that lists participants a page at a time, with a search."""

from typing import Generic, TypeVar

from rich.text import Text
from textual import on, work
from textual.binding import Binding
from textual.widgets import DataTable, Input

from pinf_tui.core.wording import TextRows
from pinf_tui.ui.flows.frontend import Frontend
from pinf_tui.ui.look import Look
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.rows import Row
from pinf_tui.ui.widgets.fields import Field
from pinf_tui.ui.widgets.tables import fill_table
from pinf_tui.ui.worker import Call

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
