"""What the times of arrival alone say: who may be a veteran, and which groups cannot be told from arrival."""

import math
from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array

# Veterans are taken to appear for as long as arrivals are more frequent than later on by this share.
_EXCESS = 0.1
_SLICES, _STANDARD_ERRORS = 5, 2
# A log starts in mid-life if arrivals in its opening are this many times as frequent as later on.
_MID_LIFE = 2
_MOST_OF_FIRST_COHORT = 0.75
# A group arrived apart if it has under this share of the neighbours in other groups that random labels would give.
_LEAST_MIXING = 0.25


@dataclass(frozen=True)
class Veterans:
    """Those who were there before the log began, and so only seem to arrive."""

    # Up to this time, many of the arrivals may be veterans.
    until: float = 0
    # The share of the arrivals just after it who may still be. Having been silent for so long, they gain little.
    later_share: float = 0


def find_veterans(births: Array, span: float, step: float, opening: float, first_date: float | None) -> Veterans:
    """From the excess of early arrivals. `births` rise from 0 to `span`, and those of the `opening` always count.

    The change point is the t in the first half of the span that maximises the cumulative sum (arrivals before t) -
    1.1 × r × t, where r is the median rate in the second half. It counts if that sum is beyond Poisson noise.
    """
    bounds = np.unique(np.ceil(np.linspace(span / 2, span, _SLICES + 1) / step)) * step
    if len(bounds) < 2:
        return Veterans(opening)
    later_rate = np.median(np.diff(np.searchsorted(births, bounds)) / np.diff(bounds))
    ends = np.append(0, births[births < span / 2] + step)
    excess = np.arange(len(ends)) - (1 + _EXCESS) * later_rate * ends
    arrived = int(excess.argmax())
    change = float(ends[arrived])
    opening_rate = np.searchsorted(births, opening) / (math.ceil(opening / step) * step)
    # Veterans show most often at the very start. An excess that builds up later is a boom.
    if excess[arrived] <= _STANDARD_ERRORS * math.sqrt(arrived) or opening_rate < (1 - _EXCESS) * arrived / change:
        return Veterans(opening)
    is_mid_life = opening_rate > _MID_LIFE * later_rate
    # Where veterans are many, they trail on after their excess is lost in the noise.
    until = min(2 * change, span / 2) if is_mid_life else change
    # Arrivals that fall off at a date that the user asks about are no sign of veterans. Some before it are then kept.
    if first_date and _MOST_OF_FIRST_COHORT * change < first_date:
        until = min(until, _MOST_OF_FIRST_COHORT * first_date)
    return Veterans(max(until, opening), _EXCESS if is_mid_life else 0)


def arrived_apart(labels: Array, groups: int) -> Array:
    """Which groups have too few others among them to be compared at equal times of arrival. `labels` are in that order.

    As in the Wald-Wolfowitz runs test, a group of m among n has 2 m (n - m) / n changes of label if it is well mixed.
    """
    members = np.bincount(labels, minlength=groups)
    changes = np.flatnonzero(np.diff(labels))
    observed = np.bincount(np.append(labels[changes], labels[changes + 1]), minlength=groups)
    return observed * len(labels) < _LEAST_MIXING * 2 * members * (len(labels) - members)
