"""Where shortest paths start: from everyone, or from a sample that is the same in every snapshot."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pinf_tui.core.workers import Array

_STRATUM_GROWTH = 3


@dataclass(frozen=True)
class Sources:
    """`nodes` rise. Each stands for `weights` participants, a number that never changes, because a
    weight that moved between snapshots would look like a change in everyone's centrality."""

    nodes: Array
    weights: Array

    def present(self, count: int) -> "Sources":
        kept = int(np.searchsorted(self.nodes, count))
        return Sources(self.nodes[:kept], self.weights[:kept])


def everyone(count: int) -> Sources:
    return Sources(np.arange(count), np.ones(count))


def sample(count: int, strata: int, per_stratum: int, seed: int) -> Sources:
    """Equally many from each stratum of arrivals. Early strata are small, since H rests on early arrivals."""
    spare = count - strata * per_stratum
    spare_before = np.round(spare * np.linspace(0, 1, strata + 1) ** _STRATUM_GROWTH).astype(int)
    bounds = np.arange(strata + 1) * per_stratum + spare_before
    # Samples of different sizes are independent.
    rng = np.random.default_rng([seed, per_stratum])
    drawn = [start + np.sort(rng.choice(end - start, per_stratum, replace=False)) for start, end in pairwise(bounds)]
    return Sources(np.concatenate(drawn), np.repeat(np.diff(bounds) / per_stratum, per_stratum))
