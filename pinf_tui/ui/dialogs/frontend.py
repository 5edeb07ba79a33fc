"""How any part of the app tells the user something, opens a dialog or queues a job."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from rich.text import Text
from textual.app import App
from textual.timer import Timer
from textual.widgets import Input, Static

from pinf_tui.core.errors import PinfError
from pinf_tui.ui.dialogs.dialog import Dialog, TextDialog
from pinf_tui.ui.input_order import BEFORE_NEXT_KEY
from pinf_tui.ui.jobs import Job
from pinf_tui.ui.look import explained, one_line
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.worker import Call

_BAR_WIDTH = 12
_SHORTEST_TITLE = 12
_SECONDS_FOR_A_MESSAGE = 8


class MessageLine(Static):
    """It lies over the screen's lowest border, so that no pane moves when it comes or goes."""

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._timer: Timer | None = None

    def tell(self, message: str, *, warning: bool = False) -> None:
        self.update(explained(message))
        self.set_class(warning, "warning")
        self.display = True
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_SECONDS_FOR_A_MESSAGE, self.hide)

    def hide(self) -> None:
        self.display = False


class StatusLine(Static):
    def __init__(self, shown: ShownNetworks, banner: str) -> None:
        super().__init__()
        self._shown, self._banner = shown, banner

    def show(self) -> None:
        self.update(self._running_job() or self._notes(), layout=False)

    def _running_job(self) -> Text | None:
        jobs, width = self._shown.jobs, self.screen.size.width - 2
        if (job := jobs.running) is None:
            return None
        queued = f"  +{len(jobs.waiting)} queued" if jobs.waiting else ""
        rest = f" {job.describe()}{queued}  esc cancels"
        line = one_line(job.title, max(width - len(rest), _SHORTEST_TITLE))
        if line.cell_len + len(rest) + _BAR_WIDTH < width:
            filled = round((job.clock.fraction or 0) * _BAR_WIDTH)
            line.append(" " + "█" * filled, "bold").append("·" * (_BAR_WIDTH - filled), "dim")
        return line.append(rest)

    def _notes(self) -> Text:
        shown = self._shown
        settings = shown.settings.options().replace(" --", ", ").removeprefix("--")
        notes = [self._banner, *shown.warnings, settings and f"Settings: {settings}"]
        if shown.shows_atlas and not shown.settings.fits_as_default():
            notes.append("(the atlas needs the default settings)")
        elif shown.current and shown.current.analysis and shown.current.analysis.in_atlas:
            notes.append("This is a real network from the built-in atlas, for comparison.")
        return one_line("  ".join(filter(None, notes)), style="dim")


_SECONDS_BETWEEN_TRIES = 0.2
_Result = TypeVar("_Result")


class Frontend:
    def __init__(self, app: App[None], shown: ShownNetworks) -> None:
        self.app, self.shown = app, shown
        self.messages = MessageLine()
        # Keys and clicks so far. While it stays the same, the user is still waiting for what they last asked for.
        self.key_count = 0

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
        """A job's outcome waits for an open dialog or a field, whose keys it would otherwise take."""
        is_in_dialog = len(self.app.screen_stack) > 1 and not self.app.screen.has_class("page")
        if is_in_dialog or isinstance(self.app.focused, Input):
            self.app.set_timer(_SECONDS_BETWEEN_TRIES, partial(self.present, dialog, answered))
        else:
            self.app.push_screen(dialog, answered)

    def show_error(self, error: PinfError) -> None:
        self.present(TextDialog(error.title, explained(error)))

    def queue(
        self,
        title: str,
        call: Call[_Result],
        done: Callable[[_Result], object],
        failed: Callable[[PinfError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
    ) -> Job[_Result]:
        cancelled = cancelled or partial(self.tell, f"Cancelled: {title}")
        return self.shown.jobs.add(Job(title, call, done, failed or self.show_error, cancelled))
