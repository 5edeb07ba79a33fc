"""What a plot shows, its scales, and its lines and bands drawn in braille dots."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, groupby, pairwise
from statistics import fmean

from rich.text import Text

from pinf_tui.ui.look import BRIGHT, GREY, Look

# A log axis goes no further below the lowest peak: the last ages of H are near zero, and would flatten the rest.
_MOST_DECADES = 4
# It spans at least this ratio, so that a level curve looks level.
_LEAST_RATIO = 6


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    is_log: bool

    @classmethod
    def for_ages(cls, ages: list[float], *, is_log: bool) -> "Scale":
        low = min(ages)
        return cls(low, max(ages) if max(ages) > low else low + 1, is_log)

    @classmethod
    def for_values(cls, lines: list[list[float]], *, is_log: bool) -> "Scale":
        peaks = [max(line) for line in lines if any(value > 0 for value in line)]
        if not is_log or not peaks:
            return cls(0, max(peaks, default=1), is_log=False)
        low, high = min(value for line in lines for value in line if value > 0), max(peaks)
        margin = math.sqrt(max(_LEAST_RATIO * low / high, 1))
        return cls(max(low / margin, min(peaks) / 10**_MOST_DECADES), high * margin, is_log)

    def share(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end."""
        low, at, high = map(self._warped, (self.low, min(max(value, self.low), self.high), self.high))
        return (at - low) / (high - low)

    def ticks(self, most: int) -> list[float]:
        """As many round numbers as fit."""
        most = max(most, 2)
        if not self.is_log:
            lowest_power = math.floor(math.log10((self.high - self.low) / most))
            steps = (size * 10.0**power for power in count(lowest_power) for size in (1, 2, 5))
            step = next(step for step in steps if self.high // step - math.ceil(self.low / step) < most)
            return [step * index for index in range(math.ceil(self.low / step), int(self.high // step) + 1)]
        powers = range(math.floor(math.log10(self.low or 1)), math.floor(math.log10(self.high)) + 1)
        for sizes in ((1, 2, 5), (1, 3), (1,)):
            ticks = [size * 10.0**power for power in powers for size in sizes]
            ticks = [tick for tick in (0, *ticks) if self.low <= tick <= self.high]
            if len(ticks) <= most:
                return ticks
        return ticks[:: -math.ceil(len(ticks) / most)][::-1]

    def _warped(self, value: float) -> float:
        if not self.is_log:
            return value
        return math.log(value) if self.low else math.log1p(value)


def short_number(value: float, digits: int = 2) -> str:
    if 100 <= value < 1e6:
        return f"{value:,.0f}"
    if value == 0 or 0.0001 <= value < 100:
        return f"{float(f'{value:.{digits}g}'):g}"
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):g}e{int(power)}"


DOTS_ACROSS, DOTS_DOWN = 2, 4
_BLANK_BRAILLE = 0x2800
_DOT_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
_HALF_BLOCKS = "▄▀"
SHADE = "░"


class Canvas:
    """Points count dots, from (0, 0) at the top left."""

    def __init__(self, width: int, height: int) -> None:
        self._dots = [[0] * width for _ in range(height)]
        self._marks = [[" "] * width for _ in range(height)]
        self._styles = [[""] * width for _ in range(height)]
        self._backgrounds = [[""] * width for _ in range(height)]

    def line(self, start: tuple[int, int], end: tuple[int, int], style: str, mark: str | None) -> None:
        steps = max(abs(end[0] - start[0]), abs(end[1] - start[1]), 1)
        for step in range(steps + 1):
            column, across = divmod(start[0] + round((end[0] - start[0]) * step / steps), DOTS_ACROSS)
            row, down = divmod(start[1] + round((end[1] - start[1]) * step / steps), DOTS_DOWN)
            if self._marks[row][column] in _HALF_BLOCKS:
                # The line would leave a hole in the band.
                self._backgrounds[row][column] = f"on {self._styles[row][column]}"
            # A cell has one colour, so the dots of another line must go rather than take this one's.
            earlier = self._dots[row][column] if self._styles[row][column] == style else 0
            self._styles[row][column] = style
            self._dots[row][column] = 0 if mark else earlier | _DOT_BITS[across][down]
            self._marks[row][column] = mark or chr(_BLANK_BRAILLE + self._dots[row][column])

    def shade(self, column: int, top: int, bottom: int, colour: str | None) -> None:
        """Half blocks soften the band's edges. Without a colour, a light shade stands in for it."""
        for row in range(top // DOTS_DOWN, bottom // DOTS_DOWN + 1):
            middle = row * DOTS_DOWN + DOTS_DOWN // 2
            if colour is None:
                self._marks[row][column], self._styles[row][column] = SHADE, "dim"
            elif top < middle <= bottom:
                self._backgrounds[row][column] = f"on {colour}"
            else:
                self._marks[row][column], self._styles[row][column] = "▄" if top >= middle else "▀", colour

    def text(self, row: int, cursor: int | None) -> Text:
        marks, styles = list(self._marks[row]), list(self._styles[row])
        if cursor is not None and marks[cursor] in f" {_HALF_BLOCKS}{SHADE}":
            marks[cursor], styles[cursor] = "│", "dim"
        line = Text()
        cells = zip(marks, styles, self._backgrounds[row], strict=True)
        for (style, background), run in groupby(cells, key=lambda cell: cell[1:]):
            line.append("".join(cell[0] for cell in run), f"{style} {background}".strip())
        return line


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
    # For cohorts, which are coloured in order of time: from 0 to 1.
    lateness: float | None = None

    @property
    def ages(self) -> Sequence[float]:
        return self.at or range(len(self.values))

    def index_of(self, age: float) -> int | None:
        index = bisect_left(self.ages, age)
        return index if index < len(self.ages) and self.ages[index] == age else None

    def style(self, look: Look) -> str:
        return (
            look.colour(self.colour) if self.lateness is None or look.is_plain else look.ordered_colour(self.lateness)
        )

    def mark(self, look: Look) -> str | None:
        """None for braille. Without a colour of its own, a line needs a mark of its own."""
        if self.colour == GREY:
            return "." if look.ascii or look.no_colour else None
        if self.colour == BRIGHT:
            return "@" if look.ascii or look.no_colour else None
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
    # What runs along the bottom.
    axis: str = "age"

    @property
    def ages(self) -> list[float]:
        return sorted({age for each in self.series for age in each.ages})


class Drawing:
    def __init__(self, chart: Chart, look: Look, x: Scale, size: tuple[int, int], *, log_y: bool) -> None:
        self._chart, self._x, (self._width, self._height) = chart, x, size
        lines = [self._smoothed(each, each.values) for each in chart.series]
        self.y = Scale.for_values([[value for _, value in line] for line in lines], is_log=log_y)
        self.canvas = Canvas(*size)
        for each in chart.series:
            if each.band:
                self._shade(self._smoothed(each, each.band[0]), self._smoothed(each, each.band[1]), look)
        for each, line in reversed(list(zip(chart.series, lines, strict=True))):
            points = [(across, self.dot_row(value)) for across, value in line]
            for start, end in pairwise([*points[:1], *points]):
                self.canvas.line(start, end, each.style(look), each.mark(look))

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
