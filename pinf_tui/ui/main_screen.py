"""The main screen: where the panes sit, and the keys that work in all of them."""

from dataclasses import replace

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.screen import Screen
from textual.widgets import Footer, Static

from pinf_tui.model.settings import MEASURES, Settings
from pinf_tui.ui.commands import described_keys
from pinf_tui.ui.dialogs.dialog import TextDialog
from pinf_tui.ui.dialogs.exporting import ExportDialog
from pinf_tui.ui.dialogs.jobs import JobsDialog
from pinf_tui.ui.dialogs.participants import ParticipantsDialog
from pinf_tui.ui.dialogs.settings import SettingsDialog
from pinf_tui.ui.library import Change, Library, Row
from pinf_tui.ui.look import Look, one_line, plain, text_table
from pinf_tui.ui.panes.curve import CurvePane
from pinf_tui.ui.panes.networks import NetworksPane
from pinf_tui.ui.panes.pane import Pane
from pinf_tui.ui.panes.similarity import SimilarityPane
from pinf_tui.ui.panes.uniqueness import UniquenessPane
from pinf_tui.ui.tasks import Tasks

_ROOM_FOR_FOUR = (110, 30)
_BAR_WIDTH = 12


class _Tab(Static):
    def __init__(self, pane: Pane, number: int) -> None:
        super().__init__(pane.TITLE)
        self.pane, self._number = pane, number

    async def on_click(self) -> None:
        await self.run_action(f"screen.pane({self._number})")


