"""The lines above the footer: the last message, and the running job or the settings in force."""

from rich.text import Text
from textual.timer import Timer
from textual.widgets import Static

from pinf_tui.ui.look import one_line, plain
from pinf_tui.ui.shown_networks import ShownNetworks

_BAR_WIDTH = 12
_SHORTEST_TITLE = 12
_SECONDS_FOR_A_MESSAGE = 10


class MessageLine(Static):
    """In place of toasts, which would cover a pane."""

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._timer: Timer | None = None

    def tell(self, message: str, *, warning: bool = False) -> None:
        self.update(plain(message))
        self.set_class(warning, "warning")
        self.display = True
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_SECONDS_FOR_A_MESSAGE, self._hide)

    def _hide(self) -> None:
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
        notes = [self._banner, *shown.warnings, shown.settings.options()]
        if shown.shows_atlas and not shown.settings.fits_as_default():
            notes.append("(the atlas needs the default settings)")
        elif shown.current and not shown.current.network:
            notes.append("This is a real network from the built-in atlas, for comparison.")
        return one_line("  ".join(filter(None, notes)), style="dim")
