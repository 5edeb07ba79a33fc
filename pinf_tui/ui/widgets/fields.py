"""One-line form fields and tabs. No cursor blinks, so an idle app sends nothing."""

import asyncio
import os
import re
import shlex
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Input, Label, Select, Static

from pinf_tui.core.errors import InvalidSettings
from pinf_tui.ui.look import explained, one_line

_MOST_COMPLETIONS = 500


class Field(Input):
    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True)
        self.cursor_blink = False


class PathField(Field):
    """Tab completes as a shell does, and moves on when there is nothing to add and no typo to fix."""

    BINDINGS = [Binding("tab", "complete", show=False)]

    def validate_value(self, value: str) -> str:
        """A path from the root or from home, typed after a folder, replaces that folder."""
        return re.sub(r"^.*/(?=/|~/)", "", value)

    def on_resize(self) -> None:
        """Textual scrolls to the cursor only when that moves, and so would hide the end of a long path."""
        self.virtual_size = Size(self.content_width, 1)
        self.call_after_refresh(self.scroll_to, self.cursor_position - self.size.width + 1, animate=False, force=True)

    def action_complete(self) -> None:
        common = shared_start(completions(self.value))
        if self.value and not common and not (self.has_class("new-file") and has_folder(self.value)):
            self.app.bell()
        elif self.value and len(common) > len(self.value) and not os.path.isfile(os.path.expanduser(self.value)):
            self.put(common)
        else:
            self.screen.focus_next()

    def put(self, path: str) -> None:
        self.value = path
        self.cursor_position = len(path)


async def typing_pause() -> None:
    """Wait before a costly reaction to a key, so that the next key can cancel it."""
    await asyncio.sleep(0.12)


def shared_start(texts: list[str]) -> str:
    columns = map(set, zip(*texts, strict=False))
    return "".join(letters.pop() for letters in takewhile(lambda letters: len(letters) == 1, columns))


def has_folder(path: str) -> bool:
    return os.path.isdir(os.path.expanduser(os.path.dirname(path) or "."))


def completions(typed: str) -> list[str]:
    """Paths that start with what is typed. Folders end in a slash."""
    folder, start = typed[: typed.rfind("/") + 1], typed[typed.rfind("/") + 1 :]
    try:
        with os.scandir(Path(folder or ".").expanduser()) as entries:
            names = [
                f"{entry.name}/" if entry.is_dir() else entry.name
                for entry in entries
                if entry.name.startswith(start) and (start or entry.name[0] != ".") and entry.name.isprintable()
            ]
    except (OSError, ValueError, RuntimeError):
        return []
    return [folder + name for name in sorted(names, key=str.casefold)[:_MOST_COMPLETIONS]]


def as_text(value: object) -> str:
    """An option's value as a field holds it."""
    match value:
        case bool():
            return "yes" if value else "no"
        case tuple():
            return shlex.join(map(str, value))
    return "" if value is None else str(value)


def words_of(text: str, option: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise InvalidSettings("A quote is open. Separate values by spaces, as in a shell.", options=(option,)) from None


def choice(values: Iterable[str], value: str, id: str) -> Select[Any]:
    return Select([(one_line(each), each) for each in values], value=value, allow_blank=False, id=id, compact=True)


def labelled(label: str, field: Widget) -> Vertical:
    return Vertical(Horizontal(Label(label), field), classes="labelled")


def show_problem(field: Widget, problem: object) -> None:
    """Under a labelled field, in place of any other on its screen. None only takes that away."""
    field.screen.query(".problem").remove()
    if problem and isinstance(holder := field.ancestors[1], Widget):
        holder.mount(Static(explained(problem), classes="problem"))
        holder.call_after_refresh(holder.scroll_visible, animate=False)


class _Tab(Static):
    def __init__(self, number: int, name: str, action: str) -> None:
        super().__init__(f"[dim]{number}[/] {name}")
        self.number, self._action = number, action

    async def on_click(self) -> None:
        await self.run_action(f"{self._action}({self.number})")


class TabBar(Horizontal):
    """A click runs `action` with the tab's number."""

    def __init__(self, names: dict[int, str], action: str) -> None:
        self._tabs = [_Tab(number, name, action) for number, name in names.items()]
        super().__init__(*self._tabs)

    def on_resize(self) -> None:
        self.set_class(sum(len(str(tab.render())) + 2 for tab in self._tabs) > self.size.width, "tight")

    def point_at(self, number: int) -> None:
        for tab in self._tabs:
            tab.set_class(tab.number == number, "current")
