"""Errors by the jackknife, and the falls that remain after allowing for them.

Curves have the shape (1 + groups, bins): that of all newcomers, and then that without each group.
"""

import numpy as np

from pinf_tui.method.matrix import Array
from pinf_tui.model.lifetime import Fall

_ERRORS_ALLOWED = 3
# Student's t for 95%, with one degree of freedom less than the 20 groups.
_ERRORS_IN_BAND = 2.093
# Where one group has all of a bin's gains, the error has no bound. This stands for that.
_LARGEST_ERROR = 20


def band(curves: Array) -> tuple[Array, Array]:
    margin = np.exp(_ERRORS_IN_BAND * _error(_log(curves)))
    return curves[0] / margin, curves[0] * margin


def sure_falls(curves: Array) -> Array:
    """A younger bin's value over an older one's, less three standard errors, as (younger, older)."""
    logs = _log(curves)
    ratios = logs[:, :, None] - logs[:, None, :]
    return np.exp(np.minimum(ratios[0], _LARGEST_ERROR) - _ERRORS_ALLOWED * _error(ratios))


def largest_fall(falls: Array, from_bin: int = 0) -> Fall | None:
    pairs = [(younger, older) for younger in range(from_bin, len(falls)) for older in range(younger + 1, len(falls))]
    if not pairs:
        return None
    younger, older = max(pairs, key=lambda pair: falls[pair])
    return Fall(float(falls[younger, older]), younger, older)


def _error(values: Array) -> Array:
    left_out = values[1:]
    return np.minimum(np.sqrt((len(left_out) - 1) * left_out.var(axis=0)), _LARGEST_ERROR)


def _log(curves: Array) -> Array:
    return np.log(np.maximum(curves, np.finfo(float).tiny))
