"""Learning from a network's own past how to weigh the signals.

Each signal, scaled to sum to 1, is one distribution of the next gains over the participants, and the forecast is a
finite mixture of those. So it can never run away, as a regression on the same signals can. The mixing proportions
maximise the likelihood of the gains of the last few periods, each forecast from what came before it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.forecast.maths.history import History, period_start
from pinf_tui.forecast.maths.intervals import Intervals
from pinf_tui.forecast.maths.signals import Signals

_PERIODS = 5
# How much a period counts, against the one after it.
_DISCOUNT = 2 / 3
_ROUNDS = 300
# No proportion reaches 0, so that no gain is impossible.
_LEAST_PROPORTION = 1e-12


@dataclass(frozen=True)
class Mixture:
    signals: Signals
    # What one unit of each signal adds to a participant's share of the total.
    coefficients: Array
    # The gain expected for all those present together. The rest goes to those who are yet to arrive.
    total: float
    intervals: Intervals

    def shares(self, past: History) -> Array:
        return self.coefficients @ self.signals.table(past)


@dataclass(frozen=True)
class _Period:
    """One earlier period, for the sampled participants present at its start. components: (signals, rows)."""

    components: Array
    outcomes: Array
    sample_weights: Array
    discount: float
    # Their share of all the gains of the period.
    share_of_gains: float

    @property
    def weights(self) -> Array:
        return self.discount * self.sample_weights

    def expected(self, proportions: Array) -> Array:
        return proportions @ self.components * (self.sample_weights @ self.outcomes)


def learn(sample: History, sample_weights: Array, edges: Array, growth: float) -> Mixture | None:
    """For `growth` times the `edges` of the sample's snapshots. None where those present never gained again."""
    periods = list(_periods(sample, sample_weights, edges, growth))
    if not any(each.outcomes.any() for each in periods):
        return None
    share_of_gains = np.average([each.share_of_gains for each in periods], weights=[each.discount for each in periods])
    total = share_of_gains * growth * (sample_weights @ sample.gains())

    recent_size = edges[period_start(edges, len(edges), growth) :].mean()
    signals = Signals.of(sample, sample_weights, max(round(growth * edges.sum() / recent_size), 1))
    proportions = mixing_proportions(
        np.hstack([each.components for each in periods]),
        np.concatenate([each.weights * each.outcomes for each in periods]),
    )
    intervals = Intervals.learn(
        np.concatenate([each.expected(proportions) for each in periods]),
        np.concatenate([each.outcomes for each in periods]),
        np.concatenate([each.weights for each in periods]),
    )
    return Mixture(signals, _divide(proportions, signals.table(sample) @ sample_weights), total, intervals)


def _periods(sample: History, sample_weights: Array, edges: Array, growth: float) -> Iterator[_Period]:
    """The latest first."""
    end = len(edges)
    for discount in _DISCOUNT ** np.arange(_PERIODS):
        start = period_start(edges, end, growth)
        present, gains = sample.arrival < start, sample.gains(start, end)
        if present.any() and gains.any():
            past, weights = sample.before(start), sample_weights[present]
            table = Signals.of(past, weights, end - start).table(past)
            share_of_gains = (weights @ gains[present]) / (sample_weights @ gains)
            yield _Period(_divide(table, (table @ weights)[:, None]), gains[present], weights, discount, share_of_gains)
        end = start


def mixing_proportions(components: Array, counts: Array) -> Array:
    """The p that maximises sum(counts * log(p @ components)), by expectation-maximisation.

    components: (signals, rows). counts: (rows,). See Dempster, Laird and Rubin (1977), section 4.3.
    """
    components, counts = components[:, counts > 0], counts[counts > 0]
    proportions = np.full(len(components), 1 / len(components))
    for _ in range(_ROUNDS):
        credited = proportions * (components @ (counts / (proportions @ components)))
        proportions = np.maximum(credited / counts.sum(), _LEAST_PROPORTION)
    return proportions


def _divide(values: Array, by: Array) -> Array:
    return np.divide(values, by, out=np.zeros(values.shape), where=by > 0)
