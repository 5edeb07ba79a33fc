"""From a stored network to its curves, their tests and their tables."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from pinf_tui.core.errors import TooManyRoles
from pinf_tui.core.job import Job, start_job
from pinf_tui.core.keys import Kind, key, weight_column
from pinf_tui.core.session import Session
from pinf_tui.core.settings import DEGREES, METHOD_VERSION, Settings, Stage
from pinf_tui.core.workers import Array
from pinf_tui.curves.fitting import (
    Fitter,
)
from pinf_tui.curves.gains import Gains, check_burn_in, degree_gains
from pinf_tui.curves.maths.matrix import Block, Weights
from pinf_tui.curves.result import Analysis, Fit, RoleScore, SnapshotTable, Stability
from pinf_tui.lifetime.compute import compute_lifetime, store_lifetime
from pinf_tui.lifetime.stored import stored_lifetime
from store.queries.selection import Edges
from store.resources import LEAST_MEMORY
from store.workspace.records import Network

# With this much, neither job spills or comes near the limit.
_AMPLE_BYTES_FOR_AN_EDGE = 200
# From here on one job leaves no core idle, and a second beside it would only take memory.
_EDGES_THAT_BUSY_A_THREAD = 2_500_000
# With fewer, starting a second job takes as long as its work.
_FEWEST_EDGES = 20_000
_SECONDS_BETWEEN_REPORTS = 0.2
_Result = TypeVar("_Result")


def complete(
    session: Session,
    network: Network,
    settings: Settings,
    stored: Analysis | None,
    *,
    resample: bool,
    with_lifetime: bool,
) -> Analysis:
    """Adds whatever is wanted and not yet stored."""
    fit, stability = (stored.fit, stored.stability) if stored else (None, {})
    measured = stored_lifetime(session, network, settings)
    needs_curves, needs_lifetime = fit is None or (resample and not stability), with_lifetime and not measured
    with start_job(session, network, holds_little=not settings.changed(Stage.RESAMPLING)) as job:
        edges = job.select(settings)
        if needs_curves and needs_lifetime and is_worth_two_jobs(session, network):
            measure = partial(compute_lifetime, network=network, settings=settings.for_lifetime())
            with alongside(session, "counting gains by age", measure) as measuring:
                fit, stability = _fit_and_test(job, edges, settings, fit, resample=resample)
            measured = measuring.result()
        else:
            if needs_curves:
                fit, stability = _fit_and_test(job, edges, settings, fit, resample=resample)
            if needs_lifetime:
                measured = store_lifetime(job, edges, settings.for_lifetime())
    assert fit
    return Analysis(network.name, network.domain, network.family, settings, fit, stability, lifetime=measured)


def weights(session: Session, network: Network, settings: Settings) -> Path:
    with start_job(session, network) as job:
        gains = find_gains(job, job.select(settings), settings)
        return _store_weights(job, gains, Fitter(job, gains, settings).fit()[1], settings)


def cells(session: Session, network: Network, settings: Settings) -> Path:
    with start_job(session, network) as job:
        gains = find_gains(job, job.select(settings), settings)
        pieces = (
            {
                "id": block.spread(gains.ids[rows]),
                "snapshot": block.spread(block.arrival + settings.burn_in) + block.age,
                "age": block.age,
                "gain": block.gain,
                "value": block.values(),
            }
            for rows, block in gains.matrix.blocks()
        )
        return job.store_table(key(Kind.CELLS, settings), pieces)


def snapshot_table(session: Session, network: Network, settings: Settings) -> SnapshotTable:
    with start_job(session, network) as job:
        taken = job.snapshots(job.select(settings), settings)
        table = SnapshotTable(taken.starts, taken.ends, taken.edges, taken.arrivals, taken.scope)
        job.results.put(key(Kind.SNAPSHOTS, settings), asdict(table))
        return table


def role_scores(session: Session, network: Network, settings: Settings, counts: range) -> list[RoleScore]:
    """Up to the first count that the network cannot support, which is stored as empty."""
    with start_job(session, network) as job:
        gains = find_gains(job, job.select(settings), settings)
        fitter = Fitter(job, gains, replace(settings, roles=max(counts), estimator=Settings.estimator))
        scores = []
        for count in counts:
            try:
                scores.append(fitter.score(count))
            except TooManyRoles:
                job.results.put(key(Kind.ROLE_SCORE, settings, count), {})
                break
            job.results.put(key(Kind.ROLE_SCORE, settings, count), asdict(scores[-1]))
        return scores


def _store_fit(job: Job, gains: Gains, fitter: Fitter, settings: Settings) -> Fit:
    fit, weights = fitter.fit()
    # With one role, few ask for W, and it is quick to find again.
    if settings.roles > 1:
        _store_weights(job, gains, weights, settings)
    record = {"method": METHOD_VERSION, "options": settings.for_fit().options(), "fit": asdict(fit)}
    job.results.put(key(Kind.FIT, settings), record)
    return fit


def _store_weights(job: Job, gains: Gains, weights: dict[str, Weights], settings: Settings) -> Path:
    def piece(rows: slice, block: Block) -> dict[str, Array]:
        columns = {"id": gains.ids[rows], "arrival": block.arrival + settings.burn_in, "gain": block.totals}
        for name, weigh in weights.items():
            columns |= {weight_column(name, role): w for role, w in enumerate(weigh(rows, block).T)}
        return columns

    return job.store_table(key(Kind.WEIGHTS, settings), gains.matrix.each(piece, job.workers, "weighing participants"))


def _fit_and_test(
    job: Job, edges: Edges, settings: Settings, fit: Fit | None, *, resample: bool
) -> tuple[Fit, dict[str, Stability]]:
    gains = find_gains(job, edges, settings)
    fitter = Fitter(job, gains, settings)
    fit = fit or _store_fit(job, gains, fitter, settings)
    if not resample:
        return fit, {}
    stability = fitter.resample(fit)
    job.results.put(key(Kind.STABILITY, settings), {name: asdict(each) for name, each in stability.items()})
    return fit, stability


def find_gains(job: Job, edges: Edges, settings: Settings) -> Gains:
    snapshots = job.snapshots(edges, settings)
    check_burn_in(snapshots, settings.burn_in)
    if settings.influence in DEGREES:
        return degree_gains(job, snapshots, settings)
    # Only centralities need numba or scipy, and they fit their samples with this module.
    from pinf_tui.curves.centralities import centrality_gains

    return centrality_gains(job, snapshots, settings)


def is_worth_two_jobs(session: Session, network: Network) -> bool:
    threads, edges = session.resources.threads, network.report.edges
    needed = 2 * LEAST_MEMORY + _AMPLE_BYTES_FOR_AN_EDGE * edges
    leaves_cores_idle = threads > 1 and edges < _EDGES_THAT_BUSY_A_THREAD * threads
    return edges >= _FEWEST_EDGES and leaves_cores_idle and session.resources.memory >= needed


@contextmanager
def alongside(session: Session, stage: str, work: Callable[[Session], _Result]) -> Iterator[Future[_Result]]:
    """The work is finished when the block ends, or is stopped if the block fails."""
    is_stopped = threading.Event()

    def stop_if_asked(_stage: str, _fraction: float | None) -> None:
        if is_stopped.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, replace(session, threads=session.resources.threads // 2, progress=stop_if_asked))
        try:
            yield future
            while not wait([future], _SECONDS_BETWEEN_REPORTS).done:
                session.progress(stage, None)
        finally:
            is_stopped.set()
