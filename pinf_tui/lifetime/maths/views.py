"""The two curves of gain by age. Each is a rank-1 Poisson fit with exposure.

Each is given as (1 + GROUPS, bins): the curve of all newcomers, and then that without each group.
"""

from collections.abc import Callable

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.lifetime.maths.tally import GROUPS, BirthPoints, Tally
from pinf_tui.lifetime.result import Fall

_TOLERANCE = 1e-9
_MOST_ROUNDS = 5000
_ERRORS_ALLOWED = 3
# Student's t for 95%, with one degree of freedom less than the 20 groups.
_ERRORS_IN_BAND = 2.093
# Where one group has all of a bin's gains, the error has no bound. This stands for that.
_LARGEST_ERROR = 20


def rate(tally: Tally) -> Array:
    """The same participants as they get older: gains(i, bin) ~ W(i) A(bin) exposure. This is A times the mean W."""
    oldest_ages, class_gains = tally.classes()
    exposure, totals = tally.frame.exposure(oldest_ages), _with_each_left_out(class_gains)

    def levels(curve: Array) -> Array:
        return _ratio(totals, curve @ exposure.T)

    curve = _alternate(_with_each_left_out(tally.gains.sum(axis=1)), lambda curve: levels(curve) @ exposure)
    return curve * _ratio(levels(curve).sum(axis=1), _with_each_left_out(tally.newcomers))[:, None]


def same_time(tally: Tally, exposure: Array) -> Array:
    """Young and old at one moment: gains(period, bin) ~ P(period) A(bin) exposure. This is A, at any scale."""
    exposure, totals = _with_each_left_out(exposure), _with_each_left_out(tally.gains.sum(axis=2))

    def expected(curve: Array) -> Array:
        levels = _ratio(totals, (exposure @ curve[:, :, None])[:, :, 0])
        return (levels[:, None, :] @ exposure)[:, 0]

    return _alternate(_with_each_left_out(tally.gains.sum(axis=1)), expected)


def edges_lived_through(births: BirthPoints, before_bounds: list[Array], period_ends: Array) -> Array:
    """Summed over newcomers: the edges of each period while their age was in each bin, as (GROUPS, periods, bins).

    `before_bounds` has, for each bin, how many edges came before each newcomer entered it. `period_ends` has how
    many had come by the end of each period.
    """
    periods, sizes = len(period_ends), np.diff(period_ends, prepend=0)
    from_bin_on = np.zeros((GROUPS, periods, len(before_bounds) + 1))
    for bin_, before in enumerate(before_bounds):
        period = np.searchsorted(period_ends[:-1], before, "right")
        cells = births.groups.astype(np.intp) * periods + period
        entering = np.bincount(cells, births.counts, GROUPS * periods).reshape(GROUPS, periods)
        rest_of_period = np.bincount(cells, births.counts * (period_ends[period] - before), GROUPS * periods)
        from_bin_on[:, :, bin_] = rest_of_period.reshape(GROUPS, periods) + (entering.cumsum(axis=1) - entering) * sizes
    return np.maximum(-np.diff(from_bin_on, axis=2), 0)


def _alternate(gains: Array, expected_for_each_unit: Callable[[Array], Array]) -> Array:
    """The curve at which each bin expects the gains that it has, once the other factor is fitted to that curve."""
    curve = np.ones(gains.shape)
    for _ in range(_MOST_ROUNDS):
        before, curve = curve, _ratio(gains, expected_for_each_unit(curve))
        curve = _ratio(curve, curve.max(axis=1, keepdims=True))
        if (np.abs(curve - before) <= _TOLERANCE * curve).all():
            break
    return curve


def _with_each_left_out(by_group: Array) -> Array:
    total = by_group.sum(axis=0, keepdims=True)
    return np.concatenate([total, total - by_group]).astype(float)


def _ratio(above: Array, below: Array) -> Array:
    """Nothing over nothing is nothing."""
    return above / np.where(below > 0, below, np.inf)


def band(curves: Array) -> tuple[Array, Array]:
    margin = np.exp(_ERRORS_IN_BAND * _error(_log(curves)))
    return curves[0] / margin, curves[0] * margin


def sure_falls(curves: Array) -> Array:
    """A younger bin's value over an older one's, less three standard errors, as (younger, older)."""
    logs = _log(curves)
    ratios = logs[:, :, None] - logs[:, None, :]
    return np.exp(np.minimum(ratios[0], _LARGEST_ERROR) - _ERRORS_ALLOWED * _error(ratios))


def largest_fall(falls: Array, from_bin: int = 0) -> Fall | None:
    pairs = [(younger, older) for younger in range(from_bin, len(falls)) for older in range(younger + 1, len(falls))]
    if not pairs:
        return None
    younger, older = max(pairs, key=lambda pair: falls[pair])
    return Fall(float(falls[younger, older]), younger, older)


def _error(values: Array) -> Array:
    left_out = values[1:]
    return np.minimum(np.sqrt((len(left_out) - 1) * left_out.var(axis=0)), _LARGEST_ERROR)


def _log(curves: Array) -> Array:
    return np.log(np.maximum(curves, np.finfo(float).tiny))
