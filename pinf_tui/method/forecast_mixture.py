"""Learning from a network's own past how to weigh the signals.

Each signal is a way of sharing out the gains to come, and the forecast is a weighted mean of those shares. So
it can never run away, as a regression on the same signals can. The weights are those under which the gains of
the last few periods were most likely, each period being forecast from what came before it.
"""

from dataclasses import dataclass

import numpy as np

from pinf_tui.method.forecast_intervals import Intervals
from pinf_tui.method.forecast_signals import Signals, before, gains_between
from pinf_tui.method.matrix import Array, Block

_PERIODS = 5
# How much a period counts, against the one after it.
_DISCOUNT = 2 / 3
_ROUNDS = 300
# No weight reaches 0, so that no gain is impossible.
_LEAST_WEIGHT = 1e-12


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
