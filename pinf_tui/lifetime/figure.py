"""Gains by age in real time, of one network or of several overlaid, and retention as a curve and a heat map."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pinf_tui.core import durations
from pinf_tui.core.axes import heights, real_ages
from pinf_tui.core.errors import PinfError
from pinf_tui.core.figures import (
    COLOURS,
    GREY,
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
    styled,
)
from pinf_tui.core.settings import Settings
from pinf_tui.lifetime import words
from pinf_tui.lifetime.result import Lifetime, Retention

_METHOD = "Each point is a range of ages. Shading: where the curve lies, with 95% confidence."
_DAYS_IN_A_YEAR = float(durations.DAYS_IN_A_YEAR)
_PLOT_HEIGHT = 2.4
# How many fit on a line above one panel, and across a legend of two columns' width.
_LETTERS, _LEGEND_LETTERS = 44, 135
_LETTERS_OF_A_KEY = 9
_MOST_NAMED_AS_UNKNOWN = 12
_RETENTION_HEIGHT = 3.2
# Of a heat map: more cohorts than this get no numbers in their cells, and not all get a label.
_NUMBERED, _LABELLED = 16, 20
_MOST_RETENTIONS = 12
_RETENTION_NOTE = "Active: with any gain in that period. Band: 95%. Only the earliest cohorts reach the oldest ages."


class _Series(NamedTuple):
    name: str
    ages: list[float]
    rate: list[float]
    low: list[float]
    high: list[float]
    same_time: list[float]
    observed: list[float]

    def times(self, factor: float) -> "_Series":
        return _Series(self.name, self.ages, *([factor * value for value in rates] for rates in self[2:]))


@styled
def lifetimes(
    by_name: Mapping[str, Lifetime], settings: Settings, age_scale: str = "auto", y_scale: str = "auto"
) -> Figure:
    known = {name: lifetime for name, lifetime in by_name.items() if lifetime.bins}
    unknown = [name for name in by_name if name not in known]
    if not known:
        reasons = [f"{name}: {words.of_lifetime(by_name[name])[0].brief}" for name in unknown]
        raise PinfError(" ".join(["There is no lifetime to draw.", *reasons]), "Nothing to draw")
    figure = _one(*known.popitem(), age_scale, y_scale) if len(known) == 1 else _several(known, age_scale, y_scale)
    names = ", ".join(map(plain, unknown)) if len(unknown) <= _MOST_NAMED_AS_UNKNOWN else f"{len(unknown)} networks"
    footnote(figure, f"{_METHOD} Ageing is unknown, and not drawn, for {names}." if unknown else _METHOD, settings)
    return figure


def _one(name: str, lifetime: Lifetime, age_scale: str, y_scale: str) -> Figure:
    verdict = textwrap.fill(f"Ageing? {words.of_lifetime(lifetime)[0].brief}", _LETTERS)
    figure, (axes,) = panels(1, 1, _PLOT_HEIGHT + 5 * LINE_HEIGHT)
    series = _series(name, lifetime, lifetime.unit)
    factor, per = words.rate_unit(lifetime)
    series = series.times(factor)
    _draw(series, axes, line_style(0, marked=True), axes, line_style(1, marked=True))
    axes.plot(series.ages, series.observed, "x", color=GREY)
    _finish([axes], [series], lifetime.unit, age_scale, y_scale)
    axes.set_ylabel(f"{lifetime.noun}s {per} for each newcomer")
    heading(axes, f"{plain(name)}\n{verdict}", axes.get_lines(), [*words.VIEWS, "observed"])
    return figure


def _several(by_name: Mapping[str, Lifetime], age_scale: str, y_scale: str) -> Figure:
    rows = _rows(by_name)
    labels = {name: f"{plain(name)}: {words.verdict_phrase(each)}" for name, each in by_name.items()}
    columns = _LEGEND_LETTERS // (max(map(len, labels.values())) + _LETTERS_OF_A_KEY) or 1
    row_heights = [_PLOT_HEIGHT + (1 + math.ceil(len(each) / columns)) * LINE_HEIGHT for _, each in rows]
    figure = StyledFigure(figsize=(TWO_COLUMNS, sum(row_heights)), layout="constrained")
    places = figure.subfigures(len(rows), squeeze=False, height_ratios=row_heights)
    for (unit, members), (place,) in zip(rows, places, strict=True):
        left, right = place.subplots(1, 2, sharey=True)
        factor, per = durations.rate_unit(min(min(each.rate) for each in members), unit)
        members = [each.times(factor) for each in members]
        left.set_ylabel(f"gains {per} for each newcomer")
        for index, series in enumerate(members):
            style = line_style(index, marked=True)
            _draw(series, left, style, right, style)
        _finish([left, right], members, unit, age_scale, y_scale)
        for axes, view in zip((left, right), words.VIEWS, strict=True):
            axes.set_title(view.capitalize(), fontweight="bold")
        names = [labels[each.name] for each in members]
        place.legend(left.get_lines(), names, loc="outside lower left", ncols=columns, columnspacing=0.8)
    return figure


def _rows(by_name: Mapping[str, Lifetime]) -> list[tuple[str, Sequence[_Series]]]:
    """Days and years share an axis. Times without a unit cannot, and get rows of their own."""
    has_days = any(lifetime.unit == durations.DAYS for lifetime in by_name.values())
    by_unit: dict[str, list[_Series]] = {}
    for name, lifetime in by_name.items():
        unit = durations.DAYS if has_days and lifetime.unit == durations.YEARS else lifetime.unit
        by_unit.setdefault(unit, []).append(_series(name, lifetime, unit))
    return [(unit, row) for unit, members in by_unit.items() for row in in_rows(members)]


def _series(name: str, lifetime: Lifetime, unit: str) -> _Series:
    stretch, bins = 1.0 if unit == lifetime.unit else _DAYS_IN_A_YEAR, lifetime.bins
    return _Series(
        name,
        ages=[durations.middle_age(each.age_from, each.age_to) * stretch for each in bins],
        rate=[each.rate / stretch for each in bins],
        low=[each.low / stretch for each in bins],
        high=[each.high / stretch for each in bins],
        same_time=[each.same_time / stretch for each in bins],
        observed=[each.observed / stretch for each in bins],
    )


def _draw(series: _Series, first: Axes, style: dict[str, Any], second: Axes, second_style: dict[str, Any]) -> None:
    band(first, series.ages, series.low, series.high, style["color"])
    first.plot(series.ages, series.rate, **style)
    second.plot(series.ages, series.same_time, **second_style)


def _finish(places: list[Axes], members: Sequence[_Series], unit: str, age_scale: str, y_scale: str) -> None:
    ages = [age for each in members for age in each.ages]
    for axes in places:
        real_ages(axes, min(ages), max(ages), unit, age_scale)
    heights(places[0], [view for each in members for view in (each.rate, each.same_time)], y_scale)


@styled
def retention(by_name: Mapping[str, Retention], settings: Settings) -> Figure:
    """For each network, the share still active beside the heat map of its cohorts."""
    if not 0 < len(by_name) <= _MOST_RETENTIONS:
        message = f"A figure of retention takes 1 to {_MOST_RETENTIONS} networks that have one, not {len(by_name)}."
        raise PinfError(message, "Nothing to draw")
    figure = StyledFigure(figsize=(TWO_COLUMNS, len(by_name) * _RETENTION_HEIGHT), layout="constrained")
    rows = figure.subplots(len(by_name), 2, squeeze=False, width_ratios=(2, 3))
    for (name, table), (left, right) in zip(by_name.items(), rows, strict=True):
        ages, shares = range(1, len(table.by_age)), table.by_age[1:]
        band(left, ages, [each.low for each in shares], [each.high for each in shares], COLOURS[0])
        left.plot(ages, [each.share for each in shares], **line_style(0, marked=True))
        left.set(ylabel="share still active", ylim=(0, min(1.3 * max(each.share for each in shares), 1.02) or 1))
        left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        left.set_title(plain(name), fontweight="bold")
        _heat_map(figure, right, table)
        for axes in (left, right):
            axes.set_xlabel(
                f"age (periods of {table.period})" if table.period[0].isdigit() else f"age ({table.period}s)"
            )
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    footnote(figure, _RETENTION_NOTE, settings)
    return figure


def _heat_map(figure: Figure, axes: Axes, table: Retention) -> None:
    cohorts = [cohort for cohort in table.cohorts if len(cohort.active) > 1]
    shares = np.full((len(cohorts), len(table.by_age) - 1), np.nan)
    for row, (size, *active) in enumerate(cohort.active for cohort in cohorts):
        shares[row, : len(active)] = np.divide(active, size)
    top = np.nanmax(shares) or 1
    extent = (0.5, shares.shape[1] + 0.5, len(cohorts) - 0.5, -0.5)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=top, aspect="auto", extent=extent, interpolation="none")
    labelled = range(0, len(cohorts), math.ceil(len(cohorts) / _LABELLED))
    axes.set_yticks(labelled, [f"{cohorts[row].name} ({cohorts[row].active[0]:,})" for row in labelled])
    axes.set_title("By cohort (size)", fontweight="bold")
    figure.colorbar(image, ax=axes, format=PercentFormatter(1, decimals=0), aspect=30, pad=0.02)
    if shares.shape[1] <= _NUMBERED:
        for row, column in np.argwhere(~np.isnan(shares)):
            share = shares[row, column]
            colour = "white" if share > top / 2 else "black"
            axes.text(
                column + 1, row, f"{100 * share:.0f}", ha="center", va="center", color=colour, size=SMALL_TYPE - 1
            )
