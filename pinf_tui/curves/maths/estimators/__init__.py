"""Ways to estimate H with one role. Each is a module here, named in `core.settings.ESTIMATORS`."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any, Protocol

from pinf_tui.core.settings import ESTIMATORS
from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.matrix import Block


class Estimator(Protocol):
    def sums(self, block: Block, row_weights: Array | None = None) -> Array:
        """Sufficient statistics for H: never negative, and additive over rows. A row of weight w counts w times."""

    def curve(self, sums: Array, /) -> Array:
        """H, of shape (ages,), summing to 1; zeros where there are no gains."""

    def obstacle(self, sums: Array, h: Array, observed: Array, /) -> str | None:
        """Why this curve must not be given, with the cure."""

    def weights(self, block: Block, h: Array) -> Array:
        """W, of shape (rows,)."""

    def figures(self, sums: Array, h: Array, w: Iterable[Array], /) -> dict[str, Any]:
        """The optional fields of a `Curve` that this estimator can fill. W comes a block at a time."""


def named(name: str) -> Estimator:
    module: Any = import_module(f"{__name__}.{name}")
    return module


def all_estimators() -> dict[str, Estimator]:
    return {name: named(name) for name in ESTIMATORS}
