"""The settings of the analysis, with one field for each field of `Settings`, grouped by stage."""

import shlex
from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid
from textual.widgets import Button, Input, Label, Select, Static

from pinf_tui.core.errors import InvalidSettings, option_name
from pinf_tui.core.settings import CHOSEN_BY, SETTING_FIELDS, Settings, Stage
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.look import explained, plain
from pinf_tui.ui.shown_networks import is_slow
from pinf_tui.ui.widgets.fields import Field, as_text, choice, labelled, show_problem, words_of

_GROUPS = {
    "How time is cut": Stage.SNAPSHOTS,
    "Which edges count": Stage.SELECTION,
    "What is measured": Stage.INFLUENCE | Stage.ALIGNMENT,
    "The curve H": Stage.FIT | Stage.DISPLAY,
    "Testing H on subsets": Stage.RESAMPLING | Stage.DRAWS,
}
_AUTOMATIC = "automatic"
_SLOW = "This can be slow, so it starts on the selected or marked networks only."


class SettingsDialog(Dialog[Settings]):
    ACCEPT = "Apply"
    KEYS = "tab moves  enter applies  ctrl+r resets  esc cancels"
    BINDINGS = [Binding("ctrl+r", "reset", show=False)]

    def __init__(self, settings: Settings, network: str | None) -> None:
        super().__init__("Settings")
        self._network = network
        self._fields = {each.name: _field_for(each, _text_of(settings, each)) for each in SETTING_FIELDS}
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
                self._help.update(explained(each.metadata["help"], "dim"))

    @on(Input.Changed)
    @on(Select.Changed)
    def _field_changed(self) -> None:
        self._validated()

    def on_input_submitted(self) -> None:
        self.accept()

    @on(Button.Pressed, "#reset")
    def action_reset(self) -> None:
        for each in SETTING_FIELDS:
            self._fields[each.name].value = _text_of(Settings(), each)

    def accept(self) -> None:
        if settings := self._validated():
            self.answer(settings)

    def _validated(self) -> Settings | None:
        settings = None
        try:
            settings = self._read()
        except InvalidSettings as error:
            named = [*error.options, *(name for name in self._fields if option_name(name) in str(error))]
            show_problem(self._fields[named[0] if named else "snapshots"], error)
        else:
            show_problem(self._fields["snapshots"], None)
            command = shlex.join(["pinf-tui", "analyze", *filter(None, [self._network])])
            lines = [f"$ {command} {settings.options()}"]
            self._command.update(plain("\n".join([*lines, _SLOW] if is_slow(settings) else lines)))
            for name, field in self._fields.items():
                field.disabled = settings.lacks_for(name) is not None
        self._command.display = self._help.display = settings is not None
        self.query_one("#accept", Button).disabled = settings is None
        return settings

    def _read(self) -> Settings:
        values: dict[str, Any] = {name: str(field.value).strip() for name, field in self._fields.items()}
        for each in SETTING_FIELDS:
            if isinstance(each.default, bool):
                values[each.name] = values[each.name] == "yes"
        values["rho"] = values["rho"].replace(",", " ").split()
        values["exclude"] = words_of(values["exclude"], "exclude")
        given = {name: value for name, value in values.items() if value not in ("", [], _AUTOMATIC)}
        return Settings.of(**given).only(Stage.ALL)


def _text_of(settings: Settings, setting: Any) -> str:
    value = settings.asked(setting.name) if setting.name in CHOSEN_BY else getattr(settings, setting.name)
    return _AUTOMATIC if value is None and setting.metadata["choices"] else as_text(value)


def _field_for(setting: Any, text: str) -> Input | Select[str]:
    choices = ("no", "yes") if isinstance(setting.default, bool) else setting.metadata["choices"]
    if choices:
        return choice([_AUTOMATIC, *choices] if setting.name in CHOSEN_BY else choices, text, setting.name)
    return Field(text, as_text(setting.default), id=setting.name)
