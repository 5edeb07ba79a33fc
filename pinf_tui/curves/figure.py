"""H: one panel for each network, or one row of panels for each domain."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pinf_tui.core.axes import FEW_AGES, height_scale, heights, snapshot_ages
from pinf_tui.core.durations import in_words
from pinf_tui.core.figures import (
    LINE_HEIGHT,
    SMALL_TYPE,
    TWO_COLUMNS,
    StyledFigure,
    band,
    footnote,
    heading,
    in_rows,
    line_style,
    panels,
    plain,
    selection,
    styled,
)
from pinf_tui.core.settings import ESTIMATORS, Settings
from pinf_tui.core.wording import counted, log_bins
from pinf_tui.curves.result import Analysis
from pinf_tui.lifetime.figure import lifetimes

_BINS = 22
# Beside citations, "paper" would be read as one of the papers.
_ESTIMATOR_LABELS = {"paper": "published method"}
_CHOSEN_WIDTH, _OTHER_WIDTH = 1.4, 1.0
# In inches.
_PLOT_HEIGHT = 1.9
# For each number of panels across, the letters that fit on a line above one.
_LETTERS = {1: 44, 2: 46, 3: 27}


class _Drawn(NamedTuple):
    line: Line2D
    values: list[float]


@styled
def curves(analyses: Sequence[Analysis], age_scale: str = "auto", y_scale: str = "auto") -> Figure:
    """Each estimator with its verdict, or each role."""
    analyses = sorted(analyses, key=lambda each: each.domain)
    across = 2 if len(analyses) == 4 else min(len(analyses), 3)
    labels = [[textwrap.fill(label, _LETTERS[across]) for label in _labels(each)] for each in analyses]
    text_lines = 2 + max(sum(len(label.splitlines()) for label in each) for each in labels)
    figure, places = panels(len(analyses), across, _PLOT_HEIGHT + text_lines * LINE_HEIGHT)
    y_scale = _common_scale(analyses, y_scale)
    for analysis, axes, names in zip(analyses, places, labels, strict=True):
        series = [(name, role) for name, curve in analysis.fit.curves.items() for role in range(len(curve.h))]
        drawn = [_draw(axes, analysis, *each, line_style(index)) for index, each in enumerate(series)]
        for (estimator, _), each in zip(series, drawn, strict=True):
            each.line.set_linewidth(_CHOSEN_WIDTH if estimator == analysis.settings.estimator else _OTHER_WIDTH)
        heading(axes, _title(analysis, across), [each.line for each in drawn], names)
        _finish(axes, [analysis], drawn, age_scale, y_scale)
    for axes in places[::across]:
        axes.set_ylabel(_height_label(analyses[0]))
    footnote(figure, _method(analyses), shared_settings(analyses))
    return figure


@styled
def by_domain(analyses: Sequence[Analysis], age_scale: str = "auto", y_scale: str = "auto") -> Figure:
    """The estimators side by side, with the same axes in every panel. Of several roles, the first is drawn."""
    estimators = [name for name in ESTIMATORS if any(name in each.fit.curves for each in analyses)]
    estimators.sort(key=lambda name: name != analyses[0].settings.estimator)
    rows = _domain_rows(analyses)
    row_heights = [max(_PLOT_HEIGHT, (len(members) + 4) * LINE_HEIGHT) for _, members in rows]
    figure = StyledFigure(figsize=(TWO_COLUMNS, sum(row_heights)), layout="constrained")
    grid = figure.subplots(
        len(rows), len(estimators), squeeze=False, sharex=True, sharey=True, height_ratios=row_heights
    )
    role = ", role 1" if analyses[0].settings.roles > 1 else ""
    caveats = {caveat for each in analyses for name in each.fit.curves for caveat in each.caveats_of_curve(name)}
    marks = {caveat: f"[{number}]" for number, caveat in enumerate(sorted(caveats), 1)}
    drawn = []
    for (domain, members), row in zip(rows, grid, strict=True):
        for estimator, axes in zip(estimators, row, strict=True):
            drawn += [
                _draw(axes, each, estimator, 0, line_style(index))
                for index, each in enumerate(members)
                if estimator in each.fit.curves
            ]
            axes.set_title(f"{plain(domain, 16) or 'no domain'}\n{label_of(estimator)}{role}", fontweight="bold")
            axes.tick_params(labelbottom=True)
        row[0].set_ylabel(_height_label(members[0]))
        row[-1].legend(
            [Line2D([], [], **line_style(index)) for index in range(len(members))],
            [f"{plain(each.network, 30)}: {_grades(each, estimators, marks)}" for each in members],
            loc="upper left",
            bbox_to_anchor=(1, 1),
            fontsize=SMALL_TYPE - 1,
            labelspacing=0.4,
        )
    for axes in grid[-1]:
        _finish(axes, analyses, drawn, age_scale, y_scale)
    key = "".join(f" {mark} {caveat[0].upper()}{caveat[1:]}." for caveat, mark in marks.items())
    footnote(
        figure, f"{_method(analyses)} After each name: how stable it is in each panel.{key}", shared_settings(analyses)
    )
    return figure


def label_of(estimator: str) -> str:
    return _ESTIMATOR_LABELS.get(estimator, estimator)


def _common_scale(analyses: Sequence[Analysis], asked: str) -> str:
    """One y scale for all panels, since a reader will compare them."""
    return height_scale(
        [smoothed(h) for each in analyses for curve in each.fit.curves.values() for h in curve.h], asked
    )


def _domain_rows(analyses: Sequence[Analysis]) -> list[tuple[str, Sequence[Analysis]]]:
    domains = sorted({each.domain for each in analyses}, key=lambda domain: (not domain, domain))
    return [
        (domain, row) for domain in domains for row in in_rows([each for each in analyses if each.domain == domain])
    ]


def _draw(axes: Axes, analysis: Analysis, estimator: str, role: int, style: dict[str, Any]) -> _Drawn:
    h, stability = analysis.curve(estimator).h[role], analysis.stability_of(estimator)
    ages, values = smoothed(range(len(h))), smoothed(h)
    band(axes, ages, smoothed(stability.low[role]), smoothed(stability.high[role]), style["color"])
    return _Drawn(axes.plot(ages, values, **style)[0], values)


def smoothed(values: Sequence[float]) -> list[float]:
    """Means over bins that widen with age, since the noise of hundreds of late ages would hide the trend."""
    if len(values) <= FEW_AGES:
        return list(values)
    return [float(np.mean(values[start:end])) for start, end in log_bins(len(values), _BINS)]


def _finish(axes: Axes, analyses: Sequence[Analysis], drawn: list[_Drawn], age_scale: str, y_scale: str) -> None:
    snapshot_ages(axes, max(len(each.fit.observed) for each in analyses), analyses[0].settings, age_scale)
    if len(analyses) == 1 and (size := _snapshot_size(analyses[0])):
        axes.set_xlabel(f"age (snapshots of {size})")
    heights(axes, [each.values for each in drawn], y_scale)


def _snapshot_size(analysis: Analysis) -> str | None:
    if analysis.settings.split == "edges":
        return counted(round(analysis.fit.edges / analysis.settings.snapshots), "edge")
    if analysis.settings.split == "time" and (lifetime := analysis.lifetime):
        return in_words(lifetime.span / analysis.settings.snapshots, lifetime.unit)
    return None


def _title(analysis: Analysis, across: int) -> str:
    name = plain(analysis.network, _LETTERS[across])
    if not analysis.domain:
        return name
    domain = f"({plain(analysis.domain, _LETTERS[across])})"
    return f"{name} {domain}" if len(name + domain) < _LETTERS[across] else f"{name}\n{domain}"


def _labels(analysis: Analysis) -> list[str]:
    if analysis.settings.roles == 1:
        verdicts = [f"{label_of(name)}: {_verdict(analysis, name)}" for name in analysis.fit.curves]
        return verdicts + [f"{label_of(name)}: no curve" for name in analysis.fit.obstacles]
    roles = [f"role {role + 1}: {share:.0%} of the weight" for role, share in enumerate(analysis.fit.main_curve.shares)]
    return [*roles, f"together: {_verdict(analysis, analysis.settings.estimator)}"]


def _verdict(analysis: Analysis, estimator: str) -> str:
    """Without advice on options, which a figure's reader cannot follow."""
    return analysis.verdict(estimator, with_advice=False)


