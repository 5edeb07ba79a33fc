"""From a stored network to its curves, their tests and their tables."""

from dataclasses import asdict, replace
from pathlib import Path

from pinf_tui.core.errors import TooManyRoles
from pinf_tui.core.job import Job, start_job
from pinf_tui.core.keys import Kind, key, weight_column
from pinf_tui.core.session import Session
from pinf_tui.core.settings import DEGREES, METHOD_VERSION, Settings, Stage
from pinf_tui.core.workers import Array
from pinf_tui.curves.fitting import Fitter
from pinf_tui.curves.gains import Gains, check_burn_in, degree_gains
from pinf_tui.curves.maths.matrix import Block, Weights
from pinf_tui.curves.result import Analysis, Fit, RoleScore, SnapshotTable, Stability
from pinf_tui.lifetime.compute import store_lifetime
from pinf_tui.lifetime.stored import stored_lifetime
from store.queries.selection import Edges
from store.workspace.records import Network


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
    # Imported late, since only centralities need numba or scipy.
    from pinf_tui.curves.centralities import centrality_gains

    return centrality_gains(job, snapshots, settings)
