"""The gains in a centrality. Its changes are stored, because they take far longer than any fit of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pinf_tui.core.job import Job
from pinf_tui.core.keys import Kind, key
from pinf_tui.core.settings import Settings
from pinf_tui.core.workers import Array, Workers, start_workers
from pinf_tui.curves.fitting import Fitter
from pinf_tui.curves.gains import Gains, gains_from_changes
from pinf_tui.curves.maths import centrality
from pinf_tui.curves.maths.centrality import Run, measure
from pinf_tui.curves.maths.graphs import GrowingGraph
from pinf_tui.curves.result import Curve
from store.queries.gains import growing_graph
from store.queries.snapshots import Snapshots
from store.resources import BYTES_FOR_A_PARTICIPANT

# Measured: the growing graph takes about this much, and each thread's snapshot as much again.
_BYTES_FOR_A_LINK = 80


def centrality_gains(job: Job, snapshots: Snapshots, settings: Settings) -> Gains:
    """From the exact run, or from the first sample whose H agrees with that of the sample before it."""
    job.session.progress(f"preparing {settings.influence}", None)
    ids, low, high, first_snapshot = growing_graph(job.engine, snapshots)
    threads = _threads_that_fit(job, len(ids), len(low))
    graph = GrowingGraph(low, high, first_snapshot, snapshots.present)
    earlier: dict[str, Curve] = {}
    for run in centrality.runs(measure(settings.influence), graph, settings.seed, exact=settings.exact):
        with start_workers(threads, job.session.progress) as workers:
            gains = _gains_of(replace(job, workers=workers), snapshots, settings, run, ids)
        if run.is_exact:
            break
        fit, _ = Fitter(job, gains, replace(settings, roles=1)).fit()
        if centrality.agree(earlier, fit.curves):
            break
        earlier = fit.curves
    return gains


def _threads_that_fit(job: Job, participants: int, links: int) -> int:
    graph = links * _BYTES_FOR_A_LINK + participants * BYTES_FOR_A_PARTICIPANT
    holder = f"a centrality on the {links:,} links of {job.network.name!r}"
    return job.session.resources.beside(graph, holder, per_thread=graph).threads


def _gains_of(job: Job, snapshots: Snapshots, settings: Settings, run: Run, ids: Array) -> Gains:
    """An exact run is stored once for every seed, and for --exact."""
    sampled = None if run.is_exact else len(run.sources.nodes)
    stored_as = key(Kind.CHANGES, replace(settings, exact=run.is_exact), sampled)
    table = job.session.results(job.network).table(stored_as) or job.store_table(
        stored_as, _pieces(job.workers, run, ids)
    )
    return gains_from_changes(job, snapshots, settings, table, sampled)


def _pieces(workers: Workers, run: Run, ids: Array) -> Iterator[dict[str, Array]]:
    for snapshot, nodes, change in run.changes(workers):
        yield {"id": ids[nodes], "snapshot": np.full(len(nodes), snapshot, np.int16), "change": change}
