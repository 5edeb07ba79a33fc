"""The results of comparing networks."""

from dataclasses import dataclass

from pinf_tui.core.wording import SIGNIFICANT, TextRows
from pinf_tui.curves.result import Analysis

COMPARISON_HELP = """\
dtw: dynamic time warping, as in the published method. One curve may be stretched to fit the other.
dtw-avg: the same, divided by the number of matched points.
cosine, euclidean: these compare age with age.
within, between: the mean distance inside a domain and across domains, without pairs from one family.
p: how often shuffled domains are as far apart. Under 0.05, chance is an unlikely cause."""


@dataclass(frozen=True)
class DomainTest:
    """Whether curves are nearer within domains than between them, by permuting the domains of whole families."""

    # Mean distances, without pairs from one family.
    within: float
    between: float
    p: float
    # The smallest p that so many families could give.
    least_p: float
    families: int

    def sentence(self) -> str:
        means = (
            "Mean distance, without pairs from one family: "
            f"{self.within:.3g} within domains, {self.between:.3g} between."
        )
        if self.least_p >= SIGNIFICANT:
            return f"{means} {self.families} families are too few to tell whether that is chance (p = {self.p:.2g})."
        finding = "Curves are nearer within domains" if self.p < SIGNIFICANT else "That could be chance"
        return f"{means} {finding} (p = {self.p:.2g}, permuting {self.families} families)."


@dataclass(frozen=True)
class Comparison:
    measure: str
    analyses: list[Analysis]
    distances: list[list[float]]
    # One number from 1 for each network. Empty unless the order is by clustering.
    clusters: list[int]
    # None without a pair of families inside a domain, and a pair across domains.
    domain_test: DomainTest | None = None

    @property
    def names(self) -> list[str]:
        return [analysis.network for analysis in self.analyses]

    @property
    def digits(self) -> int:
        """The decimals that a distance is shown with."""
        return 5 if self.measure == "dtw-avg" else 3

    @property
    def groups(self) -> list[str]:
        """What each network is ordered by: its cluster, or its domain."""
        return [f"cluster {number}" for number in self.clusters] or [each.domain for each in self.analyses]


@dataclass(frozen=True)
class Alignment:
    """Two curves scaled to [0, 1], and the pairs of ages that DTW matches."""

    a: list[float]
    b: list[float]
    path: list[tuple[int, int]]


def distance_rows(comparison: Comparison) -> TextRows:
    """The first two columns are text. The others go by the numbers of the rows, since names would not fit."""
    numbers = [str(place + 1) for place in range(len(comparison.names))]
    rows = [
        [f"{number:>{len(numbers[-1])}} {name}", group, *(f"{each:.{comparison.digits}f}" for each in distances)]
        for number, name, group, distances in zip(
            numbers, comparison.names, comparison.groups, comparison.distances, strict=True
        )
    ]
    return [[comparison.measure, "group" if comparison.clusters else "domain", *numbers], *rows]


def comparison_notes(comparison: Comparison) -> list[str]:
    meaning = "These are distances between the networks' curves H: the smaller, the more alike."
    return [meaning, *([comparison.domain_test.sentence()] if comparison.domain_test else [])]
