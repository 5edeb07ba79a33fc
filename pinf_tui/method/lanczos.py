"""The largest eigenpair of a symmetric matrix.

Importing scipy's takes longer than all the refits together; docs/performance.md has the measurement.
"""

from collections.abc import Callable

import numpy as np

from pinf_tui.method.matrix import Array

_ROUNDING = 1e-14
_STEPS_BETWEEN_TESTS = 4


def leading_eigenpair(multiply: Callable[[Array], Array], start: Array) -> tuple[float, Array]:
    """By Lanczos's method, to rounding error."""
    size = len(start)
    basis = np.empty((size, size))
    basis[0] = start / np.linalg.norm(start)
    diagonal: list[float] = []
    beside: list[float] = []
    for step in range(1, size + 1):
        known = basis[:step]
        vector = multiply(known[-1])
        overlaps = known @ vector
        vector = vector - overlaps @ known
        vector -= (known @ vector) @ known
        diagonal.append(overlaps[-1])
        norm = float(np.sqrt(vector @ vector))
        exhausted = step == size or norm <= _ROUNDING * max(np.abs(diagonal))
        if exhausted or step % _STEPS_BETWEEN_TESTS == 0:
            values, vectors = np.linalg.eigh(np.diag(diagonal) + np.diag(beside, -1))
            if exhausted or norm * abs(vectors[-1, -1]) <= _ROUNDING * abs(values[-1]):
                break
        beside.append(norm)
        basis[step] = vector / norm
    return float(values[-1]), vectors[:, -1] @ known
