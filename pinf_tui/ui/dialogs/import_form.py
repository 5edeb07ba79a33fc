"""The import dialog: picking files, and confirming in a live preview how they will be read."""

import glob
import os
import re
import shlex
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid
from textual.message import Message
from textual.widgets import DataTable, Input, OptionList, Select, Static

from pinf_tui.core.errors import PinfError, Question
from pinf_tui.core.wording import counted
from pinf_tui.datasets import importing
from pinf_tui.datasets.importing import ImportRequest, Preview, name_of
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.look import one_line, plain
from pinf_tui.ui.widgets.fields import Field, PathField, completions, labelled, typing_pause
from pinf_tui.ui.worker import Call, WorkerProcess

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


ROLES = ("source", "target", "time")
_TEXT_OPTIONS = {
    "time_format": "automatic",
    "where": "COL=VALUE COL!=VALUE",
    "node_times": "a file of dates",
    "node_columns": "ID,TIME",
    "replies": "ID,PARENT of posts",
    "delimiter": "automatic",
    "encoding": "automatic",
}


class ImportForm(Grid):
    DEFAULT_CLASSES = "form"

    def __init__(self, start: ImportRequest) -> None:
        self._start = start
        self._selects: dict[str, Select[int]] = {role: Select([], prompt="?", id=role, compact=True) for role in ROLES}
        self._chosen: dict[str, str | None] = {role: getattr(start.options, role) for role in ROLES}
        # Those that change how the file is read.
        self.texts = {"more_times": Field("", "more columns: hour,min", id="more_times")} | {
            name: (PathField if name == "node_times" else Field)(_as_text(getattr(start.options, name)), hint, id=name)
            for name, hint in _TEXT_OPTIONS.items()
        }
        self.network_name = Field(start.name or "", id="name")
        self._domain = Field(start.domain or "", "such as email", id="domain")
        self._attributes = PathField(start.attributes or "", "a file, for groups", id="attributes")
        self._preview: Preview | None = None
        others = {"attributes": self._attributes, "name": self.network_name, "domain": self._domain}
        fields = {**self._selects, **self.texts, **others}
        super().__init__(*(labelled(name.replace("_", "-"), field) for name, field in fields.items()))

    def request(self, paths: list[str]) -> ImportRequest:
        values: dict[str, Any] = {name: self.texts[name].value or None for name in _TEXT_OPTIONS} | self._chosen
        try:
            values["where"] = tuple(shlex.split(values["where"] or ""))
        except ValueError:
            raise PinfError("--where has an open quote. Separate conditions by spaces, as in a shell.") from None
        if values["node_times"]:
            values["time"] = None
        elif more := self.texts["more_times"].value.strip():
            values["time"] = ",".join(filter(None, [values["time"] or self._column_name("time"), more]))
        if values["replies"]:
            values["target"] = None
        elif self._start.options.replies == "":
            # The answer "these are not replies" stands.
            values["replies"] = ""
        return replace(
            self._start,
            paths=paths,
            options=replace(self._start.options, **values),
            name=self.network_name.value.strip() or None,
            domain=self._domain.value.strip() or None,
            attributes=self._attributes.value.strip() or None,
        )

    def forget_columns(self) -> None:
        self._chosen, self._preview = dict.fromkeys(ROLES), None

    def show(self, preview: Preview) -> None:
        with self.prevent(Select.Changed):
            for role, select in self._selects.items():
                if self._preview is None or self._preview.header != preview.header:
                    select.set_options((one_line(name), index) for index, name in enumerate(preview.header))
                if role in preview.columns:
                    select.value = preview.columns[role]
        self._preview = preview

    def focus_open_question(self) -> None:
        next((each for each in self._selects.values() if each.is_blank()), self._selects["time"]).focus()

    def on_select_changed(self, event: Select.Changed) -> None:
        role = event.select.id or ""
        if self._preview and isinstance(event.value, int) and event.value != self._preview.columns.get(role):
            self._chosen[role] = self._column_name(role)
        else:
            event.stop()

    def _column_name(self, role: str) -> str | None:
        """A header may itself be a number, and then its name would win over the position."""
        index = self._selects[role].selection
        if self._preview is None or index is None:
            return None
        name = self._preview.header[index]
        return name if self._preview.header.count(name) == 1 else str(index + 1)


def _as_text(value: str | tuple[str, ...] | None) -> str:
    return shlex.join(value) if isinstance(value, tuple) else value or ""


_PREVIEW_COLUMNS = 30
_HEADER_WIDTH, _CELL_WIDTH = 20, 26


