"""Each group's gains by age, and for an attribute its H."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pinf_tui.core import durations
from pinf_tui.core.axes import heights, real_ages, snapshot_ages
from pinf_tui.core.figures import GREY, footnote, in_rows, line_style, panels, plain, styled
from pinf_tui.curves.figure import smoothed
from pinf_tui.groups import words
from pinf_tui.groups.result import Group, Groups

_ROW_HEIGHT = 2.6
# Of tick labels, along a panel that shares its row with another and a legend.
_LETTERS_ALONG = 36
_NAMED_COHORTS = 12
# Of viridis, whose last tenth is too pale for a line.
_LATEST_COLOUR = 0.88
Style = dict[str, Any]


@styled
def groups(found: Groups, age_scale: str = "auto", y_scale: str = "auto") -> Figure:
    """All cohorts share one panel. An attribute's groups go on in further rows where one panel cannot hold them."""
    rows = [found.groups] if found.grouping.cohorts else in_rows(found.groups)
    figure, places = panels(2 * len(rows), across=2, height=_ROW_HEIGHT)
    for members, left, right in zip(rows, places[::2], places[1::2], strict=True):
        if found.grouping.cohorts:
            styles, named = _in_order_of_time(found.groups), words.spaced(len(members), _NAMED_COHORTS)
            _gains(right, found, styles, y_scale)
        else:
            styles, named = [line_style(index, marked=True) for index in range(len(members))], range(len(members))
            _curves(right, found, members, age_scale, y_scale)
        _rates(left, found, members, styles, age_scale, y_scale)
        lines = [Line2D([], [], **styles[index]) for index in named]
        names = [plain(words.marked_name(members[index]), 24) for index in named]
        right.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1))
    figure.suptitle(plain(words.headline(found), 120), x=0.01, ha="left", fontweight="bold")
    footnote(figure, _method(found), found.settings)
    return figure


def _in_order_of_time(cohorts: list[Group]) -> list[Style]:
    """From dark to light, which also holds in grey print. Those that may hold veterans come first, and are dotted."""
    veterans = sum(cohort.may_hold_veterans for cohort in cohorts)
    colours = colormaps["viridis"](np.linspace(0, _LATEST_COLOUR, len(cohorts) - veterans))
    dotted: Style = {"color": GREY, "linestyle": ":", "marker": "o", "markerfacecolor": "white"}
    return [dotted] * veterans + [{"color": colour, "marker": "o"} for colour in colours]


def _rates(
    axes: Axes, found: Groups, members: Sequence[Group], styles: list[Style], age_scale: str, y_scale: str
) -> None:
    middles = [durations.middle_age(start, end) for start, end in pairwise(found.ages)]
    curves, unit = words.rates(found, members)
    for curve, style in zip(curves, styles, strict=True):
        if curve:
            axes.plot(middles, curve, **style)
    real_ages(axes, middles[0], found.horizon, found.unit, age_scale, _LETTERS_ALONG)
    axes.set_ylabel(f"{unit},\nfor each member")
    heights(axes, words.rates(found, found.groups)[0], y_scale)


def _gains(axes: Axes, found: Groups, styles: list[Style], y_scale: str) -> None:
    for index, (group, style) in enumerate(zip(found.groups, styles, strict=True)):
        axes.plot([index], [group.gain or 0], **style)
        if group.low is not None and group.high is not None:
            axes.vlines(index, group.low, group.high, color=style["color"])
    named = words.spaced(len(found.groups), _NAMED_COHORTS)
    axes.set_xticks(named, [words.marked_name(found.groups[index]) for index in named], rotation=45, ha="right")
    axes.set_xlim(-0.5, len(found.groups) - 0.5)
    axes.set_xlabel("arrival")
    axes.set_ylabel(f"mean {words.gains_noun(found)}\nby {words.horizon(found)}")
    heights(axes, [[group.gain or 0 for group in found.groups]], y_scale)


def _curves(axes: Axes, found: Groups, members: Sequence[Group], age_scale: str, y_scale: str) -> None:
    for index, group in enumerate(members):
        if group.h:
            axes.plot(smoothed(range(len(group.h))), smoothed(group.h), **line_style(index))
    snapshot_ages(axes, max(len(group.h or []) for group in found.groups), found.settings, age_scale)
    axes.set_ylabel(f"pooled H: share of\n{found.settings.influence} gains")
    heights(axes, [smoothed(group.h) for group in found.groups if group.h], y_scale)


def _method(found: Groups) -> str:
    sentences = [
        f"Left: among members observed for {words.horizon(found)}; the first point includes the moment of arrival."
    ]
    if found.grouping.cohorts:
        sentences.append(
            "Right: with 95% intervals. Cohorts go from dark to light, and where they are many only some are named."
        )
    else:
        sentences.append("Right: each curve sums to 1, and long ones are smoothed over log-spaced ages.")
    if any(group.may_hold_veterans for group in found.groups):
        sentences.append(words.VETERANS_NOTE)
    return " ".join(sentences)
