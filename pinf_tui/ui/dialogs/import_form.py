"""The import dialog: picking files, and confirming in a live preview how they will be read."""

import os
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

from rich.text import Text
from textual import events, work
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Vertical
from textual.widget import Widget
from textual.widgets import Collapsible, DataTable, Input, OptionList, Select, Static

from pinf_tui.core.errors import Doubt, PinfError, Question
from pinf_tui.core.wording import counted
from pinf_tui.datasets import importing
from pinf_tui.datasets.importing import ImportRequest, Preview, name_of
from pinf_tui.datasets.result import ReadOptions
from pinf_tui.ui.dialogs.dialog import ChoiceDialog, Dialog
from pinf_tui.ui.look import explained, one_line, plain
from pinf_tui.ui.widgets.fields import (
    Field,
    PathField,
    as_text,
    choice,
    labelled,
    show_problem,
    typing_pause,
    words_of,
)
from pinf_tui.ui.widgets.file_list import FileList, dates_beside, matching_files
from pinf_tui.ui.worker import Call, WorkerProcess

_ROLES = ("source", "target", "time")
_OPTIONS = {each.name: each for each in fields(ReadOptions)}
# The fields that are no options of reading, with their hints.
_LABELS = {"domain": "such as email", "family": "shared by one source", "attributes": "a file, for groups"}
_YES_OR_NO = {"automatic": None, "yes": True, "no": False}
_PREVIEW_COLUMNS = 30
_HEADER_WIDTH, _CELL_WIDTH = 20, 26


def ask_about(
    app: App[Any],
    request: ImportRequest,
    error: PinfError,
    answered: Callable[[dict[str, Any]], object],
    others: Mapping[str, Callable[[], object]],
) -> None:
    """One dialog for each of a file's questions. `answered` gets the options of all the answers together."""
    doubts = error.doubts if isinstance(error, Question) else [Doubt(str(error), error.remedies)]

    def ask(chosen: list[str]) -> None:
        doubt = doubts[len(chosen)]

        def go_on(answer: str | None) -> None:
            if answer and answer in others:
                others[answer]()
            elif answer and len(chosen) + 1 < len(doubts):
                ask([*chosen, answer])
            elif answer:
                answered(
                    error.options_for([*chosen, answer]) if isinstance(error, Question) else {**doubt.answers[answer]}
                )

        place = f"question {len(chosen) + 1} of {len(doubts)}" if len(doubts) > 1 else error.title
        app.push_screen(
            ChoiceDialog(f"{request.network_name}: {place}", doubt.text, [*doubt.answers, *others], "Later"), go_on
        )

    ask([])


class ImportForm(Vertical):
    """The three columns and the name. Every other option of `ReadOptions` has a field under the fold."""

    def __init__(self, start: ImportRequest) -> None:
        self._start = start
        self._preview: Preview | None = None
        self.selects: dict[str, Select[int]] = {
            role: Select([], prompt="none", id=role, compact=True) for role in _ROLES
        }
        # The options that were chosen, by a field or by an answer. A select may only show what was found.
        self._chosen = start.options.changed()
        self.network_name = Field(start.name or "", id="name")
        self.folded: dict[str, Field | Select[str]] = {
            name: (PathField if name == "attributes" else Field)(getattr(start, name) or "", hint, id=name)
            for name, hint in _LABELS.items()
        }
        self.folded["more_times"] = Field("", "more columns: hour,min", id="more_times")
        self.folded |= {name: self._field_for(name) for name in _OPTIONS if name not in _ROLES}
        self.fold = Collapsible(_grid(self.folded), title="More options")
        super().__init__(_grid({**self.selects, "name": self.network_name}), self.fold)

    def request(self, paths: list[str]) -> ImportRequest:
        values = dict(self._chosen)
        for name in self.folded.keys() & _OPTIONS.keys():
            # A field that was left as it was keeps an answer that it cannot show, such as "these are not replies".
            if (text := str(self.folded[name].value)) != self._text_of(name):
                is_list = _OPTIONS[name].default == ()
                values[name] = words_of(text, name) if is_list else _YES_OR_NO[text] if _is_flag(name) else text or None
        if values.get("node_times"):
            values["time"] = None
        elif more := str(self.folded["more_times"].value).strip():
            values["time"] = ",".join(filter(None, [values.get("time") or self._column_name("time"), more]))
        if values.get("replies") or values.get("no_target"):
            values["target"] = None
        labels: dict[str, Any] = {name: str(self.folded[name].value).strip() or None for name in _LABELS}
        labels["name"] = self.network_name.value.strip() or None
        return replace(self._start, paths=paths, options=ReadOptions(**values), **labels)

    def choose(self, options: dict[str, Any]) -> None:
        self._chosen |= options
        for name in options.keys() & self.folded.keys():
            self.folded[name].value = self._text_of(name)

    def forget_file(self) -> None:
        """What was chosen for one file need not suit the next."""
        self.choose(dict.fromkeys(self._chosen))
        self._preview = None

    def show(self, preview: Preview) -> None:
        with self.prevent(Select.Changed):
            for role, select in self.selects.items():
                if self._preview is None or self._preview.header != preview.header:
                    select.set_options((one_line(name), index) for index, name in enumerate(preview.header))
                if preview.columns:
                    select.value = preview.columns.get(role, Select.NULL)
        self._preview = preview

    def on_select_changed(self, event: Select.Changed) -> None:
        role = event.select.id or ""
        if role not in _ROLES:
            return
        if self._preview and event.select.selection != self._preview.columns.get(role):
            self._chosen[role] = self._column_name(role)
        else:
            event.stop()

    def _column_name(self, role: str) -> str | None:
        """A header may itself be a number, and then its name would win over the position."""
        index = self.selects[role].selection
        if self._preview is None or index is None:
            return None
        name = self._preview.header[index]
        return name if self._preview.header.count(name) == 1 else str(index + 1)

    def _text_of(self, name: str) -> str:
        value = _OPTIONS[name].default if self._chosen.get(name) is None else self._chosen[name]
        return "automatic" if value is None and _is_flag(name) else as_text(value)

    def _field_for(self, name: str) -> Field | Select[str]:
        option = _OPTIONS[name].metadata
        if _is_flag(name):
            return choice(_YES_OR_NO if option["opposite"] else ("no", "yes"), self._text_of(name), name)
        hint = option["metavar"] if len(option["metavar"]) > 1 else "automatic"
        return (PathField if hint == "FILE" else Field)(self._text_of(name), hint, id=name)


