"""Forecasts, rankings and trajectories: from the stored results where they exist, else computed and stored."""

from dataclasses import replace
from pathlib import Path

from pinf_tui.core import durations
from pinf_tui.core.atlas import own_network
from pinf_tui.core.errors import PinfError
from pinf_tui.core.failures import workflow
from pinf_tui.core.keys import Kind, key, weight_column
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse_network, cells_table, snapshot_table, weights_table
from pinf_tui.forecast.result import (
    BY_AGE,
    DEFAULT_GROWTH,
    Expected,
    Forecast,
    Outcome,
    Projection,
    Ranked,
    Trajectory,
    applicable,
    check_settings,
    typical_gains,
)
from store import timeline
from store.queries import tables
from store.queries.tables import Page
from store.workspace.records import Network

_SIMILAR_NAMES = 5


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
    from pinf_tui.forecast import compute

    with session.reading(network) as engine:
        return compute.page_of(engine, table, network, Page(search, start, count))


def forecast_network(session: Session, network: Network, settings: Settings, horizon: str | None = None) -> Forecast:
    duration, key_ = _checked(network, settings, horizon)
    if stored := session.results(network).get(key_):
        projection = Projection.from_json(stored)
    else:
        from pinf_tui.forecast import compute

        projection = compute.store_forecast(session, network, settings, duration, key_)[0]
    return Forecast(network.name, settings, projection)


def forecast_table(session: Session, network: Network, settings: Settings, horizon: str | None = None) -> Path:
    """A Parquet file of (id, gain, typical, forecast, low, high)."""
    duration, key_ = _checked(network, settings, horizon)
    if stored := session.results(network).table(key_):
        return stored
    from pinf_tui.forecast import compute

    return compute.store_forecast(session, network, settings, duration, key_)[1]


def _checked(network: Network, settings: Settings, horizon: str | None) -> tuple[float | None, str]:
    """The horizon in the network's unit of age, and the key of the results."""
    check_settings(settings)
    unit, _ = timeline.age_unit(network.report.time_unit)
    duration = None if horizon is None else float(durations.parse_horizon(horizon, unit))
    return duration, key(Kind.FORECAST, settings, duration)


@workflow
def ranking(
    session: Session, name: str, settings: Settings, search: str = "", start: int = 0, count: int = 100
) -> tuple[list[Ranked], int]:
    """One page, and the number of participants that match. `ranking_settings` chooses the estimator."""
    network = own_network(session, name, "participants")
    roles = len(analyse_network(session, network, settings, resample=False).h)
    weights = [weight_column(settings.estimator, role) for role in range(roles)]
    one_role = analyse_network(session, network, replace(settings, roles=1), resample=False).fit
    with session.reading(network) as engine:
        table, page = weights_table(session, network, settings), tables.Page(search, start, count)
        rows, found = tables.ranking(engine, table, network, " + ".join(weights), ["arrival", "gain", *weights], page)
        curve = one_role.curves.get(BY_AGE)
        typical = typical_gains(curve.h[0], one_role.observed, tables.total_gain(engine, table)) if curve else None
    ranked = [
        Ranked(rank, id_, participant, arrival, w, gain, typical[arrival - settings.burn_in] if typical else None)
        for rank, id_, participant, arrival, gain, *w in rows
    ]
    return ranked, found


def find_participant(session: Session, name: str, settings: Settings, participant: str) -> Ranked:
    matches, _ = ranking(session, name, settings, participant, count=_SIMILAR_NAMES)
    if matches and matches[0].participant == participant:
        return matches[0]
    lines = [f"{name} has no fitted participant {participant!r}."]
    if settings.since or settings.burn_in:
        lines.append("Those from before --since, or of the --burn-in, are not fitted.")
    if matches:
        lines.append(f"Names that contain it: {', '.join(each.participant for each in matches)}.")
    raise PinfError(" ".join(lines))


@workflow
def trajectory(
    session: Session, name: str, settings: Settings, participant: Ranked, with_forecast: bool = True
) -> Trajectory:
    """The first forecast of a network takes about as long as its first analysis."""
    network = own_network(session, name, "participants")
    analysis = analyse_network(session, network, settings, resample=False)
    h = analysis.h
    with session.reading(network) as engine:
        cells = tables.trajectory(engine, cells_table(session, network, settings), participant.id)
    in_gains = not settings.fits_m_star
    actual = [0.0] * (len(h[0]) + settings.burn_in - participant.arrival)
    for age, gain, value in cells:
        actual[age] = float(gain if in_gains else value)
    roles = list(zip(participant.weights, h, strict=True))
    fitted = [sum(w * curve[age] for w, curve in roles) for age in range(len(actual))]

    followed = applicable(settings, analysis.fit.edges)
    # Without a gain, nothing says how a participant's gains scale to M*.
    if not with_forecast or followed is None or not (in_gains or cells):
        return Trajectory(actual, fitted)
    table = forecast_table(session, network, followed)
    with session.reading(network) as engine:
        outcome = Outcome(*tables.row_of(engine, table, participant.id, list(Outcome._fields)))
    ahead = outcome.forecast if in_gains else outcome.forecast * sum(actual) / participant.gain
    snapshots = _snapshots_ahead(session, network, settings)
    return Trajectory(actual, fitted, [ahead / snapshots] * snapshots, outcome)


def _snapshots_ahead(session: Session, network: Network, settings: Settings) -> int:
    """How many of the user's snapshots the default horizon fills, at the pace of the latest ones."""
    if settings.split == "edges":
        return max(round(DEFAULT_GROWTH * settings.snapshots), 1)
    edges = snapshot_table(session, network, settings).edges
    to_come, snapshots = DEFAULT_GROWTH * sum(edges), 0
    while to_come > 0:
        snapshots += 1
        to_come -= edges[-snapshots]
    return snapshots
