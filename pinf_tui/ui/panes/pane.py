"""What the four panes share."""

from rich.text import Text
from textual.containers import Vertical

from pinf_tui.core.errors import Question
from pinf_tui.core.exports import ExportRequest
from pinf_tui.ui.look import Look, one_line
from pinf_tui.ui.rows import Change, Row, RowState
from pinf_tui.ui.shown_networks import ShownNetworks

NO_NETWORKS = "Press i to import an edge list, or a to show the atlas of real networks."


class Pane(Vertical):
    NUMBER, NAME = 0, ""
    # What `?` says about the pane, in plain words.
    HELP = ""
    KEYS = ""
    SHOWS = Change.SELECTION

    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__()
        self.shown, self.look = shown, Look()
        self._title = Text()
        self.border_subtitle = self.KEYS
        self.set_title()

    def show(self) -> None:
        """Redraw from `shown`."""
        raise NotImplementedError

    def table(self) -> ExportRequest:
        """What `c` copies, and what `e` offers first."""
        raise NotImplementedError

    def take_focus(self) -> None:
        self.screen.set_focus(self)

    def set_title(self, *details: str) -> None:
        title = one_line(" · ".join(filter(None, [f"{self.NUMBER} {self.NAME}", *details])))
        if title != self._title:
            self.border_title = self._title = title

    def request(self, kind: str, rows: list[Row]) -> ExportRequest:
        return ExportRequest(kind, tuple(row.name for row in rows), self.shown.settings)


def why_empty(shown: ShownNetworks) -> str:
    """Why the selected network has nothing to show, and the key that helps."""
    if not shown.is_loaded:
        return "Loading…"
    if (row := shown.current) is None:
        return "No network is selected." if shown.rows else NO_NETWORKS
    hint = " Escape cancels." if row.state is RowState.WORKING else ""
    return why_not_analysed(row) + hint


def why_not_analysed(row: Row) -> str:
    if row.parked:
        error = row.parked.error
        return f"Press enter for the choices. {error.question if isinstance(error, Question) else error}"
    match row.state:
        case RowState.FAILED:
            return f"{row.job and row.job.error} Press s for the settings, or u to try again."
        case RowState.CANCELLED:
            return "Cancelled. Press u to resume."
        case RowState.NOT_STARTED:
            return "These settings can be slow. Press u to analyse this network, or A to analyse all."
        case _:
            return f"Analysing {row.name}…"
