"""The scales, limits and tick labels of the figures' axes."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from pinf_tui.core import durations
from pinf_tui.core.settings import CALENDAR_SPLITS, Settings

# Up to this many ages fit on a linear axis, and need no smoothing.
FEW_AGES = 40
_LOG_AGES = (0, 1, 3, 10, 30, 100, 300, 1000, 3000)
# A peak this many times the usual height would flatten the rest of a curve.
_FLATTENING_PEAK = 8
# Values this many times smaller than their curve's peak are rounding error, and may run off the axis.
_DEEPEST_FALL = 1e6
_MARGIN, _LINEAR_MARGIN = 1.3, 1.05
# Real ages that span less than this factor fit on a linear axis.
_NARROW_SPAN = 20
# How many letters of tick labels fit along an axis one column wide.
_LETTERS_ALONG = 50
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def snapshot_ages(axes: Axes, ages: int, settings: Settings, scale: str = "auto") -> None:
    """An x axis of ages in snapshots. The log scale is asinh, which is linear near 0 and so can show that age."""
    if scale == "log" or (scale == "auto" and ages > FEW_AGES):
        axes.set_xscale("asinh")
        axes.set_xticks(_LOG_AGES, [f"{age:,}" for age in _LOG_AGES])
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlim(0, max(ages - 1, 1))
    axes.set_xlabel(f"age ({settings.split if settings.split in CALENDAR_SPLITS else 'snapshot'}s)")


def real_ages(
    axes: Axes, youngest: float, oldest: float, unit: str, scale: str = "auto", letters: int = _LETTERS_ALONG
) -> None:
    """An x axis of ages in real time, with ticks such as "1 day". `youngest` must be above 0."""
    if scale == "linear" or (scale == "auto" and oldest < _NARROW_SPAN * youngest):
        _linear_ages(axes, oldest, unit)
        return
    low, high = youngest / _MARGIN**2, oldest * _MARGIN**2
    ticks: list[tuple[float, str]] = []
    for age, words in durations.axis_ticks(youngest / _MARGIN, oldest * _MARGIN, unit):
        label = words if unit else number(age)
        if ticks:
            last_age, last_label = ticks[-1]
            room = letters * math.log(age / last_age) / math.log(high / low)
            if room < len(f"{last_label}  {label}") / 2:
                continue
        ticks.append((age, label))
    axes.set_xscale("log")
    axes.set_xticks([age for age, _ in ticks], [label for _, label in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(low, high)
    axes.set_xlabel("age" if unit else "age (the network's time units)")


def _linear_ages(axes: Axes, oldest: float, unit: str) -> None:
    name, length = "the network's time units", 1.0
    for name in ("years", "days", "hours", "minutes", "seconds") if unit else ():
        length = float(durations.parse_horizon(f"1 {name}", unit))
        if oldest >= 2 * length:
            break
    counts = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, oldest / length)
    axes.set_xticks([count * length for count in counts], [number(count) for count in counts])
    axes.set_xlim(0, oldest * _LINEAR_MARGIN)
    axes.set_xlabel(f"age ({name})")


def height_scale(curves: Sequence[Sequence[float]], asked: str) -> str:
    """Resolves "auto": logarithmic where a linear axis would hide a curve's shape."""
    if asked != "auto":
        return asked
    shown = _above_zero(curves)
    return "log" if shown and max(map(max, shown)) > _FLATTENING_PEAK * min(map(median, shown)) else "linear"


def heights(axes: Axes, curves: Sequence[Sequence[float]], scale: str = "auto") -> None:
    """A y axis that has all of `curves` in view, and the top of every band. Call it after drawing them."""
    shown = _above_zero(curves)
    highest_band = max(each.dataLim.y1 for each in axes.get_shared_y_axes().get_siblings(axes))
    highest = max([highest_band, *map(max, shown)]) if shown else 1
    if height_scale(curves, scale) == "linear" or not shown:
        axes.set_ylim(0, highest * _LINEAR_MARGIN)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(FuncFormatter(number))
        return
    axes.set_yscale("log")
    # A line of marked points skips a zero. A bare one runs off the axis, since its lone points would not show.
    for line in axes.get_lines():
        if line.get_marker() != "None":
            line.set_ydata(np.ma.masked_less_equal(line.get_ydata(), 0))
    top = highest * _MARGIN
    bottom = min(max(min(curve), max(curve) / _DEEPEST_FALL) for curve in shown) / _MARGIN
    axes.set_ylim(bottom, top)
    if top / bottom < 100:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(FuncFormatter(number))
    # Minor ticks would take a third of the time to draw.
    axes.yaxis.set_minor_locator(NullLocator())


def _above_zero(curves: Sequence[Sequence[float]]) -> list[list[float]]:
    return [positive for curve in curves if (positive := [value for value in curve if value > 0])]


def number(value: float, _position: int | None = None) -> str:
    """A tick's label, as plain text: 0.01, 1,000 or 2×10⁻⁵."""
    if value == 0 or 0.001 <= abs(value) < 1e6:
        return f"{value:,.6g}"
    digits, exponent = f"{value:.2e}".split("e")
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return power if float(digits) == 1 else f"{float(digits):g}×{power}"
