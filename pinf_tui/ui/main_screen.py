"""The main screen, and what its keys do."""

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Footer

from pinf_tui.core.settings import MEASURES, Settings
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui import glossary
from pinf_tui.ui.commands import described_keys
from pinf_tui.ui.dialogs.dialog import HelpDialog
from pinf_tui.ui.dialogs.jobs import JobsDialog
from pinf_tui.ui.dialogs.settings import SettingsDialog
from pinf_tui.ui.flows import exporting, importing, roles
from pinf_tui.ui.flows.editing import Editing
from pinf_tui.ui.flows.frontend import Frontend
from pinf_tui.ui.layout import PaneLayout
from pinf_tui.ui.look import Look
from pinf_tui.ui.main_keys import MAIN_KEYS
from pinf_tui.ui.page.page import NetworkPage
from pinf_tui.ui.rows import Change, Row, RowState
from pinf_tui.ui.status import StatusLine


class MainScreen(Screen[None]):
    AUTO_FOCUS = "DataTable"
    BINDINGS = MAIN_KEYS

    def __init__(self, frontend: Frontend, banner: str) -> None:
        super().__init__()
        self.frontend, self.shown = frontend, frontend.shown
        self.editing = Editing(frontend)
        self.panes = PaneLayout(self.shown)
        self._status = StatusLine(self.shown, banner)
        self._look = Look()
        self._footer_state: object = None

    def compose(self) -> ComposeResult:
        yield from (self.panes.answers, self.panes, self.frontend.messages, self._status)
        yield Footer(compact=True, show_command_palette=False)

    def show(self, change: Change, look: Look) -> None:
        self._look = self.panes.answers.look = look
        for pane in self.panes.panes:
            if change & pane.SHOWS:
                pane.look = look
                pane.show()
        if change & Change.SELECTION:
            self.panes.answers.show()
        if change & Change.ROWS:
            self.panes.arrange_panes()
        self._status.show()
        if (state := [self.check_action(each, ()) for each in ("export", "cancel_all", "undo")]) != self._footer_state:
            self._footer_state = state
            self.refresh_bindings()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for pane in self.panes.panes:
            if event.widget.has_focus and pane in event.widget.ancestors_with_self:
                self.panes.activate(pane)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown = self.shown
        match action:
            case "cancel":
                return shown.jobs.running is not None
            case "cancel_all":
                return bool(shown.jobs.active)
            case "export" | "report":
                return bool(shown.rows)
            case "copy" | "page":
                return shown.current is not None
            case "roles" | "rename":
                return bool(shown.current and shown.current.network)
            case "label" | "remove":
                return bool(self._own_chosen())
            case "unmark":
                return bool(shown.marked)
            case "undo":
                return self.editing.can_undo
            case "analyse_all":
                return any(row.state is not RowState.READY for row in shown.rows.values())
        return True

    def action_pane(self, number: int) -> None:
        self.panes.activate(self.panes.panes[number - 1])
        self.panes.active.take_focus()

    def action_next_pane(self, step: int) -> None:
        self.action_pane((self.panes.active.NUMBER - 1 + step) % len(self.panes.panes) + 1)

    def action_zoom(self) -> None:
        self.panes.is_zoomed = not self.panes.is_zoomed
        self.panes.arrange_panes()

    def action_filter(self) -> None:
        self.panes.activate(self.panes.networks)
        self.panes.networks.start_filter()

    def action_unmark(self) -> None:
        self.shown.mark([])

    def action_toggle_x(self) -> None:
        for plot in self.panes.curve.plots:
            plot.toggle_x()

    def action_toggle_y(self) -> None:
        for plot in self.panes.curve.plots:
            plot.toggle_y()

    def action_next_view(self) -> None:
        self.panes.curve.next_view()

    def action_measure(self) -> None:
        matrix = self.shown.matrix
        matrix.measure = MEASURES[(MEASURES.index(matrix.measure) + 1) % len(MEASURES)]
        matrix.compute()

    def action_atlas(self) -> None:
        if self.shown.settings.fits_as_default():
            self.shown.shows_atlas = not self.shown.shows_atlas
            self.frontend.reload()
        else:
            self.frontend.tell("The atlas needs the default settings. Press s to reset them.")

    def action_help(self) -> None:
        """The focused pane comes first."""
        visible = [pane for pane in self.panes.panes if pane.display]
        visible.sort(key=lambda pane: pane is not self.panes.active)
        topics = [(pane.NAME, pane.HELP) for pane in visible]
        topics.insert(1, ("Answers", glossary.ANSWERS))
        self.app.push_screen(HelpDialog(topics, [(key, text) for key, text, _ in described_keys(self)]))

    def action_settings(self) -> None:
        def apply(settings: Settings | None) -> None:
            if settings:
                self.shown.next_settings = settings
                self.frontend.reload()

        self.app.push_screen(SettingsDialog(self.shown.settings, self.shown.selected), apply)

    def action_import(self) -> None:
        importing.ask_what(self.frontend)

    def action_export(self) -> None:
        suggesting = self.panes.curve if self.panes.active is self.panes.networks else self.panes.active
        exporting.ask_what(self.frontend, suggesting.table())

    def action_report(self) -> None:
        exporting.ask_what(self.frontend, ReportRequest(tuple(row.name for row in self.shown.chosen)))

    def action_copy(self) -> None:
        exporting.copy(self.frontend, self.panes.active.table())

    def action_page(self, section: str = "Answers") -> None:
        if self.shown.current:
            self.app.push_screen(NetworkPage(self.frontend, self._look, self.shown.current, section))

    def action_roles(self) -> None:
        roles.scan(self.frontend, self.shown.selected or "")

    def action_rename(self) -> None:
        self.editing.rename(self.shown.selected or "")

    def action_label(self) -> None:
        self.editing.label([row.network for row in self._own_chosen() if row.network])

    def action_remove(self) -> None:
        self.editing.remove([row.name for row in self._own_chosen()])

    def action_undo(self) -> None:
        self.editing.undo_removal()

    def action_jobs(self) -> None:
        self.app.push_screen(JobsDialog(self.shown.jobs))

    def action_cancel(self) -> None:
        if job := self.shown.jobs.running:
            self.shown.jobs.cancel(job)

    def action_cancel_all(self) -> None:
        self.shown.jobs.cancel_all()

    def action_retry(self) -> None:
        self.shown.retry()

    def action_analyse_all(self) -> None:
        self.shown.analyse(self.shown.rows.values())

    def _own_chosen(self) -> list[Row]:
        return [row for row in self.shown.chosen if row.network]
