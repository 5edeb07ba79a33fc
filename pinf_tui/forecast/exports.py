"""Each participant's expected gain, the largest first."""

from typing import NamedTuple

from pinf_tui.core.exports import ExportKind, ExportRequest, Queries, columns_of
from pinf_tui.core.keys import Kind
from pinf_tui.core.session import Session
from pinf_tui.forecast import words
from pinf_tui.forecast.stored import forecast_and_table, titles_table
from store.queries import tables
from store.quoting import literal
from store.workspace.records import Network


class ForecastRow(NamedTuple):
    network: str
    participant: str
    gain: int
    typical: float | None
    forecast: float
    low: int
    high: int
    percentile: float | None
    name: str | None


def _forecast_table(session: Session, request: ExportRequest) -> Queries:
    def query(network: Network) -> str:
        forecast, table = forecast_and_table(session, network, request.settings, request.horizon)
        session.report_scope(network, [text for _, text in words.summary(forecast)])
        rows = tables.with_titles(table, network, titles_table(session, network))
        return f"select {literal(network.name)} as network, * from {rows} {tables.best_first(network, 'forecast')}"

    return Queries(columns_of(ForecastRow), query)


FORECAST = ExportKind("each participant's expected gain", _forecast_table, Kind.FORECAST.stages, options=("horizon",))
