"""The random subsets of participants. Each is a weight for every row: how many times it is drawn."""

import numpy as np

from pinf_tui.method.matrix import Array

_FOLDS, _BOOTSTRAP, _HALVES = range(3)


def shuffled_places(count: int, seed: int) -> Array:
    return np.random.default_rng([seed, _FOLDS]).permutation(count).astype(np.int32)


def folds(places: Array, rho: int) -> Array:
    """Near-equal folds. They nest: fold f of 20 lies within fold f % 5 of 5."""
    return places % rho


def bootstrap(count: int, rho: int, draw: int, seed: int) -> Array:
    drawn = np.random.default_rng([seed, _BOOTSTRAP, rho, draw]).integers(count, size=count - count // rho)
    return np.bincount(drawn, minlength=count).astype(float)


def half(count: int, split: int, seed: int) -> Array:
    """True for a random half. With an odd count, either side may get the extra one."""
    rng = np.random.default_rng([seed, _HALVES, count, split])
    return rng.permutation(count) < (count + rng.integers(2)) // 2


def later_half(arrival: Array) -> Array:
    """True for those who arrive later. One snapshot's arrivals stay together, so row order has no say."""
    arrived = np.cumsum(np.bincount(arrival))
    return arrival > np.argmin(np.abs(arrived - len(arrival) / 2))
