"""Each participant's expected gain, the largest first."""

from typing import NamedTuple

from pinf_tui.model import forecast_text
from pinf_tui.model.exports import ExportRequest
from pinf_tui.workflows.exports.kind import ExportKind, Queries, columns_of
from pinf_tui.workflows.forecasting import forecast_network, forecast_table
from pinf_tui.workflows.keys import Kind
from pinf_tui.workflows.session import Session
from store import tables
from store.quoting import literal
from store.records import Network


class Row(NamedTuple):
    network: str
    participant: str
    gain: int
    typical: float | None
    forecast: float
    low: int
    high: int


def table(session: Session, request: ExportRequest) -> Queries:
    def query(network: Network) -> str:
        forecast = forecast_network(session, network, request.settings, request.horizon)
        told = [f"Forecast for {forecast_text.horizon(forecast)}.", forecast_text.verdict(forecast.backtest)]
        session.report_scope(network, [*forecast.projection.scope, *told])
        stored = forecast_table(session, network, request.settings, request.horizon)
        rows = tables.with_names(stored, network, order="")
        return f"select {literal(network.name)} as network, * from {rows} {tables.best_first(network, 'forecast')}"

    return Queries(columns_of(Row), query)


KIND = ExportKind("each participant's expected gain", table, Kind.FORECAST.stages, options=("horizon",))
