"""The settings of the analysis, with one field for each field of `Settings`."""

import shlex
from dataclasses import fields
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Grid
from textual.widgets import Button, Input, Select, Static

from pinf_tui.model.errors import InvalidSettings
from pinf_tui.model.settings import Settings
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.look import in_app_terms, plain
from pinf_tui.ui.widgets.fields import Field, choice, labelled


class SettingsDialog(Dialog[Settings]):
    ACCEPT = "Apply"
    KEYS = "tab moves  enter applies  esc cancels"

    def __init__(self, settings: Settings, network: str | None) -> None:
        super().__init__("Settings")
        self._network = network
        self._fields = {each.name: _field_for(each, getattr(settings, each.name)) for each in fields(Settings)}
        self._help, self._command = Static(classes="note"), Static(classes="command")

    def body(self) -> ComposeResult:
        yield Grid(*(labelled(name.replace("_", "-"), field) for name, field in self._fields.items()), classes="form")
        yield from (self._help, self._command)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for each in fields(Settings):
            if each.name == event.widget.id:
                self._help.update(plain(each.metadata["help"], "dim"))

    def on_input_changed(self) -> None:
        self._validated()

    def on_select_changed(self) -> None:
        self._validated()

    def on_input_submitted(self) -> None:
        self.accept()

    def accept(self) -> None:
        if settings := self._validated():
            self.answer(settings)

    def _validated(self) -> Settings | None:
        settings = None
        try:
            settings = self._read()
            command = shlex.join(["pinf-tui", "analyze", *filter(None, [self._network])])
            self._command.update(plain(f"$ {command} {settings.options()}"))
        except InvalidSettings as error:
            self._command.update(plain(in_app_terms(str(error)), "bold"))
        self._command.set_class(settings is None, "error")
        self.query_one("#accept", Button).disabled = settings is None
        return settings

    def _read(self) -> Settings:
        values: dict[str, Any] = {name: str(field.value).strip() for name, field in self._fields.items()}
        try:
            values["exclude"] = shlex.split(values["exclude"])
        except ValueError:
            raise InvalidSettings("--exclude has an open quote. Separate names by spaces, as in a shell.") from None
        values |= {"rho": values["rho"].replace(",", " ").split(), "exact": values["exact"] == "yes"}
        return Settings(**{name: value for name, value in values.items() if value != ""})


def _field_for(setting: Any, value: Any) -> Input | Select[str]:
    if isinstance(value, bool):
        return choice(("no", "yes"), "yes" if value else "no", setting.name)
    if setting.metadata["choices"]:
        return choice(setting.metadata["choices"], value, setting.name)
    text = shlex.join(map(str, value)) if isinstance(value, tuple) else "" if value is None else str(value)
    return Field(text, str(setting.default) if isinstance(setting.default, int) else "", id=setting.name)
