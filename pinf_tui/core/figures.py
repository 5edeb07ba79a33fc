"""What the figures share: sizes, lines, legends and saving."""

import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, ParamSpec, TypeVar

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.typing import LineStyleType

from pinf_tui.core.settings import Settings
from pinf_tui.core.wording import counted, printable

# A journal's single and double column, 89 and 183 mm, in inches.
ONE_COLUMN, TWO_COLUMNS = 3.5, 7.2
SMALL_TYPE = 7
# The height of one line of a legend, in inches.
LINE_HEIGHT = 0.135
BAND_OPACITY = 0.2
GREY = "#555555"
# From Okabe and Ito's palette, which colour-blind readers can tell apart. Dark and light alternate, for grey print.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#009E73", "#CC79A7")
_DASHES: tuple[LineStyleType, ...] = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))
_MARKERS = "os^Dv"
# More lines than this in one panel cannot be told apart.
MOST_LINES = 14
_SMALL_LETTERS_IN_AN_INCH, _SMALL_LINES_IN_AN_INCH = 20.5, 9
_PRINT_DPI, _SCREEN_DPI = 300, 130
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.labelsize": 8,
    "figure.titlesize": 8,
    "xtick.labelsize": SMALL_TYPE,
    "ytick.labelsize": SMALL_TYPE,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 2.8,
    "legend.fontsize": SMALL_TYPE,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "savefig.dpi": _PRINT_DPI,
    # Text stays text, which can be searched and edited.
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "pinf-tui",
}
# Without the date, the same figure is the same bytes.
_METADATA = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Member = TypeVar("_Member")


def styled(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Decorates a function that draws, so that the user's own matplotlib settings neither apply nor change."""

    @wraps(function)
    def within_style(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            return function(*arguments, **keywords)

    return within_style


class StyledFigure(Figure):
    """Keeps its style when a user saves it, and shows in a notebook without pyplot."""

    @styled
    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png", dpi=_SCREEN_DPI)
        return picture.getvalue()


def panels(count: int, across: int, height: float) -> tuple[Figure, list[Axes]]:
    """One column wide for one panel across, else two. `height` is that of a row, in inches."""
    down = math.ceil(count / across)
    figure = StyledFigure(figsize=(ONE_COLUMN if across == 1 else TWO_COLUMNS, down * height), layout="constrained")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def in_rows(members: Sequence[_Member]) -> list[Sequence[_Member]]:
    """Splits them into as few rows of at most MOST_LINES as possible, of about equal length."""
    size = math.ceil(len(members) / math.ceil(len(members) / MOST_LINES))
    return [members[start : start + size] for start in range(0, len(members), size)]


def line_style(index: int, *, marked: bool = False) -> dict[str, Any]:
    """Keywords for `plot`. Neighbours differ in dashes as well as in colour, and the first 28 are all distinct."""
    style = {"color": COLOURS[index % len(COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}
    return style | {"marker": _MARKERS[index % len(_MARKERS)]} if marked else style


def band(axes: Axes, x: Any, low: Any, high: Any, colour: str) -> None:
    axes.fill_between(x, low, high, color=colour, alpha=BAND_OPACITY, linewidth=0)


def heading(axes: Axes, title: str, lines: Sequence[Artist], labels: Sequence[str]) -> None:
    """A title and a legend above a panel, where they hide no data. Extra labels get no line."""
    blanks = [Line2D([], [], linestyle="none") for _ in labels[len(lines) :]]
    axes.legend(
        [*lines, *blanks],
        labels,
        title=title,
        title_fontproperties={"weight": "bold"},
        alignment="left",
        loc="lower left",
        bbox_to_anchor=(0, 1.02),
        borderaxespad=0,
        borderpad=0,
        labelspacing=0.25,
        handlelength=2,
    )


def selection(settings: Settings) -> str:
    """A sentence on which edges were used. It counts excluded participants, since a report may not name them."""
    parts = [
        f"{word} {plain(bound)}" for word, bound in (("from", settings.since), ("through", settings.until)) if bound
    ]
    if settings.exclude:
        parts.append(f"without {counted(len(settings.exclude), 'participant')}")
    return f"Edges {' '.join(parts)}." if parts else ""


def footnote(figure: Figure, text: str, settings: Settings) -> None:
    """Which edges the figure shows and how it was made, beneath it. The figure grows by its height."""
    if not (text := f"{selection(settings)} {text}".strip()):
        return
    width, height = figure.get_size_inches()
    lines = textwrap.wrap(text, int(width * _SMALL_LETTERS_IN_AN_INCH))
    figure.supxlabel("\n".join(lines), x=0.01, ha="left", color=GREY, fontsize=SMALL_TYPE - 1)
    figure.set_size_inches(width, height + len(lines) / _SMALL_LINES_IN_AN_INCH)


def plain(text: str, longest: int = 40) -> str:
    """Users' text, which matplotlib would read as mathematics between dollar signs."""
    text = printable(text)
    if len(text) > longest:
        # Names that differ often do so at the end.
        text = f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"
    return text.replace("$", r"\$")


def save(figure: Figure, target: Path | BinaryIO, suffix: str) -> None:
    figure.savefig(target, format=suffix.removeprefix("."), metadata=_METADATA.get(suffix))


def as_svg(figure: Figure) -> bytes:
    picture = BytesIO()
    save(figure, picture, ".svg")
    return picture.getvalue()
