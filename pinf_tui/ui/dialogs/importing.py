"""Picking a file, and confirming in a live preview how it will be read."""

import asyncio
import os
from dataclasses import replace

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid
from textual.widgets import DataTable, Input, OptionList, Select, Static

from pinf_tui.model.errors import PinfError, Question
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.lane import Call, Lane
from pinf_tui.ui.look import in_app_terms, one_line, plain
from pinf_tui.ui.widgets.fields import Field, PathField, completions, labelled
from pinf_tui.workflows.importing import ImportRequest, Preview, name_of
from pinf_tui.workflows.store_types import ReadOptions

_ROLES = ("source", "target", "time")
_TEXT_OPTIONS = {
    "time_format": "automatic",
    "node_times": "none",
    "node_columns": "ID,TIME",
    "delimiter": "automatic",
    "encoding": "automatic",
}
_TYPING_PAUSE = 0.15
_PREVIEW_COLUMNS = 30


class ImportDialog(Dialog[ImportRequest]):
    ACCEPT = "Import"
    KEYS = "tab completes  ↓ browses  enter imports  esc cancels"
    BINDINGS = [Binding("down", "browse", show=False)]

    def __init__(self, lane: Lane, start: ImportRequest | None = None) -> None:
        super().__init__("Import")
        self._lane, self._start = lane, start or ImportRequest([""])
        self._path = PathField(self._start.paths[0], "type a path, or pick one below", id="path")
        self._listing = OptionList(compact=True)
        self._listed: list[str] = []
        self._preview: DataTable[Text] = DataTable(cursor_type="none")
        self._status = Static(classes="note")
        self._columns: dict[str, Select[int]] = {role: Select([], prompt="?", id=role, compact=True) for role in _ROLES}
        self._chosen = {role: getattr(self._start.options, role) for role in _ROLES}
        self._texts = {
            name: (PathField if name == "node_times" else Field)(
                getattr(self._start.options, name) or "", hint, id=name
            )
            for name, hint in _TEXT_OPTIONS.items()
        }
        self._network_name = Field(self._start.name or "", id="name")
        self._domain = Field(self._start.domain or "", "such as email", id="domain")
        self._previewed: tuple[str, Preview] | None = None
        self._shown_path = self._path.value

    def body(self) -> ComposeResult:
        self._preview.can_focus = False
        yield from (labelled("file", self._path), self._listing, self._preview, self._status)
        fields = {**self._columns, **self._texts, "name": self._network_name, "domain": self._domain}
        yield Grid(*(labelled(name.replace("_", " "), field) for name, field in fields.items()), classes="form")

    def on_mount(self) -> None:
        self._update()

    def action_browse(self) -> None:
        if self._path.has_focus and self._listing.display and self._listed:
            self._listing.focus()
            self._listing.highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_list is self._listing:
            self._path.select_on_focus = False
            self._path.put(self._listed[event.option_index])
            self._path.focus()

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._path.value != self._shown_path:
            self._shown_path, self._chosen = self._path.value, dict.fromkeys(_ROLES)
        if event.input not in (self._network_name, self._domain):
            self._update()

    def on_select_changed(self, event: Select.Changed) -> None:
        role = event.select.id or ""
        if self._previewed and isinstance(event.value, int) and event.value != self._previewed[1].columns.get(role):
            # A header may itself be a number, and then its name would win over the position.
            header = self._previewed[1].header
            name = header[event.value]
            self._chosen[role] = name if header.count(name) == 1 else str(event.value + 1)
            self._update()

    def on_input_submitted(self) -> None:
        if self._path.value.endswith("/") and self._listing.display:
            self._update(preview_folder=True)
        elif len(self._listed) == 1 and self._listing.display:
            self._path.put(self._listed[0])
        else:
            self.accept()

    def accept(self) -> None:
        path = self._path.value.strip()
        if self._previewed and self._previewed[0] == path and isinstance(self._previewed[1].problem, Question):
            next((select for select in self._columns.values() if select.is_blank()), self._columns["time"]).focus()
        elif path and os.path.exists(os.path.expanduser(path)):
            name, domain = self._network_name.value.strip() or None, self._domain.value.strip() or None
            self.answer(replace(self._start, paths=[path], options=self._options(), name=name, domain=domain))
        else:
            self._status.update(plain("There is no such file. Tab completes a path.", "bold"))

    def _options(self) -> ReadOptions:
        texts = {name: field.value or None for name, field in self._texts.items()}
        chosen = {**self._chosen, "time": None} if texts["node_times"] else self._chosen
        return replace(self._start.options, **texts, **chosen)  # type: ignore[arg-type]

    def _update(self, *, preview_folder: bool = False) -> None:
        path = self._path.value.strip()
        previews = preview_folder or os.path.isfile(os.path.expanduser(path))
        self._listing.display, self._preview.display = not previews, previews
        self.query_one(".form").display = previews
        if previews:
            self._network_name.placeholder = one_line(name_of(path)).plain
            self._status.update(plain("Reading…", "dim"))
            self._load(path)
            return
        self.workers.cancel_node(self)
        self._listed = completions(path)
        folder = path[: path.rfind("/") + 1]
        if path == folder:
            self._listed.insert(0, os.path.normpath(folder + "..").rstrip("/") + "/")
        shown = [
            each.removeprefix(folder) if index or path != folder else "../" for index, each in enumerate(self._listed)
        ]
        self._listing.set_options(map(one_line, shown))
        hint = (
            "Pick a file, or press Import to take the whole folder."
            if path.endswith("/")
            else "Files, archives and folders all work."
        )
        self._status.update(plain(hint if self._listed else "Nothing starts like that.", "dim"))

    @work(exclusive=True)
    async def _load(self, path: str) -> None:
        await asyncio.sleep(_TYPING_PAUSE)
        try:
            preview: Preview = await self._lane.run(Call("importing.preview", (path, self._options())))
        except PinfError as error:
            self._status.update(plain(in_app_terms(str(error).partition("\n")[0]), "bold"))
            return
        role_of = {index: role for role, index in preview.columns.items()}
        self._preview.clear(columns=True)
        # The chosen columns come first, so that they are never off the screen.
        shown = sorted(range(len(preview.header)), key=lambda index: index not in role_of)[:_PREVIEW_COLUMNS]
        for index in shown:
            role = Text(f"[{role_of[index]}]", "bold reverse") if index in role_of else Text()
            self._preview.add_column(Text.assemble(one_line(preview.header[index], 20), " " * bool(role), role))
        for row in preview.rows:
            cells = ((index, row[index]) for index in shown)
            self._preview.add_row(*(one_line(cell, 26, "" if index in role_of else "dim") for index, cell in cells))
        with self.prevent(Select.Changed):
            for role_name, select in self._columns.items():
                if self._previewed is None or (self._previewed[0], self._previewed[1].header) != (path, preview.header):
                    select.set_options((one_line(name), index) for index, name in enumerate(preview.header))
                if role_name in preview.columns:
                    select.value = preview.columns[role_name]
        self._previewed = path, preview
        if isinstance(preview.problem, Question):
            self._status.update(plain("Choose the source, target and time columns below.", "bold"))
        elif preview.problem:
            self._status.update(plain(in_app_terms(str(preview.problem).partition("\n")[0]), "bold"))
        else:
            self._status.update(plain("Enter imports it with these columns.", "dim"))
