"""The page of one network: everything that is known about it, in sections."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import Static

from pinf_tui.ui.commands import described_keys
from pinf_tui.ui.dialogs import exporting
from pinf_tui.ui.dialogs.dialog import Dialog, HelpDialog
from pinf_tui.ui.dialogs.frontend import Frontend, MessageLine
from pinf_tui.ui.look import Look, one_line, plain
from pinf_tui.ui.page.answers import AnswersSection, DomainSection, LifetimeSection, RetentionSection
from pinf_tui.ui.page.forecast import ForecastSection
from pinf_tui.ui.page.groups import GroupsSection
from pinf_tui.ui.page.participants import ParticipantsSection
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.rows import Change, Row
from pinf_tui.ui.widgets.fields import TabBar

_SECTIONS: list[type[Section]] = [
    AnswersSection,
    LifetimeSection,
    RetentionSection,
    GroupsSection,
    ForecastSection,
    ParticipantsSection,
    DomainSection,
]
_NO_EDGES = "The atlas holds results, not edges. Import this network to see this; `pinf-tui fetch` lists downloads."


class NetworkPage(Dialog[None]):
    DEFAULT_CLASSES = "page"
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("escape,q", "close", "Back to the list", show=False),
        Binding("right_square_bracket", "step(1)", "Next section (or its number)", show=False),
        Binding("left_square_bracket", "step(-1)", show=False),
        Binding("e", "export", "Export this section", show=False),
        Binding("u", "retry", show=False),
        Binding("question_mark", "help", show=False),
        *(Binding(str(number), f"section({number})", show=False) for number in range(1, len(_SECTIONS) + 1)),
    ]

    def __init__(self, frontend: Frontend, look: Look, row: Row, first: str) -> None:
        super().__init__(row.name)
        self._frontend, self._look, self._row = frontend, look, row
        names = [section.NAME for section in _SECTIONS]
        self._number = names.index(first) + 1
        self._tabs = TabBar(dict(enumerate(names, 1)), "screen.section")
        self._holder, self._no_edges = Container(), Static(classes="empty")
        # Each is built when it is first opened.
        self._opened: dict[int, Section] = {}
        self._shown_state, self._is_removed = row.state, False

    def body(self) -> ComposeResult:
        yield from (self._tabs, self._holder, self._no_edges)

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield MessageLine()

    def buttons(self) -> ComposeResult:
        """Every line counts here, so the way out by mouse is in the border."""
        return ()

    async def on_mount(self) -> None:
        await self.action_section(self._number)

    def follow(self, change: Change) -> None:
        row = self._frontend.shown.successor(self._row)
        if row is not (None if self._is_removed else self._row):
            self._row, self._is_removed = row or self._row, row is None
            self.call_later(self._start_again)
        elif self._row.state is not self._shown_state and (section := self._opened.get(self._number)):
            self._shown_state = self._row.state
            section.show()

    async def _start_again(self) -> None:
        """Another process has renamed, replaced or removed the network."""
        self.query_one("#dialog").border_title = one_line(self._row.name)
        for section in self._opened.values():
            section.stop()
        self._opened, self._shown_state = {}, self._row.state
        await self._holder.remove_children()
        await self.action_section(self._number)

    async def action_section(self, number: int) -> None:
        """What the last section was computing stops, so that this one need not wait for it."""
        for section in self._opened.values():
            section.display = False
            section.stop()
        self._number, kind = number, _SECTIONS[number - 1]
        self._tabs.point_at(number)
        keys = [kind.KEYS, "e export  ? help  [@click=screen.close]esc back[/]"]
        self.query_one("#dialog").border_subtitle = "  ".join(filter(None, keys))
        self._no_edges.display = self._is_removed or (kind.NEEDS_EDGES and self._row.network is None)
        self._no_edges.update(
            plain(f"{self._row.name} was removed. Escape goes back." if self._is_removed else _NO_EDGES)
        )
        self._holder.display = not self._no_edges.display
        if self._no_edges.display:
            self.set_focus(None)
            return
        if number not in self._opened:
            section = kind(self._frontend, self._look, self._row)
            await self._holder.mount(section)
            self._opened[number] = section
        self._opened[number].display = True
        self._opened[number].show()
        self._opened[number].take_focus()

    async def action_step(self, step: int) -> None:
        await self.action_section((self._number - 1 + step) % len(_SECTIONS) + 1)

    def action_retry(self) -> None:
        self._frontend.shown.analyse([self._row])

    def action_export(self) -> None:
        if section := self._opened.get(self._number):
            exporting.ask_what(self._frontend, section.export_request())

    def action_help(self) -> None:
        kind = _SECTIONS[self._number - 1]
        self.app.push_screen(HelpDialog([(kind.NAME, kind.HELP)], [each[:2] for each in described_keys(self)]))
