"""Forecasts, rankings and trajectories: from the stored results where they exist, else computed and stored."""

import re
from dataclasses import fields, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from pinf_tui.core import durations
from pinf_tui.core.atlas import own_network
from pinf_tui.core.errors import PinfError
from pinf_tui.core.failures import workflow
from pinf_tui.core.keys import Kind, key, weight_column
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings, Stage
from pinf_tui.curves.stored import analyse_network, cells_table, snapshot_table, weights_table
from pinf_tui.datasets.attributes import summary_of
from pinf_tui.forecast.result import (
    TOO_LITTLE_PAST,
    Basis,
    Expected,
    FittedGains,
    Forecast,
    Outcome,
    Projection,
    Ranked,
    Standing,
    Trajectory,
    applicable,
    check_settings,
    ranks_by_weight,
)
from store import timeline
from store.errors import Damaged
from store.queries import tables
from store.queries.tables import Page
from store.workspace import attributes
from store.workspace.records import Network

_SIMILAR_NAMES = 5
# The headings of attributes that name a participant, the best first: beside a name, a title is a job's.
_NAME_HEADINGS = (r"((full|display|screen|user).?)?name", r"((article|document|paper).?)?title")
# Those without peers come last, by gain.
_AHEAD_OF_PEERS = "lead desc, gain"


@workflow
def forecast(session: Session, name: str, settings: Settings, horizon: str | None = None) -> Forecast:
    """`horizon` is a duration such as "90d". Without it, the network grows by a quarter."""
    return forecast_and_table(session, own_network(session, name, "forecast"), settings, horizon)[0]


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
    found, table = forecast_and_table(session, network, settings, horizon)
    titles, projection = titles_table(session, network), found.projection
    if not search and not titles and min(start + count, projection.participants) <= len(projection.leaders):
        return projection.leaders[start : start + count], projection.participants
    with session.reading(network) as engine:
        named = tables.with_titles(table, network, titles)
        rows, matches = tables.ranking(engine, named, network, "forecast", Page(search, start, count))
    return [Expected(**row) for row in rows], matches


def forecast_and_table(
    session: Session, network: Network, settings: Settings, horizon: str | None = None
) -> tuple[Forecast, Path]:
    """The table is a Parquet file of (id, gain, typical, percentile, forecast, low, high)."""
    check_settings(settings)
    unit, _ = timeline.age_unit(network.report.time_unit)
    duration = None if horizon is None else float(durations.parse_horizon(horizon, unit))
    key_, results = key(Kind.FORECAST, settings, duration), session.results(network)
    values, table = results.get(key_), results.table(key_)
    if not values or not table:
        from pinf_tui.forecast import compute

        values, table = compute.store_forecast(session, network, settings, duration, key_)
        results.put(key_, values)
    return Forecast(network.name, settings, Projection.from_json(values)), table


def titles_table(session: Session, network: Network) -> Path | None:
    """A Parquet file of (id, name), where the attributes have a name or a title."""
    if not (path := attributes.find(session.workspace, network)):
        return None
    key_ = key(Kind.FORECAST, Settings(), "titles", path.name)
    if stored := session.results(network).table(key_):
        return stored
    try:
        columns = summary_of(session, network, path).columns
        names = (each for heading in _NAME_HEADINGS for each in columns if re.fullmatch(heading, each, re.IGNORECASE))
        if not (column := next(names, None)):
            return None
        from pinf_tui.forecast import compute

        return compute.store_titles(session, network, path, column, key_)
    except Damaged as error:
        session.notify(f"Names are not shown. {error}")
        return None


@workflow
def ranking(
    session: Session, name: str, settings: Settings, search: str = "", start: int = 0, count: int = 100
) -> tuple[list[Ranked], int]:
    """One page, and the number that match: by gain against the peers', unless the settings ask for W."""
    network = own_network(session, name, "participants")
    settings = _ranking_settings(session, network, settings)
    basis, table = _basis_and_table(session, network, settings)
    weights = [weight_column(basis.estimator, role) for role in range(settings.roles)] if basis.estimator else []
    starts = snapshot_table(session, network, settings).starts if weights else []
    named = tables.with_titles(table, network, titles_table(session, network))
    with session.reading(network) as engine:
        order = " + ".join(weights) or _AHEAD_OF_PEERS
        rows, matches = tables.ranking(engine, named, network, order, Page(search, start, count))

    def shown(arrival: Any) -> str:
        """Beside W, an arrival is a snapshot."""
        if starts:
            return tables.to_the_minute(starts[arrival])
        return tables.show_time(network, basis.span[1] - basis.span[0], arrival)

    def ranked(row: dict[str, Any]) -> Ranked:
        return Ranked(
            **{each.name: row[each.name] for each in fields(Standing)},
            arrived=shown(row["arrived"]) if row["peers"] else None,
            peers=row["peers"],
            peers_from=shown(row["peers_from"]),
            peers_to=shown(row["peers_to"]),
            weights=[row[each] for each in weights],
            basis=basis,
        )

    return list(map(ranked, rows)), matches


