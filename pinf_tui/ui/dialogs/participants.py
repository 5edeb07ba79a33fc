"""Participants ranked by W, and the trajectory of the one under the cursor."""

import asyncio
from typing import Any

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable, Static

from pinf_tui.model.errors import PinfError
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.lane import Call
from pinf_tui.ui.library import Library
from pinf_tui.ui.look import Look, one_line, plain
from pinf_tui.ui.widgets.fields import Field, labelled
from pinf_tui.ui.widgets.plot import Plot, Series
from pinf_tui.workflows.store_types import Ranked

PAGE = 100
_TYPING_PAUSE = 0.1


class ParticipantsDialog(Dialog[None]):
    KEYS = "/ search  n b next and back a page  esc closes"
    AUTO_FOCUS = "DataTable"
    BINDINGS = [
        Binding("slash", "search", show=False),
        Binding("n", "page(1)", show=False),
        Binding("b", "page(-1)", show=False),
    ]

    def __init__(self, library: Library, look: Look, name: str) -> None:
        super().__init__(f"Participants of {name} by W ({library.settings.estimator})")
        self._lane, self._subject, self._look = library.quick_lane, (name, library.settings), look
        self._roles = library.settings.roles
        self._search = Field(placeholder="part of a name")
        self._table: DataTable[Text] = DataTable(cursor_type="row")
        self._plot = Plot("M*" if library.settings.estimator == "paper" else "gain")
        self._note = Static("Loading…", classes="note")
        self._page: list[Ranked] = []
        self._start = self._found = 0

    def body(self) -> ComposeResult:
        yield from (labelled("search", self._search), self._table, self._note, self._plot)

    def on_mount(self) -> None:
        memberships = ["role", "memberships"] * (self._roles > 1)
        self._table.add_columns("rank", "participant", "arrival", "W", *memberships)
        self._reload(0)

    def action_search(self) -> None:
        self._search.focus()

    def action_page(self, step: int) -> None:
        if 0 <= self._start + step * PAGE < self._found:
            self._reload(self._start + step * PAGE)

    def on_input_changed(self) -> None:
        self._reload(0)

    def on_input_submitted(self) -> None:
        self._table.focus()

    def on_data_table_row_highlighted(self) -> None:
        if self._page:
            self._load_trajectory(self._page[self._table.cursor_row])

    def _reload(self, start: int) -> None:
        self._start = start
        self._load_page()

    async def _ask(self, workflow: str, *arguments: object) -> Any:
        """None on failure. A superseded call runs on, since cancelling it would cost a new process."""

        async def call() -> Any:
            try:
                return await self._lane.run(Call(f"participants.{workflow}", (*self._subject, *arguments)))
            except PinfError as error:
                self._note.update(plain(str(error), "bold"))
                return None

        await asyncio.sleep(_TYPING_PAUSE)
        return await asyncio.shield(self.run_worker(call(), group="calls").wait())

    @work(group="page", exclusive=True)
    async def _load_page(self) -> None:
        if answer := await self._ask("ranking", self._search.value, self._start, PAGE):
            self._page, self._found = answer
            self._table.clear()
            self._table.add_rows(map(self._cells, self._page))
            shown = f"{self._start + 1:,} to {self._start + len(self._page):,} of {self._found:,}."
            self._note.update(plain(shown if self._page else "Nobody matches.", "dim"))
            if not self._page:
                self._plot.show([], self._look)

    @work(group="plot", exclusive=True)
    async def _load_trajectory(self, participant: Ranked) -> None:
        if found := await self._ask("trajectory", participant):
            self._plot.show(
                [Series("model, W × H", found.fitted), Series(f"actual, {participant.participant}", found.actual)],
                self._look,
            )

    def _cells(self, ranked: Ranked) -> list[Text]:
        total = sum(ranked.weights)
        cells = [f"{ranked.rank:,}", ranked.participant, str(ranked.arrival), f"{total:.4g}"]
        if self._roles > 1:
            role = str(ranked.weights.index(max(ranked.weights)) + 1)
            cells += [role, " ".join(f"{w / total:.0%}" for w in ranked.weights)] if total else ["-", "-"]
        return [one_line(cell, 40) for cell in cells]
