"""Figures for print, as SVG, PNG or PDF. They need the `plot` extra."""

from importlib.util import find_spec

from pinf_tui.model.errors import PinfError

if find_spec("matplotlib") is None:
    raise PinfError(
        'Figures need matplotlib. Install it with `pip install matplotlib`, or `pip install ".[plot]"` '
        "in pinf-tui's folder.",
        "An extra is missing",
    )

from pinf_tui.figures.group_curves import groups
from pinf_tui.figures.h_curves import by_domain, curves
from pinf_tui.figures.lifetime import lifetimes, lifetimes_of
from pinf_tui.figures.matrix import similarity
from pinf_tui.figures.style import as_svg, save

__all__ = ["as_svg", "by_domain", "curves", "groups", "lifetimes", "lifetimes_of", "save", "similarity"]
