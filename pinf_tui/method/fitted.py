"""What a fit of one role or of several gives."""

from dataclasses import dataclass, field

from pinf_tui.method.matrix import Array
from pinf_tui.model.results import Curve


@dataclass(frozen=True)
class Fitted:
    """By estimator: a curve and its W, of shape (participants, roles), or the reason that there is none."""

    curves: dict[str, Curve] = field(default_factory=dict)
    weights: dict[str, Array] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
