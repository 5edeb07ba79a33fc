"""Computing and storing a forecast with its backtest, a ranking, and the names that both show."""

from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pinf_tui.core import durations
from pinf_tui.core.errors import PinfError
from pinf_tui.core.job import Job, start_job
from pinf_tui.core.session import Session
from pinf_tui.core.settings import MOST_SNAPSHOTS, Settings
from pinf_tui.core.workers import Array
from pinf_tui.forecast.maths import peers
from pinf_tui.forecast.maths.backtest import forecast_from, run_backtest
from pinf_tui.forecast.maths.history import History, Log
from pinf_tui.forecast.result import DEFAULT_GROWTH, FEWEST_SNAPSHOTS, TOO_LITTLE_PAST, Basis, Expected, Projection
from store import timeline
from store.importing.attributes import match
from store.queries import forecasting, gains, tables
from store.queries.gains import RowBlock
from store.queries.reading import Reading
from store.queries.selection import Edges
from store.queries.snapshots import Snapshots
from store.quoting import literal, parquet
from store.workspace.attributes import check
from store.workspace.records import Network

# The pace is that of the last period of the default backtest.
_RECENT_SHARE = DEFAULT_GROWTH / (1 + DEFAULT_GROWTH)
# A longer horizon would leave less than half of the edges to make the backtest from.
_MOST_GROWTH = 1
# A horizon that fills fewer of the default snapshots gets finer ones.
_SNAPSHOTS_IN_HORIZON = 4
_LEADERS = 100
_NO_PAST = "All edges have one time, or nearly all, so there is no past to forecast from."
# A result's plain values, and the file of its table.
Stored = tuple[dict[str, Any], Path]


def store_forecast(session: Session, network: Network, settings: Settings, duration: float | None, key: str) -> Stored:
    """A table of (id, gain, typical, percentile, forecast, low, high), and a `Projection`."""
    with start_job(session, network) as job:
        reading = job.read(settings)
        edges = forecasting.in_whole_steps(job.engine, reading.edges)
        if edges.count < FEWEST_SNAPSHOTS:
            raise PinfError(
                f"A forecast needs at least {FEWEST_SNAPSHOTS} edges, and there are {edges.count}.", TOO_LITTLE_PAST
            )
        if edges.first == edges.last:
            raise PinfError(_NO_PAST, TOO_LITTLE_PAST)
        time_to_double = forecasting.time_to_double(job.engine, edges, _RECENT_SHARE)
        growth = DEFAULT_GROWTH if duration is None else _growth(duration, time_to_double, edges, settings)
        snapshots = job.snapshots(edges, Settings(_snapshot_count(growth, edges, settings), ties="together"))
        log = _log(job, reading, snapshots)
        if len(log.edges) < 2:
            raise PinfError(_NO_PAST, TOO_LITTLE_PAST)

        backtest = run_backtest(log, growth, job.workers)
        forecast, low, high = forecast_from(log, len(log.edges), growth, job.workers)
        columns = _beside_peers(job, reading)
        columns = {name: columns[name] for name in ("id", "gain", "typical", "percentile")}
        columns |= {"forecast": forecast, "low": low.astype(np.int64), "high": high.astype(np.int64)}
        table = job.store_table(key, [columns])
        named = tables.with_titles(table, network, None)
        leaders, _ = tables.ranking(job.engine, named, network, "forecast", tables.Page("", 0, _LEADERS))
        cut = round(backtest.past_share * edges.count)
        shown = partial(tables.show_time, network, reading.edges.last - reading.edges.first)
        projection = Projection(
            participants=len(forecast),
            edges=edges.count,
            edges_ahead=round(growth * edges.count),
            duration=growth * time_to_double,
            unit=timeline.age_unit(edges.unit)[0],
            last_time=shown(reading.edges.last),
            tested_from=shown(reading.edges.times_at(job.engine, [cut])[cut]),
            edges_at_old_pace=_edges_at_old_pace(job, edges, cut),
            noun=reading.noun,
            gain=int(columns["gain"].sum()),
            expected_gain=float(forecast.sum()),
            backtest=backtest,
            leaders=[Expected(**row) for row in leaders],
            scope=[reading.description],
        )
        return asdict(projection), table


def _edges_at_old_pace(job: Job, edges: Edges, cut: int) -> int | None:
    """How many would have followed the first `cut`, had their recent pace held. None where they have one time."""
    past = edges.part(job.engine, 0, cut)
    if past.first == past.last:
        return None
    since_then = (edges.last - past.last) / timeline.age_unit(edges.unit)[1]
    return round(cut * since_then / forecasting.time_to_double(job.engine, past, _RECENT_SHARE))


