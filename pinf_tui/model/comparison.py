"""The results of comparing networks."""

from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from pinf_tui.model.results import Analysis


@dataclass(frozen=True)
class Comparison:
    measure: str
    analyses: list[Analysis]
    distances: list[list[float]]
    # One number from 1 for each network. Empty unless the order is by clustering.
    clusters: list[int]

    @property
    def names(self) -> list[str]:
        return [analysis.network for analysis in self.analyses]

    @property
    def groups(self) -> list[str]:
        """What each network is ordered by: its cluster, or its domain."""
        return [f"cluster {number}" for number in self.clusters] or [each.domain for each in self.analyses]

    def within_and_between(self) -> tuple[float, float] | None:
        """Mean distance inside a domain and across domains, without pairs from one family."""
        pairs: dict[bool, list[float]] = {True: [], False: []}
        for (row, a), (column, b) in combinations(enumerate(self.analyses), 2):
            if a.domain and b.domain and not (a.family and a.family == b.family):
                pairs[a.domain == b.domain].append(self.distances[row][column])
        return (fmean(pairs[True]), fmean(pairs[False])) if all(pairs.values()) else None


@dataclass(frozen=True)
class Alignment:
    """Two curves scaled to [0, 1], and the pairs of ages that DTW matches."""

    a: list[float]
    b: list[float]
    path: list[tuple[int, int]]
