"""Fitting curves to gains, and testing them on subsets. Nothing here is stored."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pinf_tui.core.errors import PinfError
from pinf_tui.core.job import Job
from pinf_tui.core.settings import Settings
from pinf_tui.core.workers import Workers
from pinf_tui.curves.gains import Gains
from pinf_tui.curves.maths import one_role, resampling
from pinf_tui.curves.maths.matrix import Weights
from pinf_tui.curves.maths.one_role import OneRole
from pinf_tui.curves.result import Fit, RoleScore, Stability
from store.resources import BYTES_FOR_A_PARTICIPANT

if TYPE_CHECKING:
    from pinf_tui.curves.maths.roles import Roles


_BYTES_FOR_AN_EDGE = 40


class Fitter:
    def __init__(self, job: Job, gains: Gains, settings: Settings) -> None:
        self._gains, self._settings = gains, settings
        self._last_one_role: OneRole | None = None
        self._workers = _workers_for_one_role(job, gains) if settings.roles == 1 else _workers_for_roles(job, gains)

    def fit(self) -> tuple[Fit, dict[str, Weights]]:
        gains, roles = self._gains, self._settings.roles
        # A fixed seed for one role, so that not even the last digit of H depends on --seed.
        fitted = self._one_role(Settings.seed).fit() if roles == 1 else self._roles.fit(roles)
        fit = Fit(
            fitted.curves,
            participants=len(gains.matrix),
            edges=sum(gains.snapshots.edges),
            observed=gains.matrix.observed.tolist(),
            opening_share=gains.matrix.opening_share(self._workers),
            tie_share=gains.snapshots.tie_share,
            obstacles=fitted.obstacles,
            scope=gains.snapshots.scope,
            gains_share=gains.gains_share,
            sampled_sources=gains.sampled_sources,
        )
        return fit, fitted.weights

    def resample(self, fit: Fit) -> dict[str, Stability]:
        settings = self._settings
        rhos = _possible_rhos(settings.rho, fit.participants)
        refit = self._one_role(settings.seed).refit if settings.roles == 1 else self._roles.refitter(settings.roles)
        curves = {name: np.array(curve.h) for name, curve in fit.curves.items()}
        return resampling.resample(refit, curves, settings.resample, rhos, self._workers)

    def score(self, roles: int) -> RoleScore:
        ((name, curve),) = self._roles.fit(roles).curves.items()
        halves = resampling.refit_halves(self._roles.refitter(roles), self._workers)
        return RoleScore(
            roles, curve.explained or 0, resampling.split_half([each[name] for each in halves]), curve.shares
        )

    @cached_property
    def _roles(self) -> "Roles":
        # Only several roles need scikit-learn.
        from pinf_tui.curves.maths.roles import Roles

        return Roles(self._gains.matrix, self._settings.seed, self._workers)

    def _one_role(self, seed: int) -> OneRole:
        if self._last_one_role is None or self._last_one_role.draws.seed != seed:
            # Freed first: there may be no room for two.
            self._last_one_role = None
            self._last_one_role = OneRole(self._gains.matrix, seed, self._workers)
        return self._last_one_role


def _possible_rhos(asked: tuple[int, ...], participants: int) -> tuple[int, ...]:
    """A default that does not fit a small network is no reason to refuse it."""
    if participants < 2:
        raise PinfError("There is one participant to fit, and testing a curve takes at least 2.")
    possible = tuple(rho for rho in asked if rho <= participants)
    if possible != asked and asked != Settings.rho:
        message = f"{participants} participants cannot make {max(asked)} subsets: --rho may be 2 to {participants}."
        raise PinfError(message, options=("rho",))
    return possible


def _workers_for_one_role(job: Job, gains: Gains) -> Workers:
    ages, memory = gains.matrix.ages, job.engine.resources.memory
    fitting = [pieces for pieces in range(1, job.workers.ahead + 1) if one_role.memory_needed(ages, pieces) <= memory]
    if not fitting:
        raise PinfError(
            f"{ages:,} snapshots need {one_role.memory_needed(ages, 1) / 1e9:.1f} GB of memory. "
            "Use fewer --snapshots, or raise --memory-limit.",
            options=("snapshots",),
        )
    return job.workers.at_most(max(fitting))


def _workers_for_roles(job: Job, gains: Gains) -> Workers:
    """Several roles hold all of M*, and each refit that is running holds a copy."""
    size = _BYTES_FOR_AN_EDGE * sum(gains.snapshots.edges)
    held = size + BYTES_FOR_A_PARTICIPANT * len(gains.matrix)
    return job.workers.at_most(job.session.resources.beside(held, "several roles", per_thread=size).threads)
