"""What a participant's past says about its next gains: a few signals, none of them negative."""

from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.estimators import pooled
from pinf_tui.curves.maths.matrix import Block

# How long it takes a gain to fade by a factor of e, as shares of the past.
_MEMORIES = np.array([1 / 100, 1 / 25, 1 / 6, 1])
# The one of those with which being new fades.
_YOUTH_MEMORY = 2
# Everyone starts with this much gain at the common level, so that one early edge makes no star.
_PRIOR_GAIN = 0.3
# Beyond the oldest age, H stays at the mean of this last part of it.
_TAIL = 0.3


def snapshots(block: Block) -> Array:
    """The snapshot of each cell."""
    return block.spread(block.arrival) + block.age


def gains_between(block: Block, start: int, stop: int) -> Array:
    """Each row's gain in the snapshots from `start` to just before `stop`."""
    when = snapshots(block)
    return block.row_sums(block.gain * ((when >= start) & (when < stop)))


def before(block: Block, cut: int) -> Block:
    """The block as it stood before snapshot `cut`: later arrivals and later gains are gone."""
    if cut == block.ages:
        return block
    rows, cells = block.arrival < cut, snapshots(block) < cut
    kept_before = np.concatenate([[0], np.cumsum(cells)])
    starts = np.append(kept_before[block.starts[:-1][rows]], kept_before[-1])
    return Block(cut, block.arrival[rows], block.present[rows], starts, block.age[cells], block.gain[cells])


@dataclass(frozen=True)
class Signals:
    """The signals at one moment. Every table is by snapshot: of the gain for `fading`, else of arrival.

    fading, lived: (memories, snapshots). ahead: (snapshots,). common_level: (memories, 1).
    """

    fading: Array
    # The part of H that a participant has lived through, faded as its gains are.
    lived: Array
    # The part of H that it lives through next.
    ahead: Array
    common_level: Array

    @classmethod
    def of(cls, past: Block, stands_for: Array, horizon: int) -> "Signals":
        """From a sample with some gains, in which row r stands for `stands_for[r]` participants."""
        now = past.ages
        h = pooled.curve(pooled.sums(past, stands_for))
        by_lag = np.exp(-np.arange(now) / (_MEMORIES[:, None] * now))
        lived = np.array([np.convolve(h, each)[:now] for each in by_lag])[:, ::-1]
        reached = np.cumsum(np.append(h, np.full(horizon, h[int((1 - _TAIL) * now) :].mean())))
        ahead = (reached[horizon:] - reached[:now])[::-1]
        fading = by_lag[:, ::-1]
        gains = fading @ np.bincount(snapshots(past), past.gain * past.spread(stands_for), now)
        exposure = lived @ np.bincount(past.arrival, stands_for, now)
        return cls(fading, lived, ahead, (gains / exposure)[:, None])

    def table(self, past: Block) -> Array:
        """Of shape (signals, rows). Only the proportions within one signal matter."""
        when = snapshots(past)
        gains, active = np.empty((2, len(_MEMORIES), len(past)))
        for memory, fading in enumerate(self.fading):
            faded = fading.take(when)
            active[memory] = past.row_sums(faded)
            gains[memory] = past.row_sums(faded * past.gain)
        ahead = self.ahead[past.arrival]
        level = (gains + _PRIOR_GAIN) / (self.lived[:, past.arrival] + _PRIOR_GAIN / self.common_level)
        # Ten gains in one burst promise less than one gain in each of ten snapshots.
        returning = active * (1 - 1 / np.maximum(past.lengths, 1))
        sustained = gains * active
        youth = self.fading[_YOUTH_MEMORY][past.arrival]
        everyone = np.ones(len(past))
        return np.vstack([gains, returning, sustained, sustained * youth, level * ahead, ahead, youth, everyone])
