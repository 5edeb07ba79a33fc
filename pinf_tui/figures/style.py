"""What the figures share: colours, type sizes and saving."""

import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, BinaryIO, ParamSpec, TypeVar

from matplotlib import rc_context
from matplotlib.figure import Figure

from pinf_tui.model.wording import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "pinf-tui",
}
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def styled(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @wraps(function)
    def within_style(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        with rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            return function(*arguments, **keywords)

    return within_style


def plain(text: str) -> str:
    """Users' text, which matplotlib would read as mathematics between dollar signs."""
    return printable(text).replace("$", r"\$")[:60]


@styled
def save(figure: Figure, target: Path | BinaryIO, suffix: str) -> None:
    figure.savefig(target, format=suffix.removeprefix("."), dpi=200, bbox_inches="tight")