def _grades(analysis: Analysis, estimators: list[str], marks: dict[str, str]) -> str:
    """Such as "unstable [1], stable". `marks` has the footnote mark of each caveat."""
    return ", ".join(
        " ".join([analysis.grade(name), *(marks[caveat] for caveat in analysis.caveats_of_curve(name))])
        if name in analysis.fit.curves
        else "no curve"
        for name in estimators
    )


def _height_label(analysis: Analysis) -> str:
    return f"H: share of {analysis.settings.influence} {analysis.settings.changes}"


def _method(analyses: Sequence[Analysis]) -> str:
    note = (
        "H: how a typical participant's gains are spread over its life. A snapshot is one slice of the log. "
        "Stable: other participants would give the same curve. Bands hold 90% of the curves of random halves of them."
    )
    if any(len(each.fit.observed) > FEW_AGES for each in analyses):
        note += " Later ages are smoothed."
    return note


def lifetimes_of(analyses: Sequence[Analysis], age_scale: str = "auto", y_scale: str = "auto") -> Figure:
    by_name = {each.network: each.lifetime for each in analyses if each.lifetime}
    return lifetimes(by_name, shared_settings(analyses), age_scale, y_scale)


def shared_settings(analyses: Sequence[Analysis]) -> Settings:
    """The settings whose window a footnote names: none where the analyses have different windows."""
    have_one_window = len({selection(each.settings) for each in analyses}) == 1
    return analyses[0].settings if have_one_window else Settings()
