"""Whether a path measure is exact or sampled. Estimated work decides, never the clock, so results repeat."""

from collections.abc import Iterator, Mapping

import numpy as np

from pinf_tui.curves.maths.centrality import sources
from pinf_tui.curves.maths.centrality.changes import Run
from pinf_tui.curves.maths.centrality.graphs import GrowingGraph
from pinf_tui.curves.maths.centrality.measures import Measure
from pinf_tui.curves.maths.resampling import cosines
from pinf_tui.curves.result import Curve

# About two minutes on two cores.
EXACT_STEPS = 10**11
AGREEMENT = 0.98
# Smaller samples could agree by chance, and would save little.
_LEAST_SHARE_OF_EXACT_STEPS = 1 / 16
_STRATA = 32
_LEAST_IN_STRATUM = 8


def runs(measure: Measure, graph: GrowingGraph, seed: int, *, exact: bool) -> Iterator[Run]:
    """Independent samples, each twice the last, while they cost less in all than the exact run. Then that one."""
    participants = int(graph.nodes[-1])
    exact_run = Run(measure, graph, sources.everyone(participants))
    if measure.together and not exact and exact_run.work > EXACT_STEPS:
        per_stratum, spent = max(measure.together, _LEAST_IN_STRATUM), 0.0
        while _STRATA * per_stratum < participants:
            run = Run(measure, graph, sources.sample(participants, _STRATA, per_stratum, seed))
            per_stratum *= 2
            if run.work < _LEAST_SHARE_OF_EXACT_STEPS * EXACT_STEPS:
                continue
            # The first sample is of no use without a second, of twice its size.
            needed = run.work if spent else 3 * run.work
            if spent + needed >= exact_run.work:
                break
            spent += run.work
            yield run
    yield exact_run


def agree(first: Mapping[str, Curve], second: Mapping[str, Curve]) -> bool:
    """Whether every estimator finds the same H in two samples."""
    return first.keys() == second.keys() and all(
        cosines(np.array(first[name].h[0]), np.array(second[name].h[0])) >= AGREEMENT for name in first
    )
