"""The queue of jobs, and those that have ended."""

from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList

from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.jobs import Job, JobQueue
from pinf_tui.ui.look import one_line, plain
from pinf_tui.ui.rows import Change


class JobsDialog(Dialog[None]):
    KEYS = "d cancels one  a cancels all  esc closes"
    BINDINGS = [Binding("d,delete", "cancel_one", show=False), Binding("a,J", "cancel_all", show=False)]

    def __init__(self, queue: JobQueue) -> None:
        super().__init__("Jobs")
        self._queue = queue
        self._list = OptionList(compact=True)
        self._listed: list[Job[Any]] = []

    def body(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        self.follow(Change.JOBS)

    def follow(self, change: Change) -> None:
        """The cursor stays on its job, wherever that moves, so that a key never cancels another."""
        chosen, self._listed = self._chosen(), [*self._queue.active, *self._queue.ended]
        lines = [Text.assemble(one_line(job.title), "  ", plain(job.describe(), "italic")) for job in self._listed]
        self._list.set_options(lines or [Text("No jobs yet.")])
        self._list.highlighted = self._listed.index(chosen) if chosen in self._listed else 0

    def action_cancel_one(self) -> None:
        if chosen := self._chosen():
            self._queue.cancel(chosen)

    def action_cancel_all(self) -> None:
        self._queue.cancel_all()

    def _chosen(self) -> Job[Any] | None:
        return self._listed[self._list.highlighted or 0] if self._listed else None
