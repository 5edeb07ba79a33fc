"""What a fit of one role or of several gives."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pinf_tui.method.matrix import Array, Block
from pinf_tui.model.results import Curve

# W for one block of the matrix and its rows, of shape (rows, roles). All of it might not fit in memory.
Weights = Callable[[slice, Block], Array]


@dataclass(frozen=True)
class Fitted:
    """By estimator: a curve and its weights, or the reason that there is none."""

    curves: dict[str, Curve] = field(default_factory=dict)
    weights: dict[str, Weights] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
