"""The fields that say how to read a file."""

import shlex
from dataclasses import replace
from typing import Any

from textual.containers import Grid
from textual.widgets import Select

from pinf_tui.core.errors import PinfError
from pinf_tui.datasets.importing import ImportRequest, Preview
from pinf_tui.ui.look import one_line
from pinf_tui.ui.widgets.fields import Field, PathField, labelled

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
