"""The main screen: where its panes sit, and what its keys do."""

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.screen import Screen
from textual.widgets import Footer

from pinf_tui.core.settings import MEASURES, Settings
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.result import RoleScore
from pinf_tui.curves.stored import scan_roles
from pinf_tui.lifetime.words import ANSWERS_HELP
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui.commands import described_keys
from pinf_tui.ui.dialogs import exporting, importing
from pinf_tui.ui.dialogs.dialog import HelpDialog, JobsDialog, TextDialog
from pinf_tui.ui.dialogs.editing import Editing
from pinf_tui.ui.dialogs.frontend import Frontend, StatusLine
from pinf_tui.ui.dialogs.settings import SettingsDialog
from pinf_tui.ui.look import Look, plain, text_table
from pinf_tui.ui.page.page import NetworkPage
from pinf_tui.ui.panes.answers import FULL_HEIGHT, LOW_HEIGHT, AnswerStrip
from pinf_tui.ui.panes.curve import CurvePane
from pinf_tui.ui.panes.networks import NetworksPane
from pinf_tui.ui.panes.pane import Pane
from pinf_tui.ui.panes.similarity import SimilarityPane
from pinf_tui.ui.panes.uniqueness import UniquenessPane
from pinf_tui.ui.rows import Change, Row, RowState
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.fields import TabBar
from pinf_tui.ui.worker import Call

MAIN_KEYS: list[BindingType] = [
    Binding("i", "import", "import", tooltip="Import files, a folder or an archive"),
    Binding("e", "export", "export", tooltip="Export results or a report to a file"),
    Binding("g,b", "page('Groups')", "groups", tooltip="Compare cohorts or groups, and add attributes"),
    Binding("f", "page('Forecast')", "forecast", tooltip="Forecast who gains next"),
    Binding("s", "settings", "settings", tooltip="Change the settings of the analysis"),
    Binding("a", "atlas", "atlas", tooltip="Show or hide the atlas of real networks"),
    Binding("question_mark", "help", "help", tooltip="Explain what is on screen"),
    Binding("q", "app.quit", "quit", tooltip="Quit"),
    Binding("z", "zoom", "zoom", tooltip="Zoom this pane in or out"),
    Binding("j", "jobs", "jobs", tooltip="Show the jobs"),
    Binding("J", "cancel_all", "cancel all", tooltip="Cancel all jobs"),
    Binding("U", "undo", "undo", tooltip="Undo the last removal"),
    Binding("escape", "cancel", "Cancel the running job", show=False),
    Binding("enter", "page", "Open this network's page", show=False),
    Binding("p", "page('Domain')", "Predict the domain, from the nearest known networks", show=False),
    Binding("w", "page('Participants')", "Rank the participants", show=False),
    Binding("v", "next_view", "Draw the lifetime or the curve H", show=False),
    Binding("R", "report", "Write a report as one web page", show=False),
    Binding("k", "roles", "Scan the number of roles", show=False),
    Binding("slash", "filter", "Filter the networks", show=False),
    Binding("n", "unmark", "Clear the marks", show=False),
    Binding("r", "rename", "Rename this network", show=False),
    Binding("l", "label", "Label with a domain and family", show=False),
    Binding("d,delete", "remove", "Remove this network, or the marked ones", show=False),
    Binding("m", "measure", "Next measure of distance", show=False),
    Binding("x", "toggle_x", "Ages on a log or linear scale", show=False),
    Binding("y", "toggle_y", "Values on a log or linear scale", show=False),
    Binding("c", "copy", "Copy this pane's table", show=False),
    Binding("u", "retry", "Analyse this network, or try again what was cancelled", show=False),
    Binding("A", "analyse_all", "Analyse all networks with these settings", show=False),
    Binding("t", "app.toggle_dark", "Light or dark theme", show=False),
    Binding("colon", "app.command_palette", "Search the commands", show=False),
    Binding("tab", "next_pane(1)", "Next pane (or 1 to 4)", show=False),
    Binding("shift+tab", "next_pane(-1)", show=False),
    *(Binding(str(number), f"pane({number})", show=False) for number in (1, 2, 3, 4)),
]


_ROOM_FOR_FOUR = (110, 30)
_SHORTEST_LIST = 6
# The most of the screen's height that the list takes, above tabs and above the matrix.
_LIST_SHARE_TABBED, _LIST_SHARE_OF_FOUR = 0.3, 0.42


