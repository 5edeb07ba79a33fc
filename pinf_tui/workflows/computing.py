"""Computing what `analysis` lacks, and storing it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pinf_tui.method import one_role, uniqueness
from pinf_tui.method.matrix import Array, Workers, start_workers
from pinf_tui.model.errors import PinfError
from pinf_tui.model.results import Curve, Fit, RoleScore, Stability
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.gains import find_gains, snapshots_of, store_table
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.session import Session
from store.engine import Engine
from store.errors import Impossible
from store.records import Network

if TYPE_CHECKING:
    from pinf_tui.method.roles import Roles

_OPENING = 0.05


class _Job:
    """One network's matrix under one set of settings, and the things computed from it."""

    def __init__(
        self, session: Session, engine: Engine, network: Network, settings: Settings, workers: Workers
    ) -> None:
        self.session, self.engine, self.network, self.settings = session, engine, network, settings
        self.results = session.results(network)
        self.gains = find_gains(session, engine, network, settings, workers)
        self._workers = workers
        self._sums: one_role.GroupSums | None = None

    @cached_property
    def roles(self) -> "Roles":
        from pinf_tui.method.roles import Roles

        return Roles(self.gains.matrix, self.settings.seed, self._workers)

    def group_sums(self, seed: int) -> one_role.GroupSums:
        ages, resources = self.gains.matrix.ages, self.session.resources
        if (needed := one_role.memory_needed(ages, resources.threads)) > resources.memory:
            raise PinfError(
                f"{ages:,} snapshots on {resources.threads} threads need {needed / 1e9:.1f} GB of memory. "
                "Use fewer --snapshots or --threads, or raise --memory-limit."
            )
        if self._sums is None or self._sums.seed != seed:
            self._sums = None
            self._sums = one_role.GroupSums(self.gains.matrix, seed, self._workers)
        return self._sums

    def fit(self) -> Fit:
        gains, settings, obstacle = self.gains, self.settings, None
        curves: dict[str, Curve]
        if settings.roles == 1:
            # A fixed seed here, so that not even the last digit of H depends on --seed.
            curves, weights, obstacle = one_role.fit(self.group_sums(Settings.seed))
            by_arrival = self.group_sums(Settings.seed).total["pooled"][1]
        else:
            curve, w = self.roles.fit(settings.roles)
            curves, weights, by_arrival = {"paper": curve}, {"paper": w}, gains.matrix.gains_by_arrival()
        opening = np.arange(len(by_arrival)) < _OPENING * len(by_arrival)
        fit = Fit(
            curves,
            len(gains.matrix),
            sum(gains.snapshots.edges),
            gains.matrix.observed().tolist(),
            float(by_arrival[opening].sum() / by_arrival.sum()),
            gains.snapshots.tie_share,
            obstacle,
            gains.gains_share,
            gains.sampled_sources,
        )
        columns = {
            f"{name}{role + 1}": np.ascontiguousarray(w[:, role])
            for name, w in weights.items()
            for role in range(w.shape[1])
        }
        self.store(
            Kind.WEIGHTS,
            iter([{"id": gains.ids, "arrival": gains.matrix.arrival + settings.burn_in, **columns}]),
        )
        self.results.put(key(Kind.FIT, settings), {"options": settings.for_fit().options(), "fit": asdict(fit)})
        return fit

    def resample(self, fit: Fit) -> dict[str, Stability]:
        settings = self.settings
        # A default that does not fit a small network is no reason to refuse it.
        rhos = tuple(rho for rho in settings.rho if rho <= fit.participants)
        if rhos != settings.rho != Settings.rho or fit.participants < 2:
            cure = f"--rho may be 2 to {fit.participants}" if fit.participants > 1 else "it takes at least 2"
            raise PinfError(f"{fit.participants} participant(s) cannot make {max(settings.rho)} subsets: {cure}.")
        if settings.roles == 1:
            stability = self.group_sums(settings.seed).resample(fit.curves, settings.resample, rhos)
        else:
            stability = {"paper": self.roles.resample(fit.curves["paper"], settings.resample, rhos)}
        self.results.put(key(Kind.STABILITY, settings), {name: asdict(each) for name, each in stability.items()})
        return stability

    def store(self, kind: Kind, pieces: Iterator[dict[str, Array]]) -> Path:
        return store_table(self.session, self.engine, self.network, key(kind, self.settings), pieces)


@contextmanager
def _start(session: Session, network: Network, settings: Settings) -> Iterator[_Job]:
    session.workspace.create()
    with (
        session.reading(network) as engine,
        start_workers(session.resources.threads, session.progress) as workers,
    ):
        try:
            yield _Job(session, engine, network, settings, workers)
        except (PinfError, Impossible) as error:
            raise PinfError(f"{network.name}: {error}", error.title) from None


def analyse(
    session: Session, network: Network, settings: Settings, *, resample: bool, refit: bool = False
) -> tuple[Fit, dict[str, Stability]]:
    with _start(session, network, settings) as job:
        stored = None if refit else job.results.get(key(Kind.FIT, settings))
        fit = Fit.from_json(stored["fit"]) if stored else job.fit()
        return fit, job.resample(fit) if resample else {}


def scan_roles(session: Session, network: Network, settings: Settings, up_to: int) -> list[RoleScore]:
    results = session.results(network)
    keys = [key(Kind.ROLE_SCORE, replace(settings, estimator="paper", roles=count)) for count in range(1, up_to + 1)]
    scores = [RoleScore(**stored) if (stored := results.get(each)) else None for each in keys]
    if not all(scores):
        with _start(session, network, settings) as job:
            for index in range(min(up_to, job.roles.most)):
                if scores[index] is None:
                    curve, _ = job.roles.fit(index + 1)
                    agreement = uniqueness.split_half(job.roles.halves(index + 1))
                    scores[index] = score = RoleScore(index + 1, curve.explained or 0, agreement, curve.shares)
                    results.put(keys[index], asdict(score))
    return [score for score in scores if score]


def store_cells(session: Session, network: Network, settings: Settings) -> Path:
    with _start(session, network, settings) as job:
        pieces = (
            {
                "id": block.spread(job.gains.ids[rows]),
                "snapshot": block.spread(block.arrival + settings.burn_in) + block.age,
                "age": block.age,
                "gain": block.gain,
                "value": block.values(),
            }
            for rows, block in job.gains.matrix.blocks()
        )
        return job.store(Kind.CELLS, pieces)


def snapshot_columns(session: Session, network: Network, settings: Settings) -> dict[str, Any]:
    with session.reading(network) as engine:
        columns = asdict(snapshots_of(engine, network, settings))
        session.results(network).put(key(Kind.SNAPSHOTS, settings), columns)
    return columns
