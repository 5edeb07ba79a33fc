"""Gains by age in real time: both views of one network in one panel, or of several overlaid side by side."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pinf_tui.core import durations
from pinf_tui.core.axes import heights, real_ages
from pinf_tui.core.errors import PinfError
from pinf_tui.core.figures import (
    LINE_HEIGHT,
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
from pinf_tui.lifetime.result import Lifetime

_VIEWS = ("the same participants as they get older", "young and old at one moment")
_METHOD = "Each point is a range of ages. Bands: 95%, for the same participants."
_DAYS_IN_A_YEAR = float(durations.DAYS_IN_A_YEAR)
_PLOT_HEIGHT = 2.4
# How many fit on a line above one panel, and across a legend of two columns' width.
_LETTERS, _LEGEND_LETTERS = 44, 135
_LETTERS_OF_A_KEY = 9
_MOST_NAMED_AS_UNKNOWN = 12


class _Series(NamedTuple):
    name: str
    ages: list[float]
    rate: list[float]
    low: list[float]
    high: list[float]
    same_time: list[float]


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
    figure, (axes,) = panels(1, 1, _PLOT_HEIGHT + 4 * LINE_HEIGHT)
    series = _series(name, lifetime, lifetime.unit)
    _draw(series, axes, line_style(0, marked=True), axes, line_style(1, marked=True))
    _finish([axes], [series], lifetime.unit, age_scale, y_scale)
    heading(axes, plain(name), axes.get_lines(), [*_VIEWS, verdict])
    return figure


def _several(by_name: Mapping[str, Lifetime], age_scale: str, y_scale: str) -> Figure:
    rows = _rows(by_name)
    labels = {name: f"{plain(name)}: {words.AGEING_PHRASES[each.ageing]}" for name, each in by_name.items()}
    columns = _LEGEND_LETTERS // (max(map(len, labels.values())) + _LETTERS_OF_A_KEY) or 1
    row_heights = [_PLOT_HEIGHT + (1 + math.ceil(len(each) / columns)) * LINE_HEIGHT for _, each in rows]
    figure = StyledFigure(figsize=(TWO_COLUMNS, sum(row_heights)), layout="constrained")
    places = figure.subfigures(len(rows), squeeze=False, height_ratios=row_heights)
    for (unit, members), (place,) in zip(rows, places, strict=True):
        left, right = place.subplots(1, 2, sharey=True)
        for index, series in enumerate(members):
            style = line_style(index, marked=True)
            _draw(series, left, style, right, style)
        _finish([left, right], members, unit, age_scale, y_scale)
        for axes, view in zip((left, right), _VIEWS, strict=True):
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
    places[0].set_ylabel(f"links {durations.per_unit(unit)} for each newcomer")
