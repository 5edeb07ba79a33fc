"""The results of analysing one network. Lists, not arrays, so that showing them needs no numpy."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from pinf_tui.core.errors import PinfError
from pinf_tui.core.settings import Settings
from pinf_tui.lifetime.result import Lifetime

STABLE, FAIRLY_STABLE = 0.95, 0.8
EARLY_LATE_AGREE = 0.8
MOSTLY_OPENING = 0.5
NO_DECAY = 0.45
_WORTH_A_ROLE = 0.05
# From the first share of H's squares at age 0, two halves agree whatever they say of the other ages. From the second,
# the tests see nothing else.
_MOSTLY_A_SPIKE, _ONLY_A_SPIKE = 0.9, 0.995


def half_life(h: list[float]) -> int:
    """The first age by which half of the curve has passed, to rounding."""
    half = sum(h) * (0.5 - 1e-12)
    return next((age for age, total in enumerate(accumulate(h)) if total >= half), 0)


@dataclass(frozen=True)
class Curve:
    """One estimator's answer. `h[role][age]` sums to 1 for each role."""

    h: list[list[float]]
    shares: list[float]
    early_late: float | None
    explained: float | None = None
    effective_participants: float | None = None
    is_unique: bool = True

    def peak_age(self, role: int = 0) -> int:
        return self.h[role].index(max(self.h[role]))

    def half_life(self, role: int = 0) -> int:
        return half_life(self.h[role])

    def decays(self, role: int = 0) -> bool:
        return self.half_life(role) < NO_DECAY * len(self.h[role])


@dataclass(frozen=True)
class Fit:
    curves: dict[str, Curve]
    participants: int
    edges: int
    # For each age, how many participants arrived early enough to reach it.
    observed: list[int]
    opening_share: float
    tie_share: float
    # Why an estimator has no curve.
    obstacles: dict[str, str] = field(default_factory=dict)
    # Which edges and participants were used, where that is not all of them.
    scope: list[str] = field(default_factory=list)
    # Centralities only: the share of all movement that is upward, and the size of a sample of sources.
    gains_share: float | None = None
    sampled_sources: int | None = None

    @property
    def main_curve(self) -> Curve:
        """That of the default estimator, which always has one."""
        return self.curves[Settings.estimator]

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Fit":
        return cls(**{**values, "curves": {name: Curve(**each) for name, each in values["curves"].items()}})


@dataclass(frozen=True)
class Uniqueness:
    rho: int
    l1: float
    l2: float
    cosine: float


@dataclass(frozen=True)
class Stability:
    """How one estimator's curves move when the participants are resampled."""

    uniqueness: list[Uniqueness]
    split_half: float
    low: list[list[float]]
    high: list[list[float]]

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Stability":
        return cls(**{**values, "uniqueness": [Uniqueness(**row) for row in values["uniqueness"]]})


@dataclass(frozen=True)
class Analysis:
    network: str
    domain: str
    family: str
    settings: Settings
    fit: Fit
    # Empty where only the curves were asked for.
    stability: dict[str, Stability]
    in_atlas: bool = False
    # None where it was not asked for.
    lifetime: Lifetime | None = None

    @property
    def h(self) -> list[list[float]]:
        return self.curve(self.settings.estimator).h

    @property
    def scope(self) -> list[str]:
        """Which edges and participants the curves and the lifetime are of, where that is not all of them."""
        return list(dict.fromkeys([*self.fit.scope, *(self.lifetime.scope if self.lifetime else [])]))

    def curve(self, estimator: str) -> Curve:
        if estimator not in self.fit.curves:
            raise PinfError(f"{self.network}: {self.fit.obstacles[estimator]}", f"No {estimator} curve")
        return self.fit.curves[estimator]

    def stability_of(self, estimator: str) -> Stability:
        self.curve(estimator)
        return self.stability[estimator]

    def grade(self, estimator: str) -> str:
        agreement = self.stability_of(estimator).split_half
        return "stable" if agreement >= STABLE else "fairly stable" if agreement >= FAIRLY_STABLE else "unstable"

    def verdict(self, estimator: str, *, with_advice: bool = True) -> str:
        caveats = self.caveats_of_curve(estimator) + self.caveats_of_network(with_advice=with_advice)
        return "; ".join([self.grade(estimator), *caveats])

    def caveats(self, estimator: str) -> list[str]:
        return self.caveats_of_curve(estimator) + self.caveats_of_network()

    def caveats_of_curve(self, estimator: str) -> list[str]:
        curve = self.curve(estimator)
        parts = []
        if not curve.is_unique:
            parts.append("H is not unique: another curve fits equally well")
        if curve.early_late is not None and curve.early_late < EARLY_LATE_AGREE:
            parts.append("early and late arrivals differ")
        return parts + self._caveats_of_a_spike(estimator)

    def _caveats_of_a_spike(self, estimator: str) -> list[str]:
        (h, *other_roles), band = self.curve(estimator).h, self.stability.get(estimator)
        at_first = h[0] ** 2 / sum(each**2 for each in h)
        if other_roles or not band or at_first < _MOSTLY_A_SPIKE or not any(h[1:]):
            return []
        # Past the spike, the band is wider than the curve is high.
        if sum(band.high[0][1:]) - sum(band.low[0][1:]) > sum(h[1:]):
            return ["only its first age is sure"]
        return ["that says nothing of the ages after its first"] if at_first >= _ONLY_A_SPIKE else []

    def caveats_of_network(self, *, with_advice: bool = True) -> list[str]:
        if self.fit.opening_share <= MOSTLY_OPENING:
            return []
        return ["age is mostly calendar time (try --burn-in 20)" if with_advice else "age is mostly calendar time"]


@dataclass(frozen=True)
class SnapshotTable:
    starts: list[str]
    ends: list[str]
    edges: list[int]
    arrivals: list[int]
    scope: list[str]


@dataclass(frozen=True)
class RoleScore:
    roles: int
    explained: float
    split_half: float
    shares: list[float]


def suggested_roles(scan: list[RoleScore]) -> int:
    """The most roles that are still fairly stable, while each adds at least 5 points of explained share."""
    chosen = scan[0]
    for score in scan[1:]:
        gain_for_each_role = (score.explained - chosen.explained) / (score.roles - chosen.roles)
        if score.split_half >= FAIRLY_STABLE and gain_for_each_role >= _WORTH_A_ROLE:
            chosen = score
    return chosen.roles
