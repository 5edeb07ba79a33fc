"""Finding files to import: a list to pick from, patterns, and a file's table of dates."""

import glob
import os
import re

from rich.text import Text
from textual.binding import Binding
from textual.message import Message
from textual.widgets import OptionList

from pinf_tui.datasets.importing import name_of
from pinf_tui.ui.look import one_line
from pinf_tui.ui.widgets.fields import completions

_DATES = re.compile(r"date|time|year", re.IGNORECASE)


class FileList(OptionList):
    """The paths that start with what is typed, or that match it as a pattern."""

    BINDINGS = [Binding("space", "mark", show=False)]

    class Marked(Message):
        pass

    def __init__(self) -> None:
        super().__init__(compact=True)
        self.paths: list[str] = []
        self.marked: list[str] = []
        self._names: list[str] = []

    def show(self, typed: str) -> None:
        folder = typed[: typed.rfind("/") + 1]
        self.paths = completions(typed)
        self._names = [path.removeprefix(folder) for path in self.paths]
        if typed == folder:
            self.paths.insert(0, os.path.normpath(folder + "..").rstrip("/") + "/")
            self._names.insert(0, "../")
        self.set_options(map(self._line, range(len(self.paths))))

    def action_mark(self) -> None:
        if self.highlighted is None or (path := self.paths[self.highlighted]).endswith("/"):
            return
        if path in self.marked:
            self.marked.remove(path)
        else:
            self.marked.append(path)
        self.replace_option_prompt_at_index(self.highlighted, self._line(self.highlighted))
        self.post_message(self.Marked())

    def _line(self, index: int) -> Text:
        if self.paths[index] in self.marked:
            return one_line(f"● {self._names[index]}", style="bold")
        return one_line(f"  {self._names[index]}")


def matching_files(pattern: str) -> list[str]:
    """A path that exists is never a pattern, even with brackets in its name."""
    if os.path.exists(os.path.expanduser(pattern)) or glob.escape(pattern) == pattern:
        return []
    return sorted(filter(os.path.isfile, glob.glob(os.path.expanduser(pattern))))


def dates_beside(path: str) -> str | None:
    """A file in the same folder that, by its name, holds the dates of this one's participants."""
    name = name_of(path)
    siblings = [each for each in completions(path[: path.rfind("/") + 1]) if each != path and not each.endswith("/")]
    named_after = [each for each in siblings if name_of(each).startswith(name)]
    if found := [each for each in named_after if _DATES.search(name_of(each).removeprefix(name))]:
        return found[0]
    generic = [each for each in siblings if re.fullmatch(rf"(node|paper)?[-_]?({_DATES.pattern})s?", name_of(each))]
    return generic[0] if len(generic) == 1 else None
