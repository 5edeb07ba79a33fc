"""What every flow needs: a way to tell the user, to ask, and to queue a job."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from textual.app import App

from pinf_tui.core.errors import PinfError
from pinf_tui.ui.dialogs.dialog import Dialog, TextDialog
from pinf_tui.ui.input_order import BEFORE_NEXT_KEY
from pinf_tui.ui.jobs import Job
from pinf_tui.ui.look import plain
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.status import MessageLine
from pinf_tui.ui.worker import Call

_SECONDS_BETWEEN_TRIES = 0.2
_Result = TypeVar("_Result")


class Frontend:
    def __init__(self, app: App[None], shown: ShownNetworks) -> None:
        self.app, self.shown = app, shown
        self.messages = MessageLine()

    def tell(self, message: str, *, warning: bool = False) -> None:
        for line in self.app.screen.query(MessageLine) or [self.messages]:
            line.tell(message, warning=warning)

    def reload(self, select: str | None = None, *, holds_keys: bool = True) -> None:
        self.start(partial(self.shown.reload, select), holds_keys=holds_keys)

    def start(self, work: Callable[[], Awaitable[None]], *, holds_keys: bool = True) -> None:
        """Run quick work in this process. What a key began should end before the next key acts."""

        async def run() -> None:
            try:
                await work()
            except PinfError as error:
                self.show_error(error)

        self.app.run_worker(run, group=BEFORE_NEXT_KEY if holds_keys else "")  # type: ignore[arg-type]

    def present(self, dialog: Dialog[_Result], answered: Callable[[_Result | None], None] | None = None) -> None:
        """A job's outcome waits for the open dialog, whose keys it would otherwise take."""
        if len(self.app.screen_stack) > 1 and not self.app.screen.has_class("page"):
            self.app.set_timer(_SECONDS_BETWEEN_TRIES, partial(self.present, dialog, answered))
        else:
            self.app.push_screen(dialog, answered)

    def show_error(self, error: PinfError) -> None:
        self.present(TextDialog(error.title, plain(str(error))))

    def queue(
        self,
        title: str,
        call: Call[_Result],
        done: Callable[[_Result], object],
        failed: Callable[[PinfError], object] | None = None,
    ) -> Job[_Result]:
        cancelled = partial(self.tell, f"Cancelled: {title}")
        return self.shown.jobs.add(Job(title, call, done, failed or self.show_error, cancelled))
