"""Computing a forecast with its backtest, and storing both."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from pinf_tui.core import durations
from pinf_tui.core.errors import PinfError
from pinf_tui.core.job import Job, start_job
from pinf_tui.core.session import Session
from pinf_tui.core.settings import MOST_SNAPSHOTS, Settings
from pinf_tui.core.workers import Array
from pinf_tui.curves.gains import degree_gains
from pinf_tui.curves.maths.estimators import pooled
from pinf_tui.curves.maths.matrix import Matrix
from pinf_tui.forecast.maths.backtest import forecast_from, run_backtest
from pinf_tui.forecast.result import DEFAULT_GROWTH, FEWEST_SNAPSHOTS, Expected, Outcome, Projection, typical_gains
from store import timeline
from store.engine import Engine
from store.queries import forecasting, tables
from store.queries.births import without_late_strays
from store.queries.selection import Edges
from store.workspace.records import Network

# The pace is that of the last period of the default backtest.
_RECENT_SHARE = DEFAULT_GROWTH / (1 + DEFAULT_GROWTH)
# A longer horizon would leave less than half of the edges to make the backtest from.
_MOST_GROWTH = 1
# A horizon that fills fewer of the default snapshots gets finer ones.
_SNAPSHOTS_IN_HORIZON = 4
_LEADERS = 100


def store_forecast(
    session: Session, network: Network, settings: Settings, duration: float | None, key: str
) -> tuple[Projection, Path]:
    with start_job(session, network) as job:
        edges = job.select(settings)
        if edges.count < FEWEST_SNAPSHOTS:
            raise PinfError(f"A forecast needs at least {FEWEST_SNAPSHOTS} edges, and there are {edges.count}.")
        if edges.first == edges.last:
            raise PinfError("All edges have one time, so there is no past to forecast from.")
        paced = without_late_strays(job.engine, edges)
        time_to_double = forecasting.time_to_double(job.engine, paced, _RECENT_SHARE)
        growth = DEFAULT_GROWTH if duration is None else _growth(duration, time_to_double, edges, settings)
        snapshots = job.snapshots(edges, replace(settings, snapshots=_snapshot_count(growth, edges, settings)))
        gains = degree_gains(job, forecasting.with_veterans(snapshots), settings)

        backtest = run_backtest(gains.matrix, growth, job.workers)
        outlook = forecast_from(gains.matrix, gains.matrix.ages, growth, job.workers)
        counts = {name: getattr(outlook, name).astype(np.int64) for name in ("gain", "low", "high")}
        columns = {"id": gains.ids, "typical": _typical(job, gains.matrix), "forecast": outlook.expected, **counts}
        table = job.store_table(key, [columns])
        projection = Projection(
            participants=len(gains.matrix),
            edges=edges.count,
            edges_ahead=round(growth * edges.count),
            duration=growth * time_to_double,
            unit=timeline.age_unit(edges.unit)[0],
            last_time=timeline.show(paced.last, edges.unit),
            gain=int(outlook.gain.sum()),
            expected_gain=float(outlook.expected.sum()),
            backtest=backtest,
            leaders=page_of(job.engine, table, network, tables.Page("", 0, _LEADERS))[0],
            scope=[*edges.scope(), *paced.notes],
        )
        session.results(network).put(key, asdict(projection))
        return projection, table


def page_of(engine: Engine, table: Path, network: Network, page: tables.Page) -> tuple[list[Expected], int]:
    rows, found = tables.ranking(engine, table, network, "forecast", ["gain", "typical", *Outcome._fields], page)
    return [Expected(*row) for row in rows], found


def _growth(duration: float, time_to_double: float, edges: Edges, settings: Settings) -> float:
    """The share by which the edges grow in that time."""
    growth, least = duration / time_to_double, 1 / _snapshot_count(0, edges, settings)
    if not least <= growth <= _MOST_GROWTH:
        unit, _ = timeline.age_unit(edges.unit)
        shortest, longest = (durations.in_words(each * time_to_double, unit) for each in (least, _MOST_GROWTH))
        raise PinfError(
            f"At the recent pace, that --horizon holds {growth * edges.count:,.0f} edges, and the {edges.count:,} so "
            f"far cannot test such a forecast. It may be from about {shortest} to about {longest}.",
            options=("horizon",),
        )
    return growth


def _snapshot_count(growth: float, edges: Edges, settings: Settings) -> int:
    """A default that does not suit the network or the horizon is no reason to refuse either."""
    if settings.snapshots != Settings.snapshots:
        return settings.snapshots
    is_short = growth * settings.snapshots < _SNAPSHOTS_IN_HORIZON
    return min(MOST_SNAPSHOTS if is_short else settings.snapshots, edges.count)


def _typical(job: Job, matrix: Matrix) -> Array:
    """NaN, which is stored as null, where there is no pooled curve."""
    sums = np.sum(matrix.map(lambda _, block: pooled.sums(block), job.workers), axis=0)
    h = pooled.curve(sums)
    if pooled.obstacle(sums, h, matrix.observed):
        return np.full(len(matrix), np.nan)
    return np.array(typical_gains(h.tolist(), matrix.observed.tolist(), sums[0].sum()))[matrix.arrival]
