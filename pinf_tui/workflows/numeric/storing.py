"""Computing the results that `analysis` does not find, and storing them."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from pinf_tui.method.matrix import Array, Block
from pinf_tui.model.errors import TooManyRoles
from pinf_tui.model.lifetime import Lifetime
from pinf_tui.model.results import Analysis, Fit, RoleScore, SnapshotTable, Stability
from pinf_tui.model.settings import METHOD_VERSION, Settings, Stage
from pinf_tui.workflows.keys import Kind, key, weight_column
from pinf_tui.workflows.lifetime import stored_lifetime
from pinf_tui.workflows.numeric.alongside import alongside, is_worth_two_jobs
from pinf_tui.workflows.numeric.fitting import Fitter, find_gains
from pinf_tui.workflows.numeric.gains import Gains
from pinf_tui.workflows.numeric.job import Job, start_job
from pinf_tui.workflows.numeric.lifetime import measure_lifetime
from pinf_tui.workflows.session import Session
from store.records import Network
from store.selection import Edges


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
            measure = partial(lifetime, network=network, settings=settings.for_lifetime())
            with alongside(session, "counting gains by age", measure) as measuring:
                fit, stability = _fit_and_test(job, edges, settings, fit, resample=resample)
            measured = measuring.result()
        else:
            if needs_curves:
                fit, stability = _fit_and_test(job, edges, settings, fit, resample=resample)
            if needs_lifetime:
                measured = _store_lifetime(job, edges, settings.for_lifetime())
    assert fit
    return Analysis(network.name, network.domain, network.family, settings, fit, stability, lifetime=measured)


def lifetime(session: Session, network: Network, settings: Settings) -> Lifetime:
    with start_job(session, network, holds_little=True) as job:
        return _store_lifetime(job, job.select(settings), settings)


def weights(session: Session, network: Network, settings: Settings) -> Path:
    with start_job(session, network) as job:
        gains = find_gains(job, job.select(settings), settings)
        return _store_fit(job, gains, Fitter(job, gains, settings), settings)[1]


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


def _store_fit(job: Job, gains: Gains, fitter: Fitter, settings: Settings) -> tuple[Fit, Path]:
    fit, weights = fitter.fit()

    def piece(rows: slice, block: Block) -> dict[str, Array]:
        columns = {"id": gains.ids[rows], "arrival": block.arrival + settings.burn_in, "gain": block.totals}
        for name, weigh in weights.items():
            columns |= {weight_column(name, role): w for role, w in enumerate(weigh(rows, block).T)}
        return columns

    table = job.store_table(key(Kind.WEIGHTS, settings), gains.matrix.each(piece, job.workers, "weighing participants"))
    record = {"method": METHOD_VERSION, "options": settings.for_fit().options(), "fit": asdict(fit)}
    job.results.put(key(Kind.FIT, settings), record)
    return fit, table


def _fit_and_test(
    job: Job, edges: Edges, settings: Settings, fit: Fit | None, *, resample: bool
) -> tuple[Fit, dict[str, Stability]]:
    gains = find_gains(job, edges, settings)
    fitter = Fitter(job, gains, settings)
    fit = fit or _store_fit(job, gains, fitter, settings)[0]
    if not resample:
        return fit, {}
    stability = fitter.resample(fit)
    job.results.put(key(Kind.STABILITY, settings), {name: asdict(each) for name, each in stability.items()})
    return fit, stability


def _store_lifetime(job: Job, edges: Edges, settings: Settings) -> Lifetime:
    measured = measure_lifetime(job, edges, settings)
    job.results.put(key(Kind.LIFETIME, settings), asdict(measured))
    return measured
