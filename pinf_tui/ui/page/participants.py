"""Participants in order of rank, with the trajectory of the one under the cursor, and its forecast."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.settings import Settings
from pinf_tui.core.wording import TextRows
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.result import FittedGains, Ranked, Trajectory, applicable, ranks_by_weight
from pinf_tui.forecast.stored import ranking, trajectory
from pinf_tui.ui.dialogs.frontend import Frontend
from pinf_tui.ui.look import Look, plain
from pinf_tui.ui.page.section import PagedList
from pinf_tui.ui.rows import Row
from pinf_tui.ui.widgets.chart import Chart, Series
from pinf_tui.ui.widgets.fields import labelled
from pinf_tui.ui.widgets.plot import Plot
from pinf_tui.ui.worker import Call


class ParticipantsSection(PagedList[Ranked]):
    NAME = "Participants"
    KEYS = "/ search  n b page  o order"
    HELP = "\n".join(
        [
            *forecast_words.legend(*forecast_words.RANKING_COLUMNS, "W"),
            "The plot shows the gain so far, and continues into the forecast for a quarter as many edges again. "
            "The Forecast section tests that on this network.",
        ]
    )
    BINDINGS = [Binding("o", "order", "Rank against the peers, or by the paper's W", show=False)]

    def __init__(self, frontend: Frontend, look: Look, row: Row) -> None:
        super().__init__(frontend, look, row)
        self._plot, self._outlook = Plot(log_x=False, log_y=False), Static()
        self._has_forecast = False

    def compose(self) -> ComposeResult:
        yield from (labelled("search", self.search), self.table, self.note, self._plot, self._outlook)

    def show(self) -> None:
        self.say("Loading…")
        self.load_first_page()

    def export_request(self) -> ExportRequest:
        if ranks_by_weight(self.settings):
            return ExportRequest("weights", (self.row.name,), self.settings)
        return ExportRequest("forecast", (self.row.name,), applicable(self.settings) or self.settings)

    def page_call(self, search: str, start: int, count: int) -> Call[tuple[list[Ranked], int]]:
        return Call(ranking, self.row.name, self.settings, search, start, count)

    def as_text(self, items: list[Ranked]) -> TextRows:
        self._plot.show(Chart("", []), self.look)
        self._outlook.update("")
        return forecast_words.ranking_table(items)

    def caption(self) -> str:
        return forecast_words.ranking_caption(self.items)

    def action_order(self) -> None:
        estimator = None if self.settings.asked("estimator") else "paper"
        self.settings, self.items = Settings.of(**{**self.settings.changed(), "estimator": estimator}), []
        self.workers.cancel_group(self, "plot")
        self.show()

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
            chart = _in_time(ranked, found) if isinstance(found, Trajectory) else _by_age(ranked, found)
            self._plot.show(chart, self.look)
            self._outlook.update(plain(f"{forecast_words.peers(ranked)} {forecast_words.outlook(found)}".strip()))
        self._has_forecast = True


def _in_time(ranked: Ranked, found: Trajectory) -> Chart:
    dates = dict(zip(found.times, found.dates, strict=True))
    series = [Series("gain", found.gain, 0, at=found.times)]
    if found.typical:
        series.append(Series("typical", found.typical, 1, at=found.times))
    if found.projection and found.outcome:
        now, gain, end = found.times[-1], found.gain[-1], found.times[-1] + found.projection.duration
        expected, low, high = ([gain, gain + each] for each in found.outcome)
        series.append(Series("forecast", expected, 2, (low, high), at=[now, end]))
        dates[end] = f"+{forecast_words.horizon(found.projection)}"
    title = f"{forecast_words.who(ranked)}: {ranked.basis.noun}s so far"
    return Chart(title, series, forecast_words.INTERVAL, list(dates.items()), dates.__getitem__, axis="date")


def _by_age(ranked: Ranked, found: FittedGains) -> Chart:
    measure = "gain ÷ participants at arrival" if ranked.basis.estimator == "paper" else "gain"
    series = [Series("actual", found.actual, 0), Series("model, W × H", found.fitted, 1)]
    return Chart(f"{forecast_words.who(ranked)}: {measure}, by age in snapshots", series)
