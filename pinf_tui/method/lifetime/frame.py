"""The bins of age and the periods that gains are counted in. Times count from the first edge."""

from dataclasses import dataclass

import numpy as np

from pinf_tui.method.matrix import Array

# Of participants, for the jackknife.
GROUPS = 20


@dataclass(frozen=True)
class Frame:
    # Of the bins of age. The first is the age at which exposure starts, and the last is the span.
    bounds: Array
    # The last time of each period.
    period_ends: Array

    @property
    def bins(self) -> int:
        return len(self.bounds) - 1

    @property
    def span(self) -> float:
        return float(self.bounds[-1])

    def bins_of(self, ages: Array) -> Array:
        bins = np.zeros(len(ages), np.uint8)
        for bound in self.bounds[1:-1]:
            bins += (ages >= bound).view(np.uint8)
        return bins

    def exposure(self, oldest_ages: Array) -> Array:
        """The time lived in each bin, of shape (participants, bins)."""
        return np.clip(oldest_ages[:, None], self.bounds[:-1], self.bounds[1:]) - self.bounds[:-1]