class MainScreen(Screen[None]):
    AUTO_FOCUS = "DataTable"
    _KEYS = [
        Binding("i", "import", "import", tooltip="Import a file, folder or archive"),
        Binding("e", "export", "export", tooltip="Export results to a file"),
        Binding("s", "settings", "settings", tooltip="Change the settings of the analysis"),
        Binding("p", "predict", "predict", tooltip="Predict this network's domain"),
        Binding("a", "atlas", "atlas", tooltip="Show or hide the atlas"),
        Binding("z", "zoom", "zoom", tooltip="Zoom this pane in or out"),
        Binding("question_mark", "help", "help", tooltip="Explain this pane"),
        Binding("q", "app.quit", "quit", tooltip="Quit"),
        Binding("escape", "cancel", "Cancel the running job", show=False),
        Binding("slash", "filter", "Filter the networks", show=False),
        Binding("r", "rename", "Rename this network", show=False),
        Binding("l", "label", "Label with a domain and family", show=False),
        Binding("d,delete", "remove", "Remove this network, or the marked ones", show=False),
        Binding("w", "participants", "Rank the participants by W", show=False),
        Binding("k", "roles", "Scan the number of roles", show=False),
        Binding("m", "measure", "Next measure of distance", show=False),
        Binding("x", "scale('log_x')", "Ages on a log or linear scale", show=False),
        Binding("y", "scale('log_y')", "H on a log or linear scale", show=False),
        Binding("c", "copy", "Copy this pane's table", show=False),
        Binding("j", "jobs", "Show the jobs", show=False),
        Binding("u", "retry", "Try again what failed or was cancelled", show=False),
        Binding("t", "app.toggle_dark", "Light or dark theme", show=False),
        Binding("g", "app.toggle_ascii", "Plain ASCII glyphs on or off", show=False),
        Binding("colon", "app.command_palette", "Search the commands", show=False),
        Binding("tab", "next_pane(1)", "Next pane (or 1 to 4)", show=False),
        Binding("shift+tab", "next_pane(-1)", show=False),
        *(Binding(str(number + 1), f"pane({number})", show=False) for number in range(4)),
    ]
    # Keys that arrive in one burst, as on a slow link, must each act before the next is handed to a pane.
    BINDINGS = [replace(each, priority=each.key != "escape") for each in _KEYS]

    def __init__(self, library: Library, tasks: Tasks, banner: str) -> None:
        super().__init__()
        self.library, self.tasks, self._banner = library, tasks, banner
        self.networks, self.curve = NetworksPane(library), CurvePane(library)
        self.panes: list[Pane] = [self.networks, self.curve, SimilarityPane(library), UniquenessPane(library)]
        self.active: Pane = self.networks
        self._tab: Pane = self.curve
        self._tabs = Horizontal(*(_Tab(pane, number) for number, pane in enumerate(self.panes) if number), id="tabs")
        self._status = Static(id="status")
        self._zoomed = False
        self._applicable: object = None

    def compose(self) -> ComposeResult:
        yield Container(self.networks, self._tabs, *self.panes[1:], id="panes")
        yield self._status
        yield Footer(compact=True, show_command_palette=False)

    def show(self, change: Change, look: Look) -> None:
        for pane in self.panes:
            if change & pane.SHOWS:
                pane.look = look
                pane.show()
        self._status.update(self._status_line(), layout=False)
        if (applicable := (bool(self.library.current), bool(self._own_chosen()))) != self._applicable:
            self._applicable = applicable
            self.refresh_bindings()

    def on_resize(self) -> None:
        self._arrange()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget.has_focus:
            self.active = next((pane for pane in self.panes if pane in event.widget.ancestors_with_self), self.active)
            self._arrange()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        current = self.library.current
        applies = {
            "cancel": self.library.jobs.running,
            "export": current,
            "predict": current,
            "copy": current,
            "participants": current and current.network,
            "roles": current and current.network,
            "rename": current and current.network,
            "label": self._own_chosen(),
            "remove": self._own_chosen(),
        }
        return bool(applies.get(action, True))

    def action_pane(self, number: int) -> None:
        self.active = self.panes[number]
        self._arrange()
        self.active.take_focus()

    def action_next_pane(self, step: int) -> None:
        self.action_pane((self.panes.index(self.active) + step) % len(self.panes))

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._arrange()

    def action_filter(self) -> None:
        self.active = self.networks
        self._arrange()
        self.networks.start_filter()

    def action_scale(self, axis: str) -> None:
        setattr(self.curve.plot, axis, not getattr(self.curve.plot, axis))
        self.curve.plot.refresh()

    def action_measure(self) -> None:
        self.library.measure = MEASURES[(MEASURES.index(self.library.measure) + 1) % len(MEASURES)]
        self.library.refresh_comparison()

    def action_atlas(self) -> None:
        if not self.library.settings.fits_as_default():
            self.tasks.tell("The atlas needs the default settings. Press s to change them back.")
        else:
            self.library.shows_atlas = not self.library.shows_atlas
            self.tasks.reload()

    def action_help(self) -> None:
        keys = [["key", ""], *([key, text] for key, text, _ in described_keys(self))]
        self.app.push_screen(TextDialog(self.active.TITLE[2:], plain(self.active.HELP), text_table(keys, right_from=2)))

    def action_settings(self) -> None:
        def apply(settings: Settings | None) -> None:
            if settings:
                self.library.settings = settings
                self.tasks.reload()

        self.app.push_screen(SettingsDialog(self.library.settings, self.library.selected), apply)

    def action_import(self) -> None:
        self.tasks.ask_what_to_import()

    def action_export(self) -> None:
        suggesting = self.curve if self.active is self.networks else self.active
        self.app.push_screen(ExportDialog(self.library, suggesting.table()), self.tasks.export)

    def action_copy(self) -> None:
        self.tasks.copy(self.active.table())

    def action_predict(self) -> None:
        self.tasks.predict(self.library.selected or "")

    def action_roles(self) -> None:
        self.tasks.scan_roles(self.library.selected or "")

    def action_participants(self) -> None:
        self.app.push_screen(ParticipantsDialog(self.library, self.curve.look, self.library.selected or ""))

    def action_rename(self) -> None:
        if self.library.current:
            self.tasks.rename(self.library.current)

    def action_label(self) -> None:
        self.tasks.label(self._own_chosen())

    def action_remove(self) -> None:
        self.tasks.remove(self._own_chosen())

    def action_jobs(self) -> None:
        self.app.push_screen(JobsDialog(self.library.jobs))

    def action_cancel(self) -> None:
        if job := self.library.jobs.running:
            self.library.jobs.cancel(job)

    def action_retry(self) -> None:
        self.library.retry()

    def _own_chosen(self) -> list[Row]:
        return [row for row in self.library.chosen if row.network]

    def _arrange(self) -> None:
        tabbed = self.size.width < _ROOM_FOR_FOUR[0] or self.size.height < _ROOM_FOR_FOUR[1]
        self._tab = self._tab if self.active is self.networks else self.active
        visible = [self.active] if self._zoomed else [self.networks, self._tab] if tabbed else self.panes
        self.set_class(tabbed and not self._zoomed, "tabbed")
        self.set_class(not tabbed and not self._zoomed, "four")
        for pane in self.panes:
            pane.display = pane in visible
        for tab in self._tabs.query(_Tab):
            tab.set_class(tab.pane is self._tab, "current")

    def _status_line(self) -> Text:
        jobs, library = self.library.jobs, self.library
        if job := jobs.running:
            filled = round((job.clock.fraction or 0) * _BAR_WIDTH)
            bar = Text.assemble(("█" * filled, "bold"), ("·" * (_BAR_WIDTH - filled), "dim"))
            queued = f"  +{len(jobs.waiting)} queued" * bool(jobs.waiting)
            rest = f" {job.describe()}{queued}  esc cancels"
            title = one_line(job.title, max(self.size.width - len(rest) - 2, 12))
            has_room = title.cell_len + len(rest) + _BAR_WIDTH + 3 <= self.size.width
            return Text.assemble(title, *((" ", bar) if has_room else ()), rest, no_wrap=True)
        notes = [self._banner, *library.warnings, library.settings.options()]
        if library.shows_atlas and not library.settings.fits_as_default():
            notes.append("(the atlas needs the default settings)")
        elif library.current and not library.current.network:
            notes.append("This is a real network from the built-in atlas, for comparison.")
        return one_line("  ".join(filter(None, notes)), style="dim")
