"""Each group's gains by age, and for an attribute its H."""

from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pinf_tui.core import durations
from pinf_tui.core.axes import heights, real_ages, snapshot_ages
from pinf_tui.core.figures import MOST_LINES, footnote, line_style, panels, plain, styled
from pinf_tui.curves.figure import smoothed
from pinf_tui.groups import words
from pinf_tui.groups.result import Group, Groups

_ROW_HEIGHT = 2.6
# Of tick labels, along a panel that shares its row with another and a legend.
_LETTERS_ALONG = 36


@styled
def groups(found: Groups, age_scale: str = "auto", y_scale: str = "auto") -> Figure:
    """Groups beyond the lines that one panel can hold go on in further rows."""
    rows = [found.groups[start : start + MOST_LINES] for start in range(0, len(found.groups), MOST_LINES)]
    figure, places = panels(2 * len(rows), across=2, height=_ROW_HEIGHT)
    for members, left, right in zip(rows, places[::2], places[1::2], strict=True):
        _rates(left, found, members, age_scale, y_scale)
        if found.grouping.cohorts:
            _gains(right, found, members, y_scale)
        else:
            _curves(right, found, members, age_scale, y_scale)
        lines = [Line2D([], [], **line_style(index)) for index in range(len(members))]
        names = [plain(words.marked_name(group), 24) for group in members]
        right.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1))
    figure.suptitle(plain(words.headline(found), 120), x=0.01, ha="left", fontweight="bold")
    footnote(figure, _method(found), found.settings)
    return figure


def _rates(axes: Axes, found: Groups, members: list[Group], age_scale: str, y_scale: str) -> None:
    middles = [durations.middle_age(start, end) for start, end in pairwise(found.ages)]
    for index, group in enumerate(members):
        if group.rates:
            axes.plot(middles, group.rates, **line_style(index, marked=True))
    real_ages(axes, middles[0], found.horizon, found.unit, age_scale, _LETTERS_ALONG)
    axes.set_ylabel(f"{words.gains_noun(found)} {durations.per_unit(found.unit)},\nfor each member")
    heights(axes, [group.rates for group in found.groups], y_scale)


def _gains(axes: Axes, found: Groups, members: list[Group], y_scale: str) -> None:
    for index, group in enumerate(members):
        colour = line_style(index)["color"]
        axes.plot([index], [group.gain or 0], "o", color=colour)
        if group.low is not None and group.high is not None:
            axes.vlines(index, group.low, group.high, color=colour)
    axes.set_xticks(range(len(members)), list(map(words.marked_name, members)), rotation=45, ha="right")
    axes.set_xlabel(found.grouping.title)
    axes.set_ylabel(f"mean {words.gains_noun(found)}\nby {words.horizon(found)}")
    heights(axes, [[group.gain or 0 for group in found.groups]], y_scale)


def _curves(axes: Axes, found: Groups, members: list[Group], age_scale: str, y_scale: str) -> None:
    for index, group in enumerate(members):
        if group.h:
            axes.plot(smoothed(range(len(group.h))), smoothed(group.h), **line_style(index))
    snapshot_ages(axes, max(len(group.h or []) for group in found.groups), found.settings, age_scale)
    axes.set_ylabel(f"pooled H: share of\n{found.settings.influence} gains")
    heights(axes, [smoothed(group.h) for group in found.groups if group.h], y_scale)


def _method(found: Groups) -> str:
    sentences = [f"Left: among members observed for {words.horizon(found)}; the first point includes the birth."]
    if found.grouping.cohorts:
        sentences.append("Right: with 95% intervals.")
    else:
        sentences.append("Right: each curve sums to 1, and long ones are smoothed over log-spaced ages.")
    if any(group.may_hold_veterans for group in found.groups):
        sentences.append(words.VETERANS_NOTE)
    return " ".join(sentences)
