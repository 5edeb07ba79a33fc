"""Curves: one panel for each network, or for each domain."""

import math
from itertools import cycle, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, ScalarFormatter

from pinf_tui.figures.style import COLOURS, StyledFigure, plain, styled
from pinf_tui.method.similarity import scaled
from pinf_tui.model.results import Analysis
from pinf_tui.model.wording import log_bins


@styled
def curves(analyses: list[Analysis]) -> Figure:
    analyses = sorted(analyses, key=lambda each: each.domain)
    estimator = analyses[0].settings.estimator
    colour_of = dict(zip(dict.fromkeys(each.domain for each in analyses), cycle(COLOURS)))
    figure, panels = _grid(len(analyses), 4, (2.4, 1.6))
    for analysis, axes in zip(analyses, panels, strict=True):
        several = len(analysis.h) > 1
        band = analysis.stability[estimator]
        for role, h in enumerate(analysis.h):
            colour = COLOURS[role % len(COLOURS)] if several else colour_of[analysis.domain]
            axes.fill_between(range(len(h)), band.low[role], band.high[role], color=colour, alpha=0.2, linewidth=0)
            axes.plot(h, color=colour, linewidth=0.9, label=f"role {role + 1}")
        axes.set_title(plain(analysis.network) + f"\n{plain(analysis.domain)}" * bool(analysis.domain))
        _age_axis(axes, len(analysis.h[0]))
        if several:
            axes.legend()
    figure.supylabel(f"H ({estimator}), with its 5–95% band")
    return figure


@styled
def by_domain(analyses: list[Analysis]) -> Figure:
    domains = sorted({each.domain for each in analyses})
    figure, panels = _grid(len(domains), 2, (4.6, 2.8))
    for domain, axes in zip(domains, panels, strict=True):
        members = [each for each in analyses if each.domain == domain]
        lines = [
            axes.plot(*_binned(each.h[0]), color=colour, linestyle=dashes, linewidth=1.1)[0]
            for each, (dashes, colour) in zip(members, cycle(product(("-", "--", ":"), COLOURS)))
        ]
        axes.set_title(plain(domain) or "no domain", fontweight="bold")
        _age_axis(axes, max(len(each.h[0]) for each in members))
        names = [plain(each.network) for each in members]
        axes.legend(lines[:24], names[:24], fontsize=6, loc="upper left", bbox_to_anchor=(1, 1))
    figure.supylabel(f"H ({analyses[0].settings.estimator}), scaled to [0, 1], mean in log bins of age")
    return figure


def _binned(h: list[float]) -> tuple[list[float], list[float]]:
    """Overlaid, the noise of hundreds of late ages would hide every curve but the last."""
    values, bins = scaled(np.array(h)), log_bins(len(h), 24)
    return [(start + end - 1) / 2 for start, end in bins], [values[start:end].mean() for start, end in bins]


def _grid(count: int, most_across: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    across = min(most_across, math.ceil(count**0.5) if count > 3 else count)
    down = math.ceil(count / across)
    figure = StyledFigure(figsize=(max(across * size[0], 4.5), max(down * size[1], 2.8)), layout="constrained")
    figure.supxlabel("age (snapshots since arrival)")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def _age_axis(axes: Axes, ages: int) -> None:
    axes.set_xscale("symlog", linthresh=1, linscale=0.35)
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(0, ages - 1)
    axes.set_ylim(bottom=0)