def _growth(duration: float, time_to_double: float, edges: Edges, settings: Settings) -> float:
    """The share by which the edges grow in that time."""
    growth, least = duration / time_to_double, 1 / _snapshot_count(0, edges, settings)
    if not least <= growth <= _MOST_GROWTH:
        unit, _ = timeline.age_unit(edges.unit)
        shortest, longest = (durations.in_words(each * time_to_double, unit) for each in (least, _MOST_GROWTH))
        limit = f"With --snapshots {settings.snapshots} it" if settings.asked("snapshots") else "It"
        raise PinfError(
            f"At the recent pace, that --horizon holds {growth * edges.count:,.0f} edges, and the {edges.count:,} so "
            f"far cannot test such a forecast. {limit} may be from about {shortest} to about {longest}.",
            options=("horizon",),
        )
    return growth


def _snapshot_count(growth: float, edges: Edges, settings: Settings) -> int:
    """A default that does not suit the network or the horizon is no reason to refuse either."""
    is_short = growth * settings.snapshots < _SNAPSHOTS_IN_HORIZON
    return settings.asked("snapshots") or min(MOST_SNAPSHOTS if is_short else settings.snapshots, edges.count)


def _log(job: Job, reading: Reading, snapshots: Snapshots) -> Log:
    """Of those who count, in order of id, without the snapshots that a long tie leaves empty."""
    everyone = gains.participants_of(job.engine, snapshots)
    sent, received = (
        gains.degree_blocks(job.engine, snapshots, everyone, degree, job.workers.map)
        for degree in ("out-degree", "in-degree")
    )
    edges = np.array(snapshots.edges)
    renumbered = np.cumsum(edges > 0, dtype=np.int32) - 1
    is_counted = np.isin(everyone.ids, job.engine.arrays(f"select id from {reading.counted}")[0])

    def by_snapshot(block: RowBlock) -> csr_array:
        starts = block.starts[:].astype(np.int32)
        snapshot = renumbered[block.ages[:] + np.repeat(everyone.arrivals[block.rows], np.diff(starts))]
        return csr_array((block.gains[:], snapshot, starts), (len(starts) - 1, renumbered[-1] + 1))

    def load(sent: RowBlock, received: RowBlock) -> History:
        arrival = renumbered[everyone.arrivals[sent.rows]]
        history = History(arrival, by_snapshot(sent), by_snapshot(received), reading.ends, reading.edges.has_direction)
        return history if is_counted.all() else history.take(is_counted[sent.rows])

    blocks = [partial(load, *pair) for pair in zip(sent, received, strict=True)]
    return Log(edges[edges > 0], [cache(blocks[0])] if len(blocks) == 1 else blocks)


def _beside_peers(job: Job, reading: Reading) -> dict[str, Array]:
    ids, gain, arrived, is_known = forecasting.gains_so_far(job.engine, reading)
    return {"id": ids, "gain": gain, "arrived": arrived, **peers.compare(arrived, gain, is_known)}


def store_ranking(session: Session, network: Network, settings: Settings, key: str) -> Stored:
    """A table of (id, gain, arrived, lead) and the columns of `peers.compare`, and its `Basis`."""
    with start_job(session, network) as job:
        reading = job.read(settings)
        columns = _beside_peers(job, reading)
        table = job.store_table(key, [columns | {"lead": peers.lead(columns["gain"], columns["typical"])}])
        span = [reading.edges.first, reading.edges.last]
        return asdict(Basis(reading.noun, [reading.description], None, list(reading.ends), span)), table


def store_weight_ranking(session: Session, network: Network, settings: Settings, weights: Path, key: str) -> Stored:
    """The same without `lead`, from a table of weights, whose columns it keeps. Arrivals are snapshots."""
    with start_job(session, network) as job:
        columns = job.engine.columns(f"select * rename (arrival as arrived) from {parquet(weights)}")
        is_known = np.ones(len(columns["id"]), bool)
        table = job.store_table(key, [columns | peers.compare(columns["arrived"], columns["gain"], is_known)])
        return asdict(Basis(settings.influence, [], settings.estimator, [], [])), table


def store_titles(session: Session, network: Network, attributes: Path, column: str, key: str) -> Path:
    """A table of (id, name), from one column of the attributes."""
    with start_job(session, network) as job, session.workspace.scratch() as folder:
        check(attributes, network)
        matched, draft = match(job.engine, network, attributes), folder / "titles.parquet"
        name = f"min(v{matched.names.index(column)})::varchar"
        job.engine.run(f"copy (select id, {name} as name from {matched.rows} group by id) to {literal(draft)}")
        return job.results.put_table(key, draft)
