"""Refitting curves on subsets of participants: the paper's uniqueness test, split-half agreement and the band."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from pinf_tui.core.workers import Array, Workers
from pinf_tui.curves.maths.matrix import Matrix
from pinf_tui.curves.result import Stability, Uniqueness

_SPLITS = 20
# Each kind of draw has its own stream of random numbers.
_FOLDS, _BOOTSTRAP, _HALVES = range(3)


@dataclass(frozen=True)
class WithoutFold:
    rho: int
    index: int


@dataclass(frozen=True)
class Bootstrap:
    rho: int
    index: int


@dataclass(frozen=True)
class Half:
    split: int
    side: bool


@dataclass(frozen=True)
class Arrivals:
    late: bool


Subset = WithoutFold | Bootstrap | Half | Arrivals
# By estimator, each of shape (roles, ages).
Curves = dict[str, Array]
Refit = Callable[[Subset], Curves]


class Draws:
    """Draws go by participants' names, so the order of a file's rows has no say."""

    def __init__(self, matrix: Matrix, seed: int) -> None:
        self._matrix, self.seed = matrix, seed

    def row_weights(self, subset: Subset) -> Array:
        """How many times each row is in the subset."""
        count = len(self._matrix)
        match subset:
            case WithoutFold(rho, index):
                return self.folds(rho) != index
            case Bootstrap(rho, index):
                rng = np.random.default_rng([self.seed, _BOOTSTRAP, rho, index])
                drawn = rng.integers(count, size=count - count // rho)
                return self._matrix.in_row_order(np.bincount(drawn, minlength=count).astype(float))
            case Half():
                return self._matrix.in_row_order(self.half_of(count, subset))
            case Arrivals(late):
                return self.is_late == late

    def folds(self, rho: int, rows: Array | slice = slice(None)) -> Array:
        """Near-equal folds. They nest: fold f of 20 lies within fold f % 5 of 5."""
        return self._shuffled[rows] % rho

    def half_of(self, count: int, half: Half) -> Array:
        """With an odd count, either side may get the extra one."""
        rng = np.random.default_rng([self.seed, _HALVES, count, half.split])
        on_first_side = rng.permutation(count) < (count + rng.integers(2)) // 2
        return on_first_side == half.side

    @cached_property
    def is_late(self) -> Array:
        """The later half of the arrivals. Those of one snapshot stay together."""
        arrival, arrived = self._matrix.arrival, self._matrix.observed[::-1]
        return arrival > np.argmin(np.abs(arrived - len(arrival) / 2))

    @cached_property
    def _shuffled(self) -> Array:
        places = np.arange(len(self._matrix), dtype=np.int32)
        np.random.default_rng([self.seed, _FOLDS]).shuffle(places)
        return self._matrix.in_row_order(places)

    def early_late(self, refit: Refit) -> dict[str, float]:
        """How well the earlier and the later arrivals agree, over the ages that both reach."""
        if self.is_late.all() or not self.is_late.any():
            return {}
        shared = self._matrix.ages - int(self._matrix.arrival[self.is_late].min())
        early, late = refit(Arrivals(late=False)), refit(Arrivals(late=True))
        return {name: agreement(early[name][:, :shared], late[name][:, :shared]) for name in early}


def resample(
    refit: Refit, curves: Curves, method: str, rhos: tuple[int, ...], workers: Workers
) -> dict[str, Stability]:
    kind = Bootstrap if method == "bootstrap" else WithoutFold
    subsets = [kind(rho, index) for rho in rhos for index in range(rho)]
    refits = iter(list(workers.map(refit, subsets, "testing uniqueness")))
    by_rho = {rho: list(islice(refits, rho)) for rho in rhos}
    halves = refit_halves(refit, workers)
    return {
        name: stability(
            h, {rho: [each[name] for each in fits] for rho, fits in by_rho.items()}, [half[name] for half in halves]
        )
        for name, h in curves.items()
    }


def refit_halves(refit: Refit, workers: Workers) -> list[Curves]:
    """The two halves of each split, one after the other."""
    halves = [Half(split, side) for split in range(_SPLITS) for side in (True, False)]
    return list(workers.map(refit, halves, "comparing halves"))


def cosines(a: Array, b: Array) -> Array:
    """Along the last axis. A curve of zeros agrees with nothing."""
    norms = np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1)
    return np.minimum((a * b).sum(axis=-1) / np.where(norms > 0, norms, 1), 1)


def matched(reference: Array, other: Array) -> Array:
    """The roles of `other`, (roles, ages), in the order that best fits `reference`, by the Hungarian method."""
    if len(reference) == 1:
        return other
    from scipy.optimize import linear_sum_assignment

    return other[linear_sum_assignment(-cosines(reference[:, None], other[None]))[1]]


def agreement(a: Array, b: Array) -> float:
    return float(cosines(a, matched(a, b)).mean())


def split_half(halves: Sequence[Array]) -> float:
    """`halves` holds the two curves of each split, one after the other."""
    return float(np.mean([agreement(a, b) for a, b in zip(halves[::2], halves[1::2], strict=True)]))


def stability(h: Array, refits: Mapping[int, Sequence[Array]], halves: Sequence[Array]) -> Stability:
    """Every curve has the shape (roles, ages). `refits` has those of the subsets for each rho."""
    rows = []
    for rho, curves in refits.items():
        refitted = np.array([matched(h, each) for each in curves])
        l1, l2 = (float(np.linalg.norm(refitted - h, order, axis=-1).mean()) / h.shape[1] for order in (1, 2))
        rows.append(Uniqueness(rho, l1, l2, float(cosines(refitted, h).mean())))
    # A half drawn without replacement varies about the whole as a full bootstrap sample does.
    low, high = np.percentile([matched(h, half) for half in halves], [5, 95], axis=0)
    return Stability(rows, split_half(halves), low.tolist(), high.tolist())
