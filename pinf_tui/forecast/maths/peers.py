"""Each participant's gain beside that of its peers: those who arrived at about the same time."""

from itertools import pairwise
from math import isqrt

import numpy as np

from pinf_tui.core.workers import Array

# Of n participants, each has at least this many times sqrt(n) peers: 40 of 100, or 4,000 of a million.
_PEERS_PER_ROOT = 4


def compare(arrived: Array, gain: Array, is_known: Array) -> dict[str, Array]:
    """Columns with an entry for each participant, who is one of its own peers. Without a known arrival it has none.

    peers: their number. peers_from, peers_to: their first and last arrival. typical: their mean gain, else NaN.
    percentile: the percentage of them who gained less, with equals counting half, else NaN.
    """
    by_arrival = np.flatnonzero(is_known)[np.argsort(arrived[is_known])]
    typical, percentile = np.full((2, len(gain)), np.nan)
    peers, first, last = np.zeros(len(gain), np.int32), arrived.copy(), arrived.copy()
    for start, stop in pairwise(cohort_bounds(arrived[by_arrival])):
        rows = by_arrival[start:stop]
        ordered = np.sort(gain[rows])
        below, up_to = (np.searchsorted(ordered, gain[rows], side) for side in ("left", "right"))
        typical[rows], percentile[rows] = ordered.mean(), 100 * (below + up_to) / 2 / len(rows)
        peers[rows], first[rows], last[rows] = len(rows), arrived[rows[0]], arrived[rows[-1]]
    return {"typical": typical, "percentile": percentile, "peers": peers, "peers_from": first, "peers_to": last}


def cohort_bounds(arrivals: Array) -> list[int]:
    """Cuts sorted arrivals into runs of peers, never between equal times. A short last run joins the one before."""
    size, bounds = _PEERS_PER_ROOT * isqrt(len(arrivals)), [0]
    while bounds[-1] + size < len(arrivals):
        stop = int(np.searchsorted(arrivals, arrivals[bounds[-1] + size - 1], "right"))
        if len(arrivals) - stop < size / 2:
            break
        bounds.append(stop)
    return [*bounds, len(arrivals)] if len(arrivals) else []