class PaneLayout(Container):
    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__()
        self.networks, self.curve = NetworksPane(shown), CurvePane(shown)
        self._similarity, self._uniqueness = SimilarityPane(shown), UniquenessPane(shown)
        self.panes: list[Pane] = [self.networks, self.curve, self._similarity, self._uniqueness]
        # It sits above this widget, but its height is decided here.
        self.answers = AnswerStrip(shown)
        self.active: Pane = self.networks
        self.is_zoomed = False
        self._tab: Pane = self.curve
        self._tabs = TabBar({pane.NUMBER: pane.NAME for pane in self.panes[1:]}, "screen.pane")
        self._left = Vertical(self.networks, self._tabs, self._similarity, id="left")
        self._right = Vertical(self.curve, self._uniqueness, id="right")

    def compose(self) -> ComposeResult:
        # Before the panes are mounted, so that they are styled and laid out only once.
        self.arrange_panes()
        yield from (self._left, self._right)

    def on_resize(self) -> None:
        self.arrange_panes()

    def activate(self, pane: Pane) -> None:
        self.active = pane
        self.arrange_panes()

    def arrange_panes(self) -> None:
        width, height = self.app.size
        is_small = width < _ROOM_FOR_FOUR[0] or height < _ROOM_FOR_FOUR[1]
        if self.active is not self.networks:
            self._tab = self.active
        visible = self.panes
        if self.is_zoomed:
            visible = [self.active]
        elif is_small:
            visible = [self.networks, self._tab]
        self.answers.styles.height = LOW_HEIGHT if height < _ROOM_FOR_FOUR[1] else FULL_HEIGHT
        self.answers.display = not (self.is_zoomed and isinstance(self.active, SimilarityPane))
        self.set_class(visible is self.panes, "four")
        for pane in self.panes:
            pane.display = pane in visible
        self._tabs.display = is_small and not self.is_zoomed
        self._tabs.point_at(self._tab.NUMBER)
        self._left.display = any(pane in visible for pane in (self.networks, self._similarity))
        self._right.display = any(pane in visible for pane in (self.curve, self._uniqueness))
        most = int(height * (_LIST_SHARE_TABBED if is_small else _LIST_SHARE_OF_FOUR))
        list_height = max(min(self.networks.wanted_height, most), _SHORTEST_LIST)
        self.networks.styles.height = "1fr" if self.is_zoomed else list_height
        self._left.styles.height = list_height + 1 if self._tabs.display and self._right.display else "1fr"


_ROLES_SCANNED = 5


def _scan_roles(frontend: Frontend, name: str) -> None:
    def done(scores: list[RoleScore]) -> None:
        frontend.present(
            TextDialog(
                f"Roles of {name}",
                text_table(curve_words.role_scan(scores)),
                plain(f"{curve_words.ROLES_HELP} Set it with s."),
            )
        )

    call = Call(scan_roles, name, frontend.shown.settings, _ROLES_SCANNED)
    frontend.queue(f"Scanning roles of {name}", call, done)


class MainScreen(Screen[None]):
    AUTO_FOCUS = "DataTable"
    BINDINGS = MAIN_KEYS

    def __init__(self, frontend: Frontend, banner: str) -> None:
        super().__init__()
        self.frontend, self.shown = frontend, frontend.shown
        self.editing, self.imports = Editing(frontend), importing.Imports(frontend)
        self.panes = PaneLayout(self.shown)
        self._status = StatusLine(self.shown, banner)
        self._look = Look()
        self._footer_state: object = None

    def compose(self) -> ComposeResult:
        yield from (self.panes.answers, self.panes, self._status, self.frontend.messages)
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
        if (
            state := [self.check_action(each, ()) for each in ("export", "page", "cancel_all", "undo")]
        ) != self._footer_state:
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
                return bool(shown.networks)
            case "copy":
                return bool(shown.chosen)
            case "page":
                return bool(shown.rows)
            case "roles" | "rename":
                return bool(shown.current and shown.current.network)
            case "label":
                return bool(self._own_chosen())
            case "remove":
                return bool(self._own_chosen() or (shown.current and shown.current.parked))
            case "unmark":
                return bool(shown.marked)
            case "undo":
                return self.editing.removals.can_undo
            case "analyse_all":
                return any(row.state is not RowState.READY for row in shown.networks)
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
        topics.insert(1, ("Answers", ANSWERS_HELP))
        self.app.push_screen(HelpDialog(topics, [(key, text) for key, text, _ in described_keys(self)]))

    def action_settings(self) -> None:
        def apply(settings: Settings | None) -> None:
            if settings:
                self.shown.next_settings = settings
                self.frontend.reload()

        self.app.push_screen(
            SettingsDialog(self.shown.settings, next((row.name for row in self.shown.chosen), None)), apply
        )

    def action_import(self) -> None:
        self.imports.ask_what()

    def action_export(self) -> None:
        suggesting = self.panes.curve if self.panes.active is self.panes.networks else self.panes.active
        exporting.ask_what(self.frontend, suggesting.table())

    def action_report(self) -> None:
        exporting.ask_what(self.frontend, ReportRequest(tuple(row.name for row in self.shown.chosen)))

    def action_copy(self) -> None:
        exporting.copy(self.frontend, self.panes.active.table())

    def action_page(self, section: str = "Answers") -> None:
        if (row := self.shown.current) and row.parked:
            self.imports.attend_to(row)
        elif row:
            self.app.push_screen(NetworkPage(self.frontend, self._look, row, section))

    def action_roles(self) -> None:
        _scan_roles(self.frontend, self.shown.selected or "")

    def action_rename(self) -> None:
        self.editing.rename(self.shown.selected or "")

    def action_label(self) -> None:
        self.editing.label([row.network for row in self._own_chosen() if row.network])

    def action_remove(self) -> None:
        if (row := self.shown.current) and row.parked:
            self.imports.attend_to(row)
        else:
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
        self.shown.analyse(self.shown.networks)

    def _own_chosen(self) -> list[Row]:
        return [row for row in self.shown.chosen if row.network]
