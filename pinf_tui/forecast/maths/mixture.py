"""Learning from a network's own past how to weigh the signals.

Each signal is a way of sharing out the gains to come, and the forecast is a weighted mean of those shares. So
it can never run away, as a regression on the same signals can. The weights are those under which the gains of
the last few periods were most likely, each period being forecast from what came before it.
"""

from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.matrix import Block
from pinf_tui.forecast.maths.signals import Signals, before, gains_between
from pinf_tui.forecast.result import COVERAGE

# Earlier forecasts are similar within this factor, and never fewer than this many are.
_SIMILAR = 1.5
_FEWEST = 40
# Smaller forecasts all get the interval 0 to 1.
_SMALLEST = 1 / 16
_PERIODS = 5
# How much a period counts, against the one after it.
_DISCOUNT = 2 / 3
_ROUNDS = 300
# No weight reaches 0, so that no gain is impossible.
_LEAST_WEIGHT = 1e-12


@dataclass(frozen=True)
class Intervals:
    """The bounds as multiples of the forecast, at some sizes of forecast. All of shape (sizes,)."""

    log_sizes: Array
    low: Array
    high: Array

    @classmethod
    def learn(cls, forecasts: Array, outcomes: Array, stands_for: Array) -> "Intervals":
        usable = forecasts >= _SMALLEST
        if not usable.any():
            return cls(np.zeros(1), np.zeros(1), np.ones(1))
        ratios = outcomes[usable] / forecasts[usable]
        order = np.argsort(ratios, kind="stable")
        ratios, logs, stands_for = ratios[order], np.log(forecasts[usable][order]), stands_for[usable][order]
        step, fewest = np.log(_SIMILAR), min(_FEWEST, len(logs))
        log_sizes = np.arange(logs.min(), logs.max() + step, step)
        bounds = []
        for log_size in log_sizes:
            distance = np.abs(logs - log_size)
            similar = distance <= max(step, np.partition(distance, fewest - 1)[fewest - 1])
            bounds.append(_bounds(ratios[similar], stands_for[similar]))
        return cls(log_sizes, *np.transpose(bounds))

    def around(self, forecasts: Array) -> tuple[Array, Array]:
        """Whole numbers, which always hold the forecast between them."""
        logs = np.log(np.maximum(forecasts, _SMALLEST))
        low, high = (np.rint(forecasts * np.interp(logs, self.log_sizes, each)) for each in (self.low, self.high))
        return np.minimum(low, np.floor(forecasts)), np.maximum(high, np.ceil(forecasts))


def _bounds(rising: Array, stands_for: Array) -> tuple[float, float]:
    """Half of the misses lie below, unless the lower bound is 0: then they can only lie above."""
    # Each outcome sits in the middle of its share, so that few outcomes give no narrower an interval.
    places = (np.cumsum(stands_for) - stands_for / 2) / stands_for.sum()
    below = (1 - COVERAGE) / 2
    low = float(np.interp(below, places, rising))
    return low, float(np.interp(COVERAGE + (below if low else 0), places, rising))


def period_start(end: int, growth: float) -> int:
    """The snapshot from which the network grew by the share `growth` until `end`."""
    return min(round(end / (1 + growth)), end - 1)


@dataclass(frozen=True)
class Mixture:
    signals: Signals
    # What one unit of each signal adds to a forecast.
    coefficients: Array
    # The gain expected for all those present together. The rest goes to those who are yet to arrive.
    total: float
    intervals: Intervals

    def expected(self, past: Block) -> Array:
        return self.coefficients @ self.signals.table(past)


@dataclass(frozen=True)
class _Period:
    """One earlier period, for the rows present at its start. shares: (signals, rows)."""

    shares: Array
    outcomes: Array
    stands_for: Array
    weight: float
    # What those rows gained, for each gain that everyone made in the period.
    kept: float

    def expected(self, weights: Array) -> Array:
        return weights @ self.shares * (self.stands_for @ self.outcomes)


def learn(sample: Block, stands_for: Array, growth: float) -> Mixture | None:
    """None where those present never gained again. Row r stands for `stands_for[r]` participants."""
    periods = _periods(sample, stands_for, growth)
    if not periods:
        return None
    signals = Signals.of(sample, stands_for, max(round(sample.ages * growth), 1))
    total = periods[0].kept * growth * (stands_for @ sample.totals)
    sums = signals.table(sample) @ stands_for
    weights = _likeliest_weights(periods)
    return Mixture(signals, total * _divide(weights, sums), total, _intervals(periods, weights))


def _periods(sample: Block, stands_for: Array, growth: float) -> list[_Period]:
    periods, end = [], sample.ages
    for weight in _DISCOUNT ** np.arange(_PERIODS):
        start = period_start(end, growth)
        if start < 1:
            break
        present, past = sample.arrival < start, before(sample, start)
        gains = gains_between(sample, start, end)
        if gains[present].any() and len(past.gain):
            counts = stands_for[present]
            table = Signals.of(past, counts, end - start).table(past)
            kept = (counts @ gains[present]) / (stands_for @ gains)
            periods.append(_Period(_divide(table, (table @ counts)[:, None]), gains[present], counts, weight, kept))
        end = start
    return periods


def _likeliest_weights(periods: list[_Period]) -> Array:
    """Expectation-maximisation: each gain is credited to the signals in proportion to how they foresaw it."""
    shares = np.hstack([each.shares[:, each.outcomes > 0] for each in periods])
    gains = np.concatenate([(each.weight * each.stands_for * each.outcomes)[each.outcomes > 0] for each in periods])
    weights = np.full(len(shares), 1 / len(shares))
    for _ in range(_ROUNDS):
        credited = weights * (shares @ (gains / (weights @ shares)))
        weights = np.maximum(credited / gains.sum(), _LEAST_WEIGHT)
    return weights


def _intervals(periods: list[_Period], weights: Array) -> Intervals:
    return Intervals.learn(
        np.concatenate([each.expected(weights) for each in periods]),
        np.concatenate([each.outcomes for each in periods]),
        np.concatenate([each.weight * each.stands_for for each in periods]),
    )


def _divide(values: Array, by: Array) -> Array:
    return np.divide(values, by, out=np.zeros(values.shape), where=by > 0)
