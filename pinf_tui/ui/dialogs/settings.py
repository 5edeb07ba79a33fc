"""The settings of the analysis, with one field for each field of `Settings`, grouped by stage."""

import shlex
from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid
from textual.widgets import Button, Input, Label, Select, Static

from pinf_tui.core.errors import InvalidSettings
from pinf_tui.core.settings import SETTING_FIELDS, Settings, Stage
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.look import plain
from pinf_tui.ui.shown_networks import is_slow
from pinf_tui.ui.widgets.fields import Field, choice, labelled

_GROUPS = {
    "How time is cut": Stage.SNAPSHOTS,
    "Which edges count": Stage.SELECTION,
    "What is measured": Stage.INFLUENCE | Stage.ALIGNMENT,
    "The curve H": Stage.FIT | Stage.DISPLAY,
    "Testing H on subsets": Stage.RESAMPLING | Stage.DRAWS,
}
_SLOW = "This can be slow, so it starts on the selected or marked networks only."


class SettingsDialog(Dialog[Settings]):
    ACCEPT = "Apply"
    KEYS = "tab moves  enter applies  ctrl+r resets  esc cancels"
    BINDINGS = [Binding("ctrl+r", "reset", show=False)]

    def __init__(self, settings: Settings, network: str | None) -> None:
        super().__init__("Settings")
        self._network = network
        self._fields = {each.name: _field_for(each, getattr(settings, each.name)) for each in SETTING_FIELDS}
        self._help, self._command = Static(classes="note"), Static(classes="command")

    def body(self) -> ComposeResult:
        for heading, stages in _GROUPS.items():
            names = [each.name for each in SETTING_FIELDS if each.metadata["stage"] in stages]
            yield Label(heading, classes="heading")
            yield Grid(*(labelled(name.replace("_", "-"), self._fields[name]) for name in names), classes="form")
        yield from (self._help, self._command)

    def buttons(self) -> ComposeResult:
        yield from super().buttons()
        yield Button("Reset", id="reset", compact=True)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for each in SETTING_FIELDS:
            if each.name == event.widget.id:
                self._help.update(plain(each.metadata["help"], "dim"))

    def on_input_changed(self) -> None:
        self._validated()

    def on_select_changed(self) -> None:
        self._validated()

    def on_input_submitted(self) -> None:
        self.accept()

    @on(Button.Pressed, "#reset")
    def action_reset(self) -> None:
        for each in SETTING_FIELDS:
            self._fields[each.name].value = _as_text(each.default)

    def accept(self) -> None:
        if settings := self._validated():
            self.answer(settings)

    def _validated(self) -> Settings | None:
        settings = None
        try:
            settings = self._read()
        except InvalidSettings as error:
            self._command.update(plain(str(error), "bold"))
        else:
            command = shlex.join(["pinf-tui", "analyze", *filter(None, [self._network])])
            lines = [f"$ {command} {settings.options()}"]
            self._command.update(plain("\n".join([*lines, _SLOW] if is_slow(settings) else lines)))
            for name, field in self._fields.items():
                field.disabled = settings.lacks_for(name) is not None
        self._command.set_class(settings is None, "error")
        self.query_one("#accept", Button).disabled = settings is None
        return settings

    def _read(self) -> Settings:
        values: dict[str, Any] = {name: str(field.value).strip() for name, field in self._fields.items()}
        for each in SETTING_FIELDS:
            if isinstance(each.default, bool):
                values[each.name] = values[each.name] == "yes"
        values["rho"] = values["rho"].replace(",", " ").split()
        try:
            values["exclude"] = shlex.split(values["exclude"])
        except ValueError:
            raise InvalidSettings("--exclude has an open quote. Separate names by spaces, as in a shell.") from None
        return Settings(**{name: value for name, value in values.items() if value not in ("", [])}).only(Stage.ALL)


def _as_text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case tuple():
            return shlex.join(map(str, value))
    return "" if value is None else str(value)


def _field_for(setting: Any, value: object) -> Input | Select[str]:
    choices = ("no", "yes") if isinstance(value, bool) else setting.metadata["choices"]
    if choices:
        return choice(choices, _as_text(value), setting.name)
    return Field(_as_text(value), _as_text(setting.default), id=setting.name)
