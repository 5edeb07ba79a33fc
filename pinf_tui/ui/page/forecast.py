"""Who should gain most next, and how well the same method did on this network's past."""

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid
from textual.widgets import Input, Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.wording import TextRows
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.result import Expected, applicable
from pinf_tui.forecast.stored import expected_gains, forecast
from pinf_tui.ui.dialogs.frontend import Frontend
from pinf_tui.ui.look import Look, plain, topics
from pinf_tui.ui.page.section import PagedList
from pinf_tui.ui.rows import Row
from pinf_tui.ui.widgets.fields import Field, labelled
from pinf_tui.ui.worker import Call


class ForecastSection(PagedList[Expected]):
    NAME = "Forecast"
    KEYS = "h horizon  / search  n b page"
    HELP = "\n".join(
        [
            "horizon: how far ahead, such as 90d or 1y. Without one, the network grows by a quarter.",
            *forecast_words.legend(*forecast_words.FORECAST_COLUMNS),
            "Backtest: the same method, given only the earlier edges, against what really followed. A perfect "
            "forecast foresees 100% of the differences between participants, and one guess for all foresees none.",
        ]
    )
    BINDINGS = [Binding("h", "horizon", "Set the horizon", show=False)]

    def __init__(self, frontend: Frontend, look: Look, row: Row) -> None:
        super().__init__(frontend, look, row)
        # A centrality has no forecast. It is passed on, so that the refusal gives the reason.
        self.settings = applicable(self.settings) or self.settings
        self._horizon_field, self._summary = Field(placeholder=self.horizon_hint, id="horizon"), Static()
        self._horizon: str | None = None

    def compose(self) -> ComposeResult:
        yield self._summary
        yield Grid(labelled("horizon", self._horizon_field), labelled("search", self.search), classes="form")
        yield from (self.table, self.note)

    @on(Input.Submitted, "#horizon")
    def show(self) -> None:
        self._horizon = self._horizon_field.value.strip() or None
        self.stop()
        self.say("Forecasting…")
        self._load()

    def export_request(self) -> ExportRequest:
        return ExportRequest("forecast", (self.row.name,), self.settings, horizon=self._horizon)

    def page_call(self, search: str, start: int, count: int) -> Call[tuple[list[Expected], int]]:
        return Call(expected_gains, self.row.name, self.settings, self._horizon, search, start, count)

    def as_text(self, items: list[Expected]) -> TextRows:
        return forecast_words.leaders(items)

    def action_horizon(self) -> None:
        self._horizon_field.focus()

    @work(exclusive=True)
    async def _load(self) -> None:
        self.table.clear()
        self._summary.update("")
        if found := await self.ask(Call(forecast, self.row.name, self.settings, self._horizon)):
            self._summary.update(topics([(topic, plain(text)) for topic, text in forecast_words.summary(found)]))
            self.load_first_page()
