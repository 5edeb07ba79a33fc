"""What a participant's past says about its next gains: a few signals, none of them negative.

Arrays run by age, or by lag: the snapshots since an edge. A participant's age is the lag of its arrival.
"""

from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.estimators import pooled
from pinf_tui.forecast.maths.history import History

# The time constants of exponential decay, as shares of the past.
_MEMORIES = np.array([1 / 100, 1 / 25, 1 / 6, 1])
_YOUTH_MEMORY = 1 / 6
# The shape of the gamma prior on a participant's level, so that one early edge makes no star.
_PRIOR_EDGES = 0.3
# Beyond the oldest age, H stays at the mean of this last part of it.
_TAIL = 0.3


def exposure_ahead(h: Array, horizon: int) -> Array:
    """By age a: the sum of H over the ages a + 1 to a + horizon."""
    beyond = np.full(horizon, h[int((1 - _TAIL) * len(h)) :].mean())
    cumulative = np.cumsum(np.append(h, beyond))
    return cumulative[horizon:] - cumulative[: len(h)]


@dataclass(frozen=True)
class Signals:
    """What the signals need to know of the whole network at one moment."""

    # The parts of H up to each age, and in the horizon after it.
    behind: Array
    ahead: Array
    # Everyone's edges over everyone's exposure.
    mean_level: float

    @classmethod
    def of(cls, sample: History, sample_weights: Array, horizon: int) -> "Signals":
        """For a forecast over `horizon` snapshots."""
        now, cells = sample.snapshots, sample.activity.tocoo()
        edges, arrival = cells.data * sample_weights[cells.row], sample.arrival[cells.row]
        h = pooled.curve(np.stack([np.bincount(by, edges, now) for by in (cells.col - arrival, arrival)]))
        behind = np.cumsum(h)
        return cls(behind, exposure_ahead(h, horizon), edges.sum() / (behind[_ages(sample)] @ sample_weights))

    def table(self, past: History) -> Array:
        """Of shape (signals, rows). Only the proportions within one signal matter."""
        age, edges = _ages(past), past.activity.sum(axis=1)
        # Each snapshot's lag in time constants, of shape (memories, snapshots).
        lags = _lags(past) / (_MEMORIES[:, None] * past.snapshots)
        by_snapshot = np.exp(-lags)
        is_active = past.activity.sign()
        recent, active = by_snapshot @ past.activity.T, by_snapshot @ is_active.T
        # Ten edges in one burst promise less than one edge in each of ten snapshots.
        returning = active * (1 - 1 / is_active.sum(axis=1))
        sustained = recent * active
        # Whether it is still there. A short silence says little, so the curve starts flat.
        last_active = np.maximum.reduceat(is_active.indices, is_active.indptr[:-1])
        presence = np.exp(-np.square(lags))[:, last_active]
        youth = np.exp(-age / (_YOUTH_MEMORY * past.snapshots))
        # The posterior mean of a Poisson rate under a gamma prior.
        level = (edges + _PRIOR_EDGES) / (self.behind[age] + _PRIOR_EDGES / self.mean_level)
        ahead, everyone = self.ahead[age], np.ones(len(past))
        by_memory = [recent, returning, sustained, sustained * youth, presence, presence * level * ahead]
        table = np.vstack([*by_memory, ahead, youth, everyone])
        if not past.is_directed:
            return table
        return np.vstack([table * share for share in _directions(past.sent.sum(axis=1) / edges)])


def _directions(sent: Array) -> list[Array]:
    """How far each participant only sends, both sends and receives, and only receives. The three sum to 1.

    They are the Bernstein polynomials of degree 2 in `sent`, the share of its edges that it sent.
    """
    return [sent**2, 2 * sent * (1 - sent), (1 - sent) ** 2]


def _lags(past: History) -> Array:
    """Of each snapshot."""
    return past.snapshots - 1 - np.arange(past.snapshots)


def _ages(past: History) -> Array:
    """Of each participant."""
    return _lags(past)[past.arrival]