def _is_flag(name: str) -> bool:
    return _OPTIONS[name].metadata["metavar"] is None


def _grid(named: Mapping[str, Widget]) -> Grid:
    return Grid(*(labelled(name.replace("_", "-"), field) for name, field in named.items()), classes="form")


class ImportDialog(Dialog[ImportRequest]):
    ACCEPT = "Import"
    KEYS = "tab completes  ↓ browses  space marks  enter imports  esc cancels"
    BINDINGS = [Binding("down", "browse", show=False)]

    def __init__(self, process: WorkerProcess, start: ImportRequest | None = None, folder: str = "") -> None:
        super().__init__("Import")
        self._process = process
        # What would be imported now. The preview shows the first.
        self._paths = list(start.paths) if start else []
        self._typed = start.paths[0] if start else folder
        self._path = PathField(self._typed, "a path or a pattern such as logs/*.csv, or pick below", id="path")
        self._path.select_on_focus = False
        self._listing, self._form = FileList(), ImportForm(start or ImportRequest())
        self._table: DataTable[Text] = DataTable(cursor_type="none")
        self._status, self._help = Static(classes="note"), Static(classes="hint")
        self._preview: Preview | None = None
        self._suggested_dates: str | None = None

    def body(self) -> ComposeResult:
        self._table.can_focus = False
        yield from (labelled("file", self._path), self._listing, self._table, self._status, self._form, self._help)

    def on_mount(self) -> None:
        self._show_paths()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        option = _OPTIONS.get(event.widget.id or "")
        self._help.update(explained(option.metadata["help"] if option and option.name not in _ROLES else "", "dim"))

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
        self._path.focus()

    def on_file_list_marked(self) -> None:
        self._show_hint()

    def on_input_changed(self, event: Input.Changed) -> None:
        if (typed := self._path.value.strip()) != self._typed:
            self._typed = typed
            self._choose([typed] if os.path.isfile(os.path.expanduser(typed)) else matching_files(typed))
        elif event.input.id in (*_OPTIONS, "more_times"):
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
        if not os.path.exists(os.path.expanduser(paths[0])):
            show_problem(self._path, "There is no such file. Tab completes a path.")
            return
        try:
            request = self._form.request(paths)
        except PinfError as error:
            self._show_error(error)
            return
        problem = self._preview and self._preview.problem
        # Several files may each need another answer, so each is asked about when its turn comes.
        if isinstance(problem, Question) and len(paths) == 1:
            by_hand = {"Choose in the form": partial(self._go_to, problem)}
            ask_about(self.app, request, problem, self._answered, by_hand)
        else:
            self.answer(request)

    def _answered(self, options: dict[str, Any]) -> None:
        self._form.choose(options)
        self._show_paths()

    def _go_to(self, problem: PinfError) -> None:
        field = self._field_of(problem) or self._form.selects["source"]
        self._form.fold.collapsed &= field not in self._form.folded.values()
        self.call_after_refresh(field.focus)

    def _field_of(self, problem: PinfError) -> Widget | None:
        named: dict[str, Widget] = {**self._form.selects, **self._form.folded}
        return next((named[name] for name in problem.options if name in named), None)

    def _show_error(self, error: PinfError) -> None:
        """Beside its field, if that is in view."""
        text, field = str(error).partition("\n")[0], self._field_of(error)
        if field and not (self._form.fold.collapsed and field in self._form.folded.values()):
            show_problem(field, text)
            text = ""
        self._status.update(explained(text, "bold"))

    def _choose(self, paths: list[str]) -> None:
        dates = self._form.folded["node_times"]
        if dates.value == self._suggested_dates:
            dates.value = ""
        self._paths, self._suggested_dates = paths, None
        self._form.forget_file()
        self._show_paths()

    def _show_paths(self) -> None:
        self._preview = None
        show_problem(self._path, None)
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
            self._show_error(error)
            return
        self._fill_table(preview)
        self._form.show(preview)
        if preview.problem and not isinstance(preview.problem, Question):
            self._show_error(preview.problem)
        else:
            self._status.update(self._verdict(preview))
        lacks_times = preview.problem and "node_times" in preview.problem.options and not options.node_times
        if lacks_times and self._suggested_dates is None and (dates := dates_beside(self._paths[0])):
            self._suggested_dates = self._form.folded["node_times"].value = dates

    def _verdict(self, preview: Preview) -> Text:
        if isinstance(preview.problem, Question):
            return explained(f"{preview.problem.question.splitlines()[0]} Enter shows the answers.", "bold")
        if self._suggested_dates and self._suggested_dates == self._form.folded["node_times"].value:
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
