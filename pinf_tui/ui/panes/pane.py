"""What the four panes share."""

from textual.containers import Vertical

from pinf_tui.model.exports import ExportRequest
from pinf_tui.ui.library import CANCELLED, Change, Library, Row
from pinf_tui.ui.look import Look, in_app_terms

NO_NETWORKS = "Press i to import an edge list, or a to show the atlas of real networks."


class Pane(Vertical):
    TITLE = ""
    # What `?` says about the pane, in plain words.
    HELP = ""
    KEYS = ""
    SHOWS = Change.SELECTION

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library, self.look = library, Look()
        self.border_title, self.border_subtitle = self.TITLE, self.KEYS

    def show(self) -> None:
        """Redraw from the library."""
        raise NotImplementedError

    def table(self) -> ExportRequest:
        """What `c` copies, and what `e` offers first."""
        raise NotImplementedError

    def take_focus(self) -> None:
        self.screen.set_focus(self)

    def request(self, kind: str, rows: list[Row]) -> ExportRequest:
        return ExportRequest(kind, tuple(row.name for row in rows), self.library.settings)

    def why_empty(self) -> str | None:
        """Why the selected network has nothing to show, and the key that helps."""
        row = self.library.current
        if row is None:
            return (
                "No network is selected."
                if self.library.rows
                else NO_NETWORKS
                if self.library.is_loaded
                else "Loading…"
            )
        if row.problem:
            return f"{in_app_terms(row.problem)} Press " + (
                "u to resume." if row.problem == CANCELLED else "s for the settings, or u to try again."
            )
        return None if row.analysis else f"Analysing {row.name}… Escape cancels."
