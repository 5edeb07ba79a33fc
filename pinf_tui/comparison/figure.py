"""The similarity matrix, with a frame around each domain or cluster."""

from itertools import groupby, product

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from pinf_tui.comparison.result import Comparison
from pinf_tui.core.figures import ONE_COLUMN, SMALL_TYPE, TWO_COLUMNS, StyledFigure, footnote, plain, styled
from pinf_tui.curves.figure import label_of, shared_settings

# Up to this many networks fit one column, and up to that many have room for a number in each cell.
_FEW, _NUMBERED = 4, 12
_SMALLEST_TYPE, _POINTS_IN_AN_INCH = 5, 72
# In inches.
_ROOM_FOR_LABELS, _ROOM_FOR_SCALE, _LARGEST_SIDE = 2.0, 0.5, 20


@styled
def similarity(comparison: Comparison) -> Figure:
    """Wider than two columns only where the names would otherwise be too small to read."""
    count = len(comparison.names)
    needed = _ROOM_FOR_LABELS + count * _SMALLEST_TYPE / _POINTS_IN_AN_INCH
    side = ONE_COLUMN if count <= _FEW else min(max(TWO_COLUMNS, needed), _LARGEST_SIDE)
    figure = StyledFigure(figsize=(side, side + _ROOM_FOR_SCALE), layout="compressed")
    axes = figure.add_subplot()
    largest = max(map(max, comparison.distances)) or 1
    # Its lightness rises evenly, so it reads the same in grey.
    image = axes.imshow(comparison.distances, cmap="viridis", vmin=0, vmax=largest, interpolation="none")
    size = min(SMALL_TYPE, (side - _ROOM_FOR_LABELS) * _POINTS_IN_AN_INCH / count)
    names = [plain(name, 30) for name in comparison.names]
    axes.set_xticks(range(count), names, rotation=90, fontsize=size)
    axes.set_yticks(range(count), names, fontsize=size)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    _frame_groups(axes, comparison.groups)
    if count <= _NUMBERED:
        _number_cells(axes, comparison.distances, largest)
    label = f"{comparison.measure} distance: the smaller, the more alike"
    figure.colorbar(image, location="top", shrink=0.7, aspect=30, pad=0.02, label=label)
    estimator = label_of(comparison.analyses[0].settings.estimator)
    footnote(figure, f"Between the curves H ({estimator}).", shared_settings(comparison.analyses))
    return figure


def _frame_groups(axes: Axes, groups: list[str]) -> None:
    start, middles, labels = 0, [], []
    for label, members in groupby(groups):
        size = len(list(members))
        if label:
            corner = (start - 0.5, start - 0.5)
            axes.add_patch(Rectangle(corner, size, size, fill=False, edgecolor="white", linewidth=1.2, clip_on=False))
            middles.append(start + (size - 1) / 2)
            labels.append(plain(label, 16))
        start += size
    right = axes.secondary_yaxis("right")
    right.set_yticks(middles, labels, fontweight="bold")
    right.tick_params(length=0)
    right.spines[:].set_visible(False)


def _number_cells(axes: Axes, distances: list[list[float]], largest: float) -> None:
    for row, column in product(range(len(distances)), repeat=2):
        distance = distances[row][column]
        colour = "black" if distance > largest / 2 else "white"
        axes.text(column, row, f"{distance:.2g}", ha="center", va="center", color=colour, fontsize=SMALL_TYPE - 1)
