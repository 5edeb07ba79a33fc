"""The fields that say how to read a file."""

from dataclasses import replace
from typing import Any

from textual.containers import Grid
from textual.widgets import Select

from pinf_tui.ui.look import one_line
from pinf_tui.ui.widgets.fields import Field, PathField, labelled
from pinf_tui.workflows.importing import ImportRequest, Preview

ROLES = ("source", "target", "time")
_TEXT_OPTIONS = {
    "time_format": "automatic",
    "node_times": "a file of dates",
    "node_columns": "ID,TIME",
    "delimiter": "automatic",
    "encoding": "automatic",
}
_PATH_OPTIONS = ("node_times",)


class ImportForm(Grid):
    DEFAULT_CLASSES = "form"

    def __init__(self, start: ImportRequest) -> None:
        self._start = start
        self._selects: dict[str, Select[int]] = {role: Select([], prompt="?", id=role, compact=True) for role in ROLES}
        self._chosen: dict[str, str | None] = {role: getattr(start.options, role) for role in ROLES}
        self.texts = {
            name: (PathField if name in _PATH_OPTIONS else Field)(getattr(start.options, name) or "", hint, id=name)
            for name, hint in _TEXT_OPTIONS.items()
        }
        self.network_name = Field(start.name or "", id="name")
        self.domain = Field(start.domain or "", "such as email", id="domain")
        self._preview: Preview | None = None
        fields = {**self._selects, **self.texts, "name": self.network_name, "domain": self.domain}
        super().__init__(*(labelled(name.replace("_", "-"), field) for name, field in fields.items()))

    def request(self, paths: list[str]) -> ImportRequest:
        values: dict[str, Any] = {name: field.value or None for name, field in self.texts.items()} | self._chosen
        if values["node_times"]:
            values["time"] = None
        name, domain = self.network_name.value.strip() or None, self.domain.value.strip() or None
        options = replace(self._start.options, **values)
        return replace(self._start, paths=paths, options=options, name=name, domain=domain)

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
            # A header may itself be a number, and then its name would win over the position.
            name = self._preview.header[event.value]
            self._chosen[role] = name if self._preview.header.count(name) == 1 else str(event.value + 1)
        else:
            event.stop()
