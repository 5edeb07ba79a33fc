"""What the sections of a network's page share."""

import asyncio
from typing import Any, TypeVar

from textual.containers import Vertical
from textual.widgets import Static

from pinf_tui.core.errors import PinfError
from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.progress import ProgressClock
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui.flows.frontend import Frontend
from pinf_tui.ui.look import Look, plain
from pinf_tui.ui.rows import Row
from pinf_tui.ui.worker import Call, Progress, Skipped

_TYPING_PAUSE = 0.1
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
        self.note.update(plain(text, style))

    async def ask(self, call: Call[_Result], note: Static | None = None) -> _Result | None:
        """None on failure, which the note then explains."""
        clock, note = ProgressClock(), note or self.note

        def listen(message: Progress | Skipped) -> None:
            if isinstance(message, Progress):
                clock.update(message.stage, message.fraction)
                note.update(plain(f"Computing: {clock.describe()}", "dim"))

        try:
            return await self.shown.dialog_process.run(call, listen)
        except PinfError as error:
            note.update(plain(str(error), "bold"))
            return None

    async def ask_while_typing(self, call: Call[_Result], note: Static | None = None) -> _Result | None:
        """For a call that the next key may supersede. It then runs on, as cancelling would cost a new process."""
        await asyncio.sleep(_TYPING_PAUSE)
        task = asyncio.create_task(self.ask(call, note))
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return await asyncio.shield(task)
