"""A network's forecast: from the stored results where they exist, else computed and stored."""

from pathlib import Path

from pinf_tui.model import durations
from pinf_tui.model.forecast import Expected, Forecast, Projection, check_settings
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.naming import own_network
from pinf_tui.workflows.on_demand import forecasts
from pinf_tui.workflows.session import Session
from store import timeline
from store.records import Network
from store.tables import Page


@workflow
def forecast(session: Session, name: str, settings: Settings, horizon: str | None = None) -> Forecast:
    """`horizon` is a duration such as "90d". Without it, the network grows by a quarter."""
    return forecast_network(session, own_network(session, name, "forecast"), settings, horizon)


@workflow
def expected_gains(
    session: Session,
    name: str,
    settings: Settings,
    horizon: str | None = None,
    search: str = "",
    start: int = 0,
    count: int = 100,
) -> tuple[list[Expected], int]:
    """One page, the largest forecast first, and the number of participants that match."""
    network = own_network(session, name, "forecast")
    projection = forecast_network(session, network, settings, horizon).projection
    if not search and min(start + count, projection.participants) <= len(projection.leaders):
        return projection.leaders[start : start + count], projection.participants
    table = forecast_table(session, network, settings, horizon)
    with session.reading(network) as engine:
        return forecasts.page_of(engine, table, network, Page(search, start, count))


def forecast_network(session: Session, network: Network, settings: Settings, horizon: str | None = None) -> Forecast:
    duration, key_ = _checked(network, settings, horizon)
    if stored := session.results(network).get(key_):
        projection = Projection.from_json(stored)
    else:
        projection = forecasts.store_forecast(session, network, settings, duration, key_)[0]
    return Forecast(network.name, settings, projection)


def forecast_table(session: Session, network: Network, settings: Settings, horizon: str | None = None) -> Path:
    """A Parquet file of (id, gain, typical, forecast, low, high)."""
    duration, key_ = _checked(network, settings, horizon)
    return (
        session.results(network).table(key_) or forecasts.store_forecast(session, network, settings, duration, key_)[1]
    )


def _checked(network: Network, settings: Settings, horizon: str | None) -> tuple[float | None, str]:
    """The horizon in the network's unit of age, and the key of the results."""
    check_settings(settings)
    unit, _ = timeline.age_unit(network.report.time_unit)
    duration = None if horizon is None else float(durations.parse_horizon(horizon, unit))
    return duration, key(Kind.FORECAST, settings, duration)