class ImportDialog(Dialog[ImportRequest]):
    ACCEPT = "Import"
    KEYS = "tab completes  ↓ browses  space marks  enter imports  esc cancels"
    BINDINGS = [Binding("down", "browse", show=False)]

    def __init__(self, process: WorkerProcess, start: ImportRequest | None = None) -> None:
        super().__init__("Import")
        self._process, start = process, start or ImportRequest([""])
        self._path = PathField(start.paths[0], "a path or a pattern such as logs/*.csv, or pick below", id="path")
        self._listing, self._form = FileList(), ImportForm(start)
        self._table: DataTable[Text] = DataTable(cursor_type="none")
        self._status = Static(classes="note")
        # What would be imported now. The preview shows the first.
        self._paths = list(start.paths) if start.paths[0] else []
        self._typed = self._path.value
        self._preview: Preview | None = None
        self._suggested_dates: str | None = None

    def body(self) -> ComposeResult:
        self._table.can_focus = False
        yield from (labelled("file", self._path), self._listing, self._table, self._status, self._form)

    def on_mount(self) -> None:
        self._show_paths()

    def action_browse(self) -> None:
        if self._path.has_focus and self._listing.display and self._listing.paths:
            self._listing.focus()
            self._listing.highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        path = self._listing.paths[event.option_index]
        if self._listing.marked and not path.endswith("/"):
            self._choose(list(self._listing.marked))
        else:
            self._path.put(path)
        self._path.select_on_focus = False
        self._path.focus()

    def on_file_list_marked(self) -> None:
        self._show_hint()

    def on_input_changed(self, event: Input.Changed) -> None:
        if (typed := self._path.value.strip()) != self._typed:
            self._typed = typed
            self._choose([typed] if os.path.isfile(os.path.expanduser(typed)) else matching_files(typed))
        elif event.input in self._form.texts.values():
            self._show_paths()

    def on_select_changed(self) -> None:
        self._show_paths()

    def on_input_submitted(self) -> None:
        if self._paths:
            self.accept()
        elif self._listing.marked or self._typed.endswith("/"):
            self._choose(list(self._listing.marked) or [self._typed])
        elif len(self._listing.paths) == 1:
            self._path.put(self._listing.paths[0])
        else:
            self.accept()

    def accept(self) -> None:
        paths = self._paths or self._listing.marked or [self._typed]
        if self._preview and _asks_for_columns(self._preview):
            self._form.focus_open_question()
        elif os.path.exists(os.path.expanduser(paths[0])):
            try:
                self.answer(self._form.request(paths))
            except PinfError as error:
                self._status.update(_first_line(error))
        else:
            self._status.update(plain("There is no such file. Tab completes a path.", "bold"))

    def _choose(self, paths: list[str]) -> None:
        dates = self._form.texts["node_times"]
        if dates.value == self._suggested_dates:
            dates.value = ""
        self._paths, self._preview, self._suggested_dates = paths, None, None
        self._form.forget_columns()
        self._show_paths()

    def _show_paths(self) -> None:
        self._listing.display = not self._paths
        self._table.display = self._form.display = bool(self._paths)
        if self._paths:
            name = name_of(self._paths[0]) if len(self._paths) == 1 else "from the files"
            self._form.network_name.placeholder = one_line(name).plain
            self._status.update(plain("Reading…", "dim"))
            self._load_preview()
        else:
            self.workers.cancel_node(self)
            self._listing.show(self._typed)
            self._show_hint()

    def _show_hint(self) -> None:
        if self._listing.marked:
            hint = f"{counted(len(self._listing.marked), 'file')} marked. Enter shows the first."
        elif not self._listing.paths:
            hint = "Nothing starts like that."
        elif self._typed.endswith("/"):
            hint = "Pick a file, mark several, or press Import to take the folder as one network."
        else:
            hint = "Files, archives and folders all work. Space marks several files."
        self._status.update(plain(hint, "dim"))

    @work(exclusive=True)
    async def _load_preview(self) -> None:
        await typing_pause()
        # A field's last change can arrive after the dialog has closed.
        if self not in self.app.screen_stack:
            return
        try:
            options = self._form.request(self._paths).options
            self._preview = preview = await self._process.run(Call(importing.preview, self._paths[0], options))
        except PinfError as error:
            self._preview = None
            self._status.update(_first_line(error))
            return
        self._fill_table(preview)
        self._form.show(preview)
        self._status.update(self._verdict(preview))
        lacks_times = preview.problem and "node_times" in preview.problem.options and not options.node_times
        if lacks_times and self._suggested_dates is None and (dates := dates_beside(self._paths[0])):
            self._suggested_dates = self._form.texts["node_times"].value = dates

    def _verdict(self, preview: Preview) -> Text:
        if _asks_for_columns(preview):
            return plain("Choose the source, target and time columns below.", "bold")
        if isinstance(preview.problem, Question):
            return plain(f"{preview.problem.question.splitlines()[0]} Enter shows the answers.", "bold")
        if preview.problem:
            return _first_line(preview.problem)
        if self._suggested_dates == self._form.texts["node_times"].value:
            dates = os.path.basename(self._suggested_dates)
            return plain(f"It has no times, and {dates} looks like its dates. Enter imports it with those.", "bold")
        if len(self._paths) > 1:
            first = os.path.basename(self._paths[0])
            return plain(f"{len(self._paths)} files, of which this is {first}. Enter imports them.", "bold")
        return plain("Enter imports it with these columns.", "dim")

    def _fill_table(self, preview: Preview) -> None:
        role_of = {index: role for role, index in preview.columns.items()}
        self._table.clear(columns=True)
        # The chosen columns come first, so that they are never off the screen.
        shown = sorted(range(len(preview.header)), key=lambda index: index not in role_of)[:_PREVIEW_COLUMNS]
        for index in shown:
            heading = one_line(preview.header[index], _HEADER_WIDTH)
            if index in role_of:
                heading.append(" ").append(f"[{role_of[index]}]", "bold reverse")
            self._table.add_column(heading)
        for row in preview.rows:
            self._table.add_row(*(one_line(row[at], _CELL_WIDTH, "" if at in role_of else "dim") for at in shown))


def _asks_for_columns(preview: Preview) -> bool:
    """Such a question is best answered in the form."""
    question = preview.problem
    return isinstance(question, Question) and all(set(options) <= set(ROLES) for options in question.answers.values())


def _first_line(error: PinfError) -> Text:
    return plain(str(error).partition("\n")[0], "bold")
