"""Participants in order of weight, with the trajectory of the one under the cursor, and its forecast."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.wording import TextRows
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.result import Ranked, ranking_settings
from pinf_tui.forecast.stored import ranking, trajectory
from pinf_tui.ui import charts
from pinf_tui.ui.flows.frontend import Frontend
from pinf_tui.ui.look import Look, one_line
from pinf_tui.ui.page.paged_list import PagedList
from pinf_tui.ui.panes.pane import why_not_analysed
from pinf_tui.ui.rows import Row
from pinf_tui.ui.widgets.chart import Chart
from pinf_tui.ui.widgets.fields import labelled
from pinf_tui.ui.widgets.plot import Plot
from pinf_tui.ui.worker import Call


class ParticipantsSection(PagedList[Ranked]):
    NAME = "Participants"
    KEYS = "/ search  n b page  o order"
    HELP = """\
arrival: the snapshot of the participant's first edge.
gain: all that it has gained so far.
typical: what the average participant has gained by the same age.
W: its weight. The model's gain at each age is W times H. The pooled W allows for age, and the paper's W favours \
early arrivals. With several roles there is one W for each.
forecast: its expected gain while the network grows by a quarter, spread evenly over those snapshots. The range \
beside it should hold the true gain four times in five. The Forecast section tests that on this network."""
    BINDINGS = [
        Binding("o", "order", "Rank by gain for the age, or by the paper's W", show=False),
        Binding("x", "toggle_x", "Ages on a log or linear scale", show=False),
    ]

    def __init__(self, frontend: Frontend, look: Look, row: Row) -> None:
        super().__init__(frontend, look, row)
        # On a log axis the forecast would be a few dots at the end.
        self._plot, self._outlook = Plot(log_x=False, log_y=False), Static()
        self._estimator_given = self.shown.estimator_given
        self._has_forecast = False

    def compose(self) -> ComposeResult:
        yield from (labelled("search", self.search), self.table, self.note, self._plot, self._outlook)

    def show(self) -> None:
        if self.row.analysis is None:
            self.say(why_not_analysed(self.row))
            return
        self.settings = ranking_settings(self.row.analysis, self._estimator_given)
        self.say("Loading…")
        self.load_first_page()

    def export_request(self) -> ExportRequest:
        return ExportRequest("weights", (self.row.name,), self.settings)

    def page_call(self, search: str, start: int, count: int) -> Call[tuple[list[Ranked], int]]:
        return Call(ranking, self.row.name, self.settings, search, start, count)

    def as_text(self, items: list[Ranked]) -> TextRows:
        self._plot.show(Chart("", []), self.look)
        self._outlook.update("")
        return forecast_words.ranking_table(items, self.settings.roles)

    def caption(self) -> str:
        return forecast_words.ranking_caption(self.settings, self.row.lifetime)

    def action_order(self) -> None:
        self._estimator_given, self.items = not self._estimator_given, []
        self.workers.cancel_group(self, "plot")
        self.show()

    def action_toggle_x(self) -> None:
        self._plot.toggle_x()

    def on_data_table_row_highlighted(self) -> None:
        if self.items:
            self._load_trajectory(self.items[self.table.cursor_row])

    @work(group="plot", exclusive=True)
    async def _load_trajectory(self, ranked: Ranked) -> None:
        """The first forecast takes as long as an analysis, so the past is drawn before it."""
        for with_forecast in (True,) if self._has_forecast else (False, True):
            call = Call(trajectory, self.row.name, self.settings, ranked, with_forecast)
            if (found := await self.ask_while_typing(call, self._outlook)) is None:
                return
            self._plot.show(charts.trajectory_chart(ranked.participant, found, self.settings), self.look)
            self._outlook.update(one_line(forecast_words.outlook(found)))
        self._has_forecast = True
