"""The similarity matrix, with a frame around each domain or cluster."""

from itertools import groupby

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from pinf_tui.figures.style import StyledFigure, plain, styled
from pinf_tui.model.comparison import Comparison


@styled
def similarity(comparison: Comparison) -> Figure:
    count = len(comparison.names)
    side = min(4 + 0.15 * count, 30)
    figure = StyledFigure(figsize=(side + 1, side), layout="compressed")
    axes = figure.add_subplot()
    image = axes.imshow(comparison.distances, cmap="viridis_r", vmin=0, interpolation="nearest")
    names = list(map(plain, comparison.names))
    axes.set_xticks(range(count), names, rotation=90, fontsize=7)
    axes.set_yticks(range(count), names, fontsize=7)
    axes.tick_params(length=0)
    start = 0
    for label, members in groupby(comparison.groups):
        size = len(list(members))
        axes.add_patch(Rectangle((start - 0.5, start - 0.5), size, size, fill=False, edgecolor="black", linewidth=1.2))
        axes.text(
            start + (size - 1) / 2,
            -0.7,
            plain(label),
            ha="center",
            va="bottom",
            rotation=90 * (size < count / 12),
        )
        start += size
    estimator = comparison.analyses[0].settings.estimator
    figure.colorbar(image, shrink=0.7, label=f"{comparison.measure} distance between {estimator} curves")
    return figure
