"""Each participant's gain beside that of its peers: those who arrived at about the same time."""

from itertools import pairwise
from math import isqrt

import numpy as np

from pinf_tui.core.workers import Array

# Of n participants, a run of peers has up to this many times sqrt(n): 400 of 10,000, or 4,000 of a million.
_PEERS_PER_ROOT = 4
_SHORTEST_RUN = 20


def compare(arrived: Array, gain: Array, is_known: Array) -> dict[str, Array]:
    """Columns with an entry for each participant, who is one of its own peers. Without a known arrival it has none.

    peers: the number in its run. peers_from, peers_to: their first and last arrival. typical: the mean gain, else NaN.
    percentile: the percentage who gained less, with equals counting half, else NaN.
    The last two are interpolated between the runs whose middles lie on either side of it, and so fit its own age.
    """
    by_arrival = np.flatnonzero(is_known)[np.argsort(arrived[is_known])]
    arrivals = arrived[by_arrival]
    typical, percentile = np.tile(np.where(is_known, 0.0, np.nan), (2, 1))
    peers, first, last = np.zeros(len(gain), np.int32), arrived.copy(), arrived.copy()
    bounds = cohort_bounds(arrivals)
    middles = np.add(bounds[:-1], bounds[1:]) / 2
    for run, (start, stop) in enumerate(pairwise(bounds)):
        rows, near = by_arrival[start:stop], slice(bounds[max(run - 1, 0)], bounds[min(run + 2, len(middles))])
        peers[rows], first[rows], last[rows] = len(rows), arrivals[start], arrivals[stop - 1]
        weight = np.interp(near.start + _midrank(arrivals[near], arrivals[near]), middles, middles == middles[run])
        ordered, rows = np.sort(gain[rows]), by_arrival[near]
        typical[rows] += weight * ordered.mean()
        percentile[rows] += weight * 100 * _midrank(ordered, gain[rows]) / len(ordered)
    return {"typical": typical, "percentile": percentile, "peers": peers, "peers_from": first, "peers_to": last}


def _midrank(ordered: Array, values: Array) -> Array:
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2


def cohort_bounds(arrivals: Array) -> list[int]:
    """Cuts sorted arrivals into runs of peers, never between equal times. A short last run joins the one before.

    Runs shorten towards both ends, where arriving a little earlier can mean much more gain.
    """
    longest, bounds = _PEERS_PER_ROOT * isqrt(len(arrivals)), [0]
    while (left := len(arrivals) - bounds[-1]) > _SHORTEST_RUN:
        size = max(min(longest, bounds[-1] // 2, left // 3), _SHORTEST_RUN)
        stop = int(np.searchsorted(arrivals, arrivals[bounds[-1] + size - 1], "right"))
        if len(arrivals) - stop < _SHORTEST_RUN / 2:
            break
        bounds.append(stop)
    return [*bounds, len(arrivals)] if len(arrivals) else []


def lead(gain: Array, typical: Array) -> Array:
    """How far a count is above the typical one, on a scale where chance is about as large at every age.

    asinh(sqrt(d x)) stabilises the negative binomial variance m + d m^2 (Anscombe 1948). Where participants differ
    much, this orders by (gain + 1) / (typical + 1). Where they are alike, that ratio would put the lucky young first.
    """
    dispersion = np.nansum((gain - typical) ** 2 - typical) / max(np.nansum(typical**2), 1)
    own, usual = (np.arcsinh(np.sqrt(max(dispersion, 1e-6) * (each + 1))) for each in (gain, typical))
    return np.asarray(own - usual)
