"""The app: starting up, passing the library's changes to the screen, and remembering preferences."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from textual.app import App, SystemCommand
from textual.filter import LineFilter
from textual.message import Message
from textual.screen import Screen

from pinf_tui.model.errors import PinfError
from pinf_tui.model.settings import Settings
from pinf_tui.ui.commands import KeyCommands
from pinf_tui.ui.dialogs.jobs import JobsDialog
from pinf_tui.ui.library import Change, Library
from pinf_tui.ui.look import AsciiOnly, Look
from pinf_tui.ui.main_screen import MainScreen
from pinf_tui.ui.tasks import Tasks
from pinf_tui.workflows.importing import ImportRequest
from pinf_tui.workflows.preferences import load_preferences, save_preferences
from pinf_tui.workflows.session import Session

_SECONDS_BETWEEN_LOOKS = 1
_ASCII_ONLY = AsciiOnly()


class LibraryChanged(Message):
    pass


class PinfApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "pinf-tui"
    COMMANDS = {KeyCommands, *App.COMMANDS}
    ALLOW_SELECT = False

    def __init__(
        self, session: Session, settings: Settings, imports: Sequence[ImportRequest] = (), *, is_demo: bool = False
    ) -> None:
        super().__init__()
        self.animation_level = "none"
        self.library = Library(session, settings, self._note_change)
        self.tasks = Tasks(self, self.library)
        self.main = MainScreen(self.library, self.tasks, "Demo: these networks are synthetic." * is_demo)
        self.crash: BaseException | None = None
        self._imports, self._is_demo = imports, is_demo
        self._pending = Change(0)
        self._few_colours = self.console.color_system in ("standard", "windows")
        self._saved = load_preferences(session)
        self._ascii = bool(self._saved.get("ascii", not sys.stdout.encoding.lower().startswith("utf")))
        self.library.shows_atlas = bool(self._saved.get("atlas", not is_demo))
        self.library.selected = str(self._saved.get("selected"))
        theme = str(self._saved.get("theme"))
        # A theme that was chosen in a richer terminal keeps only its darkness in one with 16 colours.
        saved = self.available_themes.get(theme, self.current_theme)
        is_plain = saved.name.startswith(("ansi-", "textual-")) or self._few_colours
        self.theme = self._plain_theme(dark=saved.dark) if is_plain else saved.name

    @property
    def look(self) -> Look:
        return Look(self.current_theme.dark, self._few_colours, self.no_color, self._ascii)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *[_ASCII_ONLY] * self._ascii]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield SystemCommand("Choose a theme", "", self.search_themes)

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._note_change(Change.ALL))
        self.set_class(self._few_colours or self.no_color, "few-colours")
        self._note_change(Change.ALL)
        self.call_after_refresh(self._start)

    async def on_unmount(self) -> None:
        self._remember()
        await self.library.lane.stop()
        await self.library.quick_lane.stop()

    def on_library_changed(self) -> None:
        change, self._pending = self._pending, Change(0)
        if not self.screen_stack:
            return
        self.main.show(change, self.look)
        if isinstance(self.screen, JobsDialog):
            self.screen.show()

    def action_toggle_dark(self) -> None:
        self.theme = self._plain_theme(dark=not self.current_theme.dark)

    def action_toggle_ascii(self) -> None:
        self._ascii = not self._ascii
        for widget in self.main.query("*"):
            widget.refresh()
        self._note_change(Change.ALL)

    def _start(self) -> None:
        self.run_worker(self.library.jobs.serve())
        if self._is_demo:
            self.tasks.generate_demo()
        for request in self._imports:
            self.tasks.import_network(request, announce=False)
        self.tasks.reload()
        self.set_interval(_SECONDS_BETWEEN_LOOKS, self._look_around)

    def _look_around(self) -> None:
        """One stat call finds what other processes have changed."""
        if self.library.is_stale():
            self.tasks.reload()
        # On a thread, because a sync can take long while an import keeps the disk busy.
        self.run_worker(self._remember, thread=True)

    def _note_change(self, change: Change) -> None:
        """Changes that come together are drawn once."""
        if not self._pending:
            self.post_message(LibraryChanged())
        self._pending |= change

    def _remember(self) -> None:
        library = self.library
        values = {"theme": self.theme, "ascii": self._ascii, "atlas": library.shows_atlas, "selected": library.selected}
        if library.is_loaded and values != self._saved:
            self._saved = values
            save_preferences(library.session, values)

    def _plain_theme(self, *, dark: bool) -> str:
        return ("ansi" if self._few_colours else "textual") + ("-dark" if dark else "-light")

    def _fatal_error(self) -> None:
        """Textual would print the traceback. `launch` logs it instead, once the terminal is restored."""
        error = getattr(self._exception, "error", self._exception)
        self.crash = error or PinfError("The app stopped.")
        self._close_messages_no_wait()
