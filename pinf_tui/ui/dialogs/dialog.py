"""What the dialogs share, and the simple ones: some text, a question, a few fields, and the list of jobs."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, OptionList, Static

from pinf_tui.core.errors import PinfError
from pinf_tui.ui.input_order import BEFORE_NEXT_KEY
from pinf_tui.ui.jobs import Job, JobQueue
from pinf_tui.ui.look import explained, one_line, plain, text_table
from pinf_tui.ui.rows import Change
from pinf_tui.ui.widgets.fields import Field, PathField, labelled, show_problem

_Answer = TypeVar("_Answer")


class Dialog(ModalScreen[_Answer | None]):
    """Escape and the last button give None."""

    BINDINGS = [Binding("escape", "close", "Close", show=False)]
    KEYS = "esc closes"
    # The label of the button that calls `accept`, if there is one.
    ACCEPT, CLOSE = "", "Close"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title, frame.border_subtitle = one_line(self._heading), self.KEYS
            yield from self.body()
            with Horizontal(id="buttons"):
                yield from self.buttons()

    def buttons(self) -> ComposeResult:
        if self.ACCEPT:
            yield Button(self.ACCEPT, variant="primary", id="accept", compact=True)
        yield Button("Cancel" if self.ACCEPT else self.CLOSE, id="close", compact=True)

    def follow(self, change: Change) -> None:
        """For a dialog that shows something that can change while it is open."""

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def accept(self) -> None:
        raise NotImplementedError

    def answer(self, value: _Answer | None) -> None:
        # A second key can arrive before the dialog has gone.
        if self.app.screen is self:
            self.dismiss(value)

    def action_close(self) -> None:
        self.answer(None)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "accept":
            self.accept()
        elif event.button.id == "close":
            self.action_close()


class TextDialog(Dialog[None]):
    BINDINGS = [Binding("q,question_mark,enter", "close", show=False)]

    def __init__(self, title: str, *paragraphs: Text) -> None:
        super().__init__(title)
        self._text = Text("\n\n").join(paragraphs)

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text), classes="text")


class HelpDialog(TextDialog):
    """The first topic, the keys, and then the other topics. A line that starts "term:" defines that term."""

    KEYS = "↑↓ scroll  esc closes"

    def __init__(self, topics: Sequence[tuple[str, str]], keys: Sequence[tuple[str, str]]) -> None:
        paragraphs = [Text.assemble((name, "bold underline"), "\n", text) for name, text in topics]
        for paragraph in paragraphs:
            paragraph.highlight_regex(r"(?m)^[^:.\n]{1,24}:", "bold")
        paragraphs.insert(1, text_table([("Keys", ""), *keys], right_from=None))
        super().__init__("Help", *paragraphs)


class ChoiceDialog(Dialog[str]):
    """Gives the chosen answer. None has the focus at first, so that a stray Enter chooses nothing."""

    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
        *(Binding(str(number), f"choose({number})", show=False) for number in range(1, 10)),
    ]

    def __init__(self, title: str, question: str, answers: Sequence[str], close: str = "Cancel") -> None:
        super().__init__(title)
        self.CLOSE, self.KEYS = close, f"a number, or ↓ and enter, chooses  esc {close.lower()}"
        self._question, self._answers = question, answers

    def body(self) -> ComposeResult:
        with VerticalScroll(classes="text", can_focus=False):
            yield Static(explained(f"{self._question}\n"))
            for number, answer in enumerate(self._answers, 1):
                label = Text.assemble((f"{number} ", "bold"), explained(answer))
                yield Button(label, action=f"screen.choose({number})", classes="answer", compact=True)

    def action_choose(self, number: int) -> None:
        if number <= len(self._answers):
            self.answer(self._answers[number - 1])


class ConfirmDialog(Dialog[bool]):
    """Calls `confirmed` on yes. The focus starts on Cancel."""

    KEYS = "y yes  n no"
    AUTO_FOCUS = "#close"
    BINDINGS = [
        Binding("y", "yes", show=False),
        Binding("n", "close", show=False),
        Binding("left,right,up,down", "app.focus_next", show=False),
    ]

    def __init__(self, title: str, question: str, verb: str, confirmed: Callable[[], object]) -> None:
        super().__init__(title)
        self.ACCEPT, self._question, self._confirmed = verb, question, confirmed

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(plain(self._question)), classes="text", can_focus=False)

    def action_yes(self) -> None:
        self.accept()

    def accept(self) -> None:
        if self.app.screen is self:
            self.dismiss(True)
            self._confirmed()


class FieldsDialog(Dialog[str]):
    """Gives what `save` returns. It stays open, with the reason, for as long as `save` refuses the values."""

    ACCEPT = "Save"
    KEYS = "enter saves  esc cancels"

    def __init__(
        self, title: str, values: dict[str, str], note: str, save: Callable[..., str | None], paths: Sequence[str] = ()
    ) -> None:
        super().__init__(title)
        self._fields = {label: PathField(value) if label in paths else Field(value) for label, value in values.items()}
        self._note, self._save = Static(plain(note, "dim"), classes="note"), save

    def body(self) -> ComposeResult:
        yield from (labelled(label, field) for label, field in self._fields.items())
        yield self._note

    def on_input_submitted(self) -> None:
        self.accept()

    def accept(self) -> None:
        self._try_saving()

    @work(group=BEFORE_NEXT_KEY, exclusive=True)
    async def _try_saving(self) -> None:
        try:
            saved = await asyncio.to_thread(self._save, *(field.value for field in self._fields.values()))
        except PinfError as error:
            show_problem(self.query(Field).first(), error)
        else:
            self.answer(saved)


class JobsDialog(Dialog[None]):
    KEYS = "d cancels one  a cancels all  esc closes"
    BINDINGS = [Binding("d,delete", "cancel_one", show=False), Binding("a,J", "cancel_all", show=False)]

    def __init__(self, queue: JobQueue) -> None:
        super().__init__("Jobs")
        self._queue = queue
        self._list = OptionList(compact=True)
        self._listed: list[Job[Any]] = []

    def body(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        self.follow(Change.JOBS)

    def follow(self, change: Change) -> None:
        """The cursor stays on its job, wherever that moves, so that a key never cancels another."""
        chosen, self._listed = self._chosen(), [*self._queue.active, *self._queue.ended]
        lines = [Text.assemble(one_line(job.title), "  ", explained(job.describe(), "italic")) for job in self._listed]
        self._list.set_options(lines or [Text("No jobs yet.")])
        self._list.highlighted = self._listed.index(chosen) if chosen in self._listed else 0

    def action_cancel_one(self) -> None:
        if chosen := self._chosen():
            self._queue.cancel(chosen)

    def action_cancel_all(self) -> None:
        self._queue.cancel_all()

    def _chosen(self) -> Job[Any] | None:
        return self._listed[self._list.highlighted or 0] if self._listed else None
