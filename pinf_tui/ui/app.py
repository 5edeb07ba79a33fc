"""The app: starting up, passing changes to the screen, and remembering preferences."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from textual import events
from textual.app import App, SystemCommand
from textual.await_complete import AwaitComplete
from textual.filter import LineFilter
from textual.message import Message
from textual.screen import Screen

from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.core.wording import is_utf8_terminal
from pinf_tui.datasets import demo
from pinf_tui.datasets.importing import ImportRequest
from pinf_tui.datasets.managing import load_preferences, save_preferences
from pinf_tui.ui.commands import KeyCommands
from pinf_tui.ui.dialogs import importing
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.dialogs.frontend import Frontend
from pinf_tui.ui.input_order import InputQueue
from pinf_tui.ui.look import AsciiOnly, Look
from pinf_tui.ui.main_screen import MainScreen
from pinf_tui.ui.rows import Change
from pinf_tui.ui.shown_networks import ShownNetworks

_SECONDS_BETWEEN_LOOKS = 1
_ASCII_ONLY = AsciiOnly()


class ShownChanged(Message):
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
        self.shown = ShownNetworks(session, settings, self._note_change)
        self.frontend = Frontend(self, self.shown)
        self.main = MainScreen(self.frontend, demo.BANNER if is_demo else "")
        self.input_queue = InputQueue(self, super().on_event)
        self._imports, self._is_demo = imports, is_demo
        self._pending = Change(0)
        self._few_colours = self.console.color_system in ("standard", "windows")
        self._saved = load_preferences(session)
        # A sync can take long while an import keeps the disk busy. One thread keeps the saves in order.
        self._saver = ThreadPoolExecutor(1)
        self._prefers_ascii = bool(self._saved.get("ascii"))
        self._ascii = self._prefers_ascii or not is_utf8_terminal()
        self.shown.selected = str(self._saved.get("selected"))
        theme = str(self._saved.get("theme"))
        # A theme that was chosen in a richer terminal keeps only its darkness in one with 16 colours.
        saved = self.available_themes.get(theme, self.current_theme)
        is_plain = saved.name.startswith(("ansi-", "textual-")) or self._few_colours
        self.theme = self._plain_theme(dark=saved.dark) if is_plain else saved.name
        self.set_class(self.look.is_plain, "few-colours", update=False)

    @property
    def look(self) -> Look:
        return Look(self.current_theme.dark, self._few_colours, self.no_color, self._ascii)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, _ASCII_ONLY] if self._ascii else filters

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield SystemCommand("Choose a theme", "", self.search_themes)
        yield SystemCommand("Plain ASCII glyphs on or off", "For fonts without braille", self._toggle_ascii)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            self.frontend.key_count += isinstance(event, events.Key | events.MouseDown)
            self.input_queue.put(event)
        else:
            await super().on_event(event)

    def pop_screen(self) -> AwaitComplete:
        # Textual cancels a widget's workers only once its children are gone, and one that woke between would fail.
        for widget in self.screen.walk_children(with_self=True):
            self.workers.cancel_node(widget)
        return super().pop_screen()

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._note_change(Change.ALL))
        self._note_change(Change.ALL)
        self.call_after_refresh(self._start)

    async def on_unmount(self) -> None:
        self._remember()
        self._saver.shutdown()
        self.main.editing.removals.close()
        await self.shown.job_process.stop()
        await self.shown.dialog_process.stop()

    def on_shown_changed(self) -> None:
        change, self._pending = self._pending, Change(0)
        if not self.is_running:
            return
        self.main.show(change, self.look)
        for screen in self.screen_stack:
            if isinstance(screen, Dialog) and screen.is_mounted:
                screen.follow(change)

    def action_toggle_dark(self) -> None:
        self.theme = self._plain_theme(dark=not self.current_theme.dark)

    def _toggle_ascii(self) -> None:
        self._ascii = self._prefers_ascii = not self._ascii
        for widget in self.main.query("*"):
            widget.refresh()
        self._note_change(Change.ALL)

    def _start(self) -> None:
        self.run_worker(self.shown.jobs.serve())
        if self._is_demo:
            importing.generate_demo(self.frontend)
        self.main.imports.queue(*self._imports)
        self.frontend.reload()
        self.run_worker(self.input_queue.serve())
        self.set_interval(_SECONDS_BETWEEN_LOOKS, self._look_around)

    def _look_around(self) -> None:
        """One stat call finds what other processes have changed."""
        if not self.is_running:
            return
        if self.shown.is_stale():
            self.frontend.reload(holds_keys=False)
        self._remember()

    def _note_change(self, change: Change) -> None:
        """Changes that come together are drawn once."""
        if not self._pending:
            self.post_message(ShownChanged())
        self._pending |= change

    def _remember(self) -> None:
        shown = self.shown
        values = {"theme": self.theme, "ascii": self._prefers_ascii, "selected": shown.selected}
        if shown.is_loaded and values != self._saved:
            self._saved = values
            self._saver.submit(save_preferences, shown.session, values)

    def _plain_theme(self, *, dark: bool) -> str:
        return ("ansi" if self._few_colours else "textual") + ("-dark" if dark else "-light")