def _ranking_settings(session: Session, network: Network, settings: Settings) -> Settings:
    """A centrality goes by the pooled W where there is one, since the paper's mostly measures arriving early."""
    if not ranks_by_weight(settings):
        return settings.only(Stage.SELECTION | Stage.INFLUENCE | Stage.READING)
    curves = analyse_network(session, network, settings, resample=False).fit.curves
    return replace(settings, estimator="pooled") if "pooled" in curves and not settings.asked("estimator") else settings


def _basis_and_table(session: Session, network: Network, settings: Settings) -> tuple[Basis, Path]:
    by_weight, results = ranks_by_weight(settings), session.results(network)
    key_ = key(Kind.WEIGHTS if by_weight else Kind.FORECAST, settings, "peers", settings.estimator)
    values, table = results.get(key_), results.table(key_)
    if not values or not table:
        from pinf_tui.forecast import compute

        if by_weight:
            analyse_network(session, network, settings, resample=False).curve(settings.estimator)
            weights = weights_table(session, network, settings)
            values, table = compute.store_weight_ranking(session, network, settings, weights, key_)
        else:
            values, table = compute.store_ranking(session, network, settings, key_)
        results.put(key_, values)
    return Basis(**values), table


def find_participant(session: Session, name: str, settings: Settings, participant: str) -> Ranked:
    """By its id, or else by its name or title."""
    matches, _ = ranking(session, name, settings, participant, count=_SIMILAR_NAMES)
    if matches and matches[0].participant == participant:
        return matches[0]
    if len(namesakes := [each for each in matches if each.name == participant]) == 1:
        return namesakes[0]
    lines = [f"{name} has no ranked participant {participant!r}."]
    if matches:
        lines.append(f"These contain it: {', '.join(each.participant for each in matches)}.")
    elif ranks_by_weight(settings):
        lines.append("Those from before --since, or of the --burn-in, have no W.")
    else:
        lines += ranking(session, name, settings, count=1)[0][0].basis.scope
    raise PinfError(" ".join(lines))


@workflow
def trajectory(
    session: Session, name: str, settings: Settings, participant: Ranked, with_forecast: bool = True
) -> Trajectory | FittedGains:
    """For a row of `ranking`. The first forecast of a network takes about as long as its first analysis."""
    network = own_network(session, name, "participants")
    followed, settings = applicable(settings), _ranking_settings(session, network, settings)
    if ranks_by_weight(settings):
        return _fitted_gains(session, network, settings, participant)
    past = _past(session, network, settings, participant)
    if not with_forecast or not followed:
        return past
    try:
        found, table = forecast_and_table(session, network, followed)
    except PinfError as error:
        if error.title != TOO_LITTLE_PAST:
            raise
        return past
    with session.reading(network) as engine:
        outcome = Outcome(*tables.row_of(engine, table, participant.id, list(Outcome._fields)))
    return replace(past, projection=found.projection, outcome=outcome)


def _past(session: Session, network: Network, settings: Settings, participant: Ranked) -> Trajectory:
    from store.queries import forecasting, selection

    basis, table = _basis_and_table(session, network, settings)
    first, last = basis.span
    with session.reading(network) as engine:
        edges = selection.select_edges(engine, network, settings.since, settings.until, settings.exclude)
        periods = forecasting.gains_over_time(engine, edges, (first, last), basis.ends, table, participant.id)
    if not periods or periods[-1][0] < last:
        periods.append((last, 0, 0))
    times, own, typical = zip(*periods, strict=True)
    _, unit_length = timeline.age_unit(network.report.time_unit)
    to_own_age = (participant.typical or 0) / (sum(typical) or 1)
    return Trajectory(
        times=[float((time - times[0]) / unit_length) for time in times],
        dates=[tables.show_time(network, last - first, time) for time in times],
        gain=list(accumulate(own)),
        typical=[to_own_age * each for each in accumulate(typical)] if participant.peers else [],
    )


def _fitted_gains(session: Session, network: Network, settings: Settings, participant: Ranked) -> FittedGains:
    h = analyse_network(session, network, settings, resample=False).h
    weights, cells = weights_table(session, network, settings), cells_table(session, network, settings)
    with session.reading(network) as engine:
        (arrival,) = tables.row_of(engine, weights, participant.id, ["arrival"])
        actual = [0.0] * (len(h[0]) + settings.burn_in - arrival)
        for age, gain, value in tables.trajectory(engine, cells, participant.id):
            actual[age] = float(value if settings.fits_m_star else gain)
    roles = list(zip(participant.weights, h, strict=True))
    return FittedGains(actual, [sum(w * curve[age] for w, curve in roles) for age in range(len(actual))])
