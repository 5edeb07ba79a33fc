"""What a plot shows, and its lines and bands drawn on a canvas."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from statistics import fmean

from pinf_tui.ui.look import Look
from pinf_tui.ui.widgets.canvas import DOTS_ACROSS, DOTS_DOWN, Canvas
from pinf_tui.ui.widgets.scales import Scale

_MARKS = "*o+x#%@&=$^v"
_BASIC_COLOURS = 7
# In dots. A thinner one lies under its line, and would show only as stray blocks.
_THINNEST_BAND = 2
_Points = list[tuple[int, float]]


@dataclass(frozen=True)
class Series:
    label: str
    values: Sequence[float]
    # Its place among the colours and marks.
    colour: int = 0
    band: tuple[Sequence[float], Sequence[float]] | None = None
    # Without these, the ages are 0, 1, 2 and so on.
    at: Sequence[float] = ()

    @property
    def ages(self) -> Sequence[float]:
        return self.at or range(len(self.values))

    def index_of(self, age: float) -> int | None:
        index = bisect_left(self.ages, age)
        return index if index < len(self.ages) and self.ages[index] == age else None

    def mark(self, look: Look) -> str | None:
        """None for braille. Without a colour of its own, a line needs a mark of its own."""
        needs_mark = self.colour >= _BASIC_COLOURS if look.few_colours else False
        if look.ascii or needs_mark or (look.no_colour and self.colour):
            return _MARKS[self.colour % len(_MARKS)]
        return None


@dataclass(frozen=True)
class Chart:
    # What is drawn against what, with the units.
    title: str
    series: Sequence[Series]
    band_name: str = ""
    # Ages and their names. Without these, the ticks are round numbers.
    ticks: Sequence[tuple[float, str]] = ()
    # What the legend says of the age under the cursor.
    describe: Callable[[float], str] = lambda age: f"age {age:g}"
    # The ages within this many columns are drawn as their mean.
    smoothing: int = 1

    @property
    def ages(self) -> list[float]:
        return sorted({age for each in self.series for age in each.ages})


class Drawing:
    def __init__(self, chart: Chart, look: Look, x: Scale, size: tuple[int, int], *, log_y: bool) -> None:
        self._chart, self._x, (self._width, self._height) = chart, x, size
        lines = [self._smoothed(each, each.values) for each in chart.series]
        self.y = Scale.for_values((value for line in lines for _, value in line), is_log=log_y)
        self.canvas = Canvas(*size)
        for each in chart.series:
            if each.band:
                self._shade(self._smoothed(each, each.band[0]), self._smoothed(each, each.band[1]), look)
        for each, line in reversed(list(zip(chart.series, lines, strict=True))):
            points = [(across, self.dot_row(value)) for across, value in line]
            for start, end in pairwise([*points[:1], *points]):
                self.canvas.line(start, end, look.colour(each.colour), each.mark(look))

    def dot_row(self, value: float) -> int:
        return round(self._depth(value))

    def _depth(self, value: float) -> float:
        return (1 - self.y.share(value)) * (DOTS_DOWN * self._height - 1)

    def _smoothed(self, series: Series, values: Sequence[float]) -> _Points:
        """On a log axis, columns of equal width are log-spaced ages."""
        runs = _runs(tuple(series.ages), self._x, self._width, self._chart.smoothing)
        return [(across, fmean(values[start:end])) for across, start, end in runs]

    def _shade(self, lows: _Points, highs: _Points, look: Look) -> None:
        edges = [(at, self._depth(high), self._depth(low)) for (at, low), (_, high) in zip(lows, highs, strict=True)]
        for (left, *start), (right, *end) in pairwise(edges):
            for across in range(left + left % DOTS_ACROSS, right, DOTS_ACROSS):
                along = (across - left) / (right - left)
                top, bottom = (a + (b - a) * along for a, b in zip(start, end, strict=True))
                if bottom - top >= _THINNEST_BAND:
                    self.canvas.shade(across // DOTS_ACROSS, round(top), round(bottom), look.band)


def dot_column(scale: Scale, age: float, width: int) -> int:
    return round(scale.share(age) * (DOTS_ACROSS * width - 1))


@lru_cache(maxsize=32)
def _runs(ages: tuple[float, ...], scale: Scale, width: int, columns: int) -> list[tuple[int, int, int]]:
    """For each run of ages that are drawn as one point: its column of dots, and its first and last index + 1."""
    runs, start = [], 0
    places = (dot_column(scale, age, width) for age in ages)
    for _, run in groupby(places, key=lambda place: place // (DOTS_ACROSS * columns)):
        together = list(run)
        runs.append((round(fmean(together)), start, start + len(together)))
        start += len(together)
    return runs
