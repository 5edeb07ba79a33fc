"""Cohorts, or the groups of an attribute, compared at one age."""

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, VerticalScroll
from textual.widgets import Input, Select, Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.datasets import attributes
from pinf_tui.datasets.result import Attributes
from pinf_tui.groups import words as group_words
from pinf_tui.groups.result import Grouping, Groups, applicable
from pinf_tui.groups.stored import compare_groups, default_groups, groupings
from pinf_tui.ui import charts
from pinf_tui.ui.dialogs.dialog import FieldsDialog
from pinf_tui.ui.flows.frontend import Frontend
from pinf_tui.ui.look import COLOURS, Look, one_line, plain, text_table
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.rows import Row
from pinf_tui.ui.widgets.fields import Field, labelled
from pinf_tui.ui.widgets.plot import Plot
from pinf_tui.ui.worker import Call

_NO_GROUPINGS = "Its times are plain numbers, so it has no cohorts. Press a to give its participants attributes."
_ATTRIBUTES_NOTE = "A table with a row for each participant, whose first column is the id. It replaces any earlier one."


class GroupsSection(Section):
    NAME = "Groups"
    KEYS = "g groups  h horizon  a attributes"
    NEEDS_EDGES = True
    HELP = """\
Groups are cohorts, who arrived in one period, or those who share an attribute. They are compared at one age.

horizon: that age, such as 90d or 1y.
size: the members who were observed for that long.
gain, 95%: their mean gain by that age, and its interval.
retained: the share who still gained in the second half of it.
p: how often shuffled labels differ as much from the rest. Under 0.05, chance is an unlikely cause.
cosine, p_curve: how like the rest's H the group's is (1 is the same), and the p of that.
by age, H: the group's curve, from young (left) to old."""
    BINDINGS = [
        Binding("g", "choose", "Choose the groups", show=False),
        Binding("h", "horizon", "Set the horizon", show=False),
        Binding("a", "attributes", "Add or replace the participants' attributes", show=False),
        Binding("v", "view", "For an attribute, draw H or the gains in real time", show=False),
    ]

    def __init__(self, frontend: Frontend, look: Look, row: Row) -> None:
        super().__init__(frontend, look, row)
        self._choice: Select[Grouping] = Select([], prompt="none", id="grouping", compact=True)
        self._horizon = Field(placeholder=self.horizon_hint, id="horizon")
        self._text, self._plot = Static(), Plot()
        self._found: Groups | None = None
        self._draws_h = True

    def compose(self) -> ComposeResult:
        yield Grid(labelled("groups by", self._choice), labelled("horizon", self._horizon), classes="form")
        yield from (self.note, VerticalScroll(self._text, classes="first"), self._plot)

    def show(self) -> None:
        if self._found is None:
            self._offer_groupings()

    def export_request(self) -> ExportRequest:
        chosen, horizon = self._choice.selection or Grouping("year"), self._horizon.value.strip() or None
        names = (self.row.name,)
        return ExportRequest(
            "groups", names, self.settings, cohorts=chosen.cohorts, group=chosen.group, horizon=horizon
        )

    def action_choose(self) -> None:
        self._choice.focus()
        self._choice.action_show_overlay()

    def action_horizon(self) -> None:
        self._horizon.focus()

    def action_view(self) -> None:
        self._draws_h = not self._draws_h
        self._draw()

    def action_attributes(self) -> None:
        def chosen(path: str | None) -> None:
            if path:
                # A job, since it must go on when the user leaves this section.
                self.frontend.queue(title, Call(attributes.set_attributes, self.row.name, path), self._attributes_added)

        title = f"Attributes of {self.row.name}"
        self.app.push_screen(FieldsDialog(title, {"file": ""}, _ATTRIBUTES_NOTE, str.strip, paths=["file"]), chosen)

    def _attributes_added(self, summary: Attributes | None) -> None:
        if summary:
            self.frontend.tell("; ".join(summary.describe()))
        self._found = None
        if self.is_attached and self.display:
            self.show()

    @on(Select.Changed)
    @on(Input.Submitted)
    def _choice_changed(self) -> None:
        self.take_focus()
        if self._choice.selection:
            self._compare()

    @work(exclusive=True)
    async def _offer_groupings(self) -> None:
        """It starts with an attribute if there is one, else with cohorts of a period that gives a few."""
        self.say("Comparing…")
        if (offered := await self.ask(Call(groupings, self.row.name))) is None:
            return
        first = next((each for each in offered if each.group), None)
        if offered and first is None:
            defaults = await self.ask(Call(default_groups, self.row.name, self.settings))
            first = defaults[0].grouping if defaults else offered[0]
        with self.prevent(Select.Changed):
            self._choice.set_options((one_line(each.title), each) for each in offered)
            self._choice.value = first or Select.NULL
        if first:
            self._compare()
        else:
            self.say(_NO_GROUPINGS, "bold")

    @work(exclusive=True)
    async def _compare(self) -> None:
        self._found = None
        self._draw()
        if chosen := self._choice.selection:
            self.say("Comparing…")
            settings, horizon = applicable(self.settings, chosen.cohorts), self._horizon.value.strip() or None
            options = {"cohorts": chosen.cohorts, "group": chosen.group, "horizon": horizon}
            self._found = await self.ask(Call(compare_groups, self.row.name, settings, **options))
            self._draw()

    def _draw(self) -> None:
        found = self._found
        self._plot.display = found is not None
        if found is None:
            self._text.update("")
            return
        largest = sorted(found.groups, key=lambda group: -group.participants)[:COLOURS]
        drawn = [group for group in found.groups if group in largest]
        notes = group_words.notes(found)
        if len(drawn) < len(found.groups):
            notes.append(f"The plot has the {len(drawn)} largest groups.")
        self.say(group_words.headline(found), "bold")
        parts = [plain(" ".join(group_words.findings(found))), text_table(group_words.table(found))]
        self._text.update(Text("\n").join([*parts, plain("\n".join(notes), "dim")]))
        of_h = self._draws_h and any(group.h for group in drawn)
        self._plot.show(charts.groups_chart(found, drawn, of_h=of_h), self.look)
