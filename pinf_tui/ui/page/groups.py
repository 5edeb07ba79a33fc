"""Cohorts, or the groups of an attribute, compared at one age."""

from dataclasses import asdict, replace
from typing import Any

from rich import console
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, VerticalScroll
from textual.widgets import Input, Select, Static

from pinf_tui.core import durations
from pinf_tui.core.exports import ExportRequest
from pinf_tui.datasets import attributes
from pinf_tui.datasets.result import Attributes
from pinf_tui.groups import words as group_words
from pinf_tui.groups.result import Group, Grouping, Groups, applicable
from pinf_tui.groups.stored import compare_groups, default_groups, groupings
from pinf_tui.ui import charts
from pinf_tui.ui.dialogs.dialog import FieldsDialog
from pinf_tui.ui.dialogs.frontend import Frontend
from pinf_tui.ui.look import COLOURS, ORDERED_COLOURS, Look, folding_table, one_line, plain
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.rows import Row
from pinf_tui.ui.widgets.chart import Chart, Series
from pinf_tui.ui.widgets.fields import Field, labelled
from pinf_tui.ui.widgets.plot import Plot
from pinf_tui.ui.worker import Call

_INTRODUCTION = """\
Groups are cohorts, who arrived in one period, or those who share an attribute. They are compared at one age, the \
horizon, such as 90d or 1y. To compare arrivals before and after a date, press d and type it, or several with commas."""
_SMOOTHING = 4
_WIDTH_FOR_SPARKLINES = 100
_NO_GROUPINGS = "Its times are plain numbers. Press d to give the times at which cohorts start, or a to add attributes."
_ATTRIBUTES_NOTE = "A table with a row for each participant, whose first column is the id. It replaces any earlier one."


class GroupsSection(Section):
    NAME = "Groups"
    KEYS = "g groups  d dates  h horizon  a attributes"
    NEEDS_EDGES = True
    HELP = "\n".join([_INTRODUCTION, "", *group_words.glossary()])
    BINDINGS = [
        Binding("g", "choose", "Choose the groups", show=False),
        Binding("d", "dates", "Compare arrivals before and after dates", show=False),
        Binding("h", "horizon", "Set the horizon", show=False),
        Binding("a", "attributes", "Add or replace the participants' attributes", show=False),
        Binding("v", "view", "For an attribute, draw H or the gains in real time", show=False),
    ]

    def __init__(self, frontend: Frontend, look: Look, row: Row) -> None:
        super().__init__(frontend, look, row)
        self._choice: Select[Grouping] = Select([], prompt="none", id="grouping", compact=True)
        self._horizon = Field(placeholder=self.horizon_hint, id="horizon")
        self._dates = Field(placeholder="such as 2015-01-01", id="dates")
        self._text, self._plot = Static(), Plot()
        self._found: Groups | None = None
        self._draws_h = True

    def compose(self) -> ComposeResult:
        fields = {"groups by": self._choice, "horizon": self._horizon, "or split at": self._dates}
        yield Grid(*(labelled(label, field) for label, field in fields.items()), classes="form")
        yield from (self.note, VerticalScroll(self._text, classes="first"), self._plot)

    def show(self) -> None:
        if self._found is None:
            self._offer_groupings()

    def export_request(self) -> ExportRequest:
        return ExportRequest("groups", (self.row.name,), self.settings, **self._options())

    def _options(self) -> dict[str, Any]:
        """Dates go before the choice from the list."""
        chosen, dates = self._choice.selection or Grouping("year"), self._dates.value.strip()
        grouping = {"cohorts": dates, "group": None} if dates else asdict(chosen)
        return grouping | {"horizon": self._horizon.value.strip() or None}

    def action_choose(self) -> None:
        self._choice.focus()
        self._choice.action_show_overlay()

    def action_dates(self) -> None:
        self._dates.focus()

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
        self._found, self._dates.value = None, ""
        if self.is_attached and self.display:
            self.show()

    @on(Select.Changed)
    def _choice_changed(self) -> None:
        self._dates.value = ""
        self._submitted()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.take_focus()
        self._compare()

    @work(group="offer", exclusive=True)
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
        if self._dates.value and self._dates.has_focus:
            # The user is typing dates already, and Enter will compare.
            self.say("")
        elif first or self._dates.value:
            self._compare()
        else:
            self.say(_NO_GROUPINGS, "bold")

    @work(exclusive=True)
    async def _compare(self) -> None:
        self._found = None
        self._draw()
        if self._choice.selection or self._dates.value.strip():
            self.say("Comparing…")
            options = self._options()
            settings = applicable(self.settings, options["cohorts"])
            self._found = await self.ask(Call(compare_groups, self.row.name, settings, **options))
            self._draw()

    def _draw(self) -> None:
        found = self._found
        self._plot.display = found is not None
        if found is None:
            self._text.update("")
            return
        drawn, notes = _to_draw(found), group_words.notes(found)
        if len(drawn) < len(found.groups):
            notes.append(f"The plot has {len(drawn)} of the {len(found.groups)} groups.")
        self.say(group_words.headline(found), "bold")
        rows = [row if self.app.size.width >= _WIDTH_FOR_SPARKLINES else row[:-1] for row in group_words.table(found)]
        parts = plain(" ".join(group_words.findings(found))), folding_table(rows)
        self._text.update(console.Group(*parts, plain("\n".join(notes), "dim")))
        of_h = self._draws_h and any(group.h for group in drawn)
        self._plot.show(_chart(found, drawn, of_h=of_h), self.look)


def _to_draw(found: Groups) -> list[Group]:
    """As many as there are colours: cohorts from first to last, or an attribute's largest groups."""
    if found.grouping.cohorts:
        return [found.groups[index] for index in group_words.spaced(len(found.groups), ORDERED_COLOURS)]
    largest = sorted(found.groups, key=lambda group: -group.participants)[:COLOURS]
    return [group for group in found.groups if group in largest]


def _chart(found: Groups, drawn: list[Group], *, of_h: bool) -> Chart:
    if of_h:
        series = [Series(group.name, group.h, colour) for colour, group in enumerate(drawn) if group.h]
        return Chart(charts.h_title(found.settings), series, smoothing=_SMOOTHING)
    ages = list(map(durations.middle_age, found.ages, found.ages[1:]))
    curves, unit = group_words.rates(found, drawn)
    series = [
        Series(group_words.marked_name(group), curves[colour], colour, at=ages)
        for colour, group in enumerate(drawn)
        if group.rates
    ]
    if found.grouping.cohorts and len(series) > 2:
        series = [replace(each, lateness=place / (len(series) - 1)) for place, each in enumerate(series)]
    title = f"{unit} per member, by age"
    return replace(charts.real_time_chart(series, found.unit), title=title) if series else Chart(title, [])
