"""A line plot of values by age, with labelled axes, a band and a cursor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rich.text import Text
from textual import events
from textual.widget import Widget

from pinf_tui.ui.look import Look, one_line
from pinf_tui.ui.widgets.canvas import Canvas

_GUTTER = 8
_MARKS = "*o+x#%@&"
_LOG_DECADES = 5


@dataclass(frozen=True)
class Series:
    label: str
    values: Sequence[float]
    band: tuple[Sequence[float], Sequence[float]] | None = None


class Plot(Widget):
    def __init__(self, y_label: str = "H") -> None:
        super().__init__()
        self.series: list[Series] = []
        self.look, self.y_label = Look(), y_label
        self.log_x, self.log_y = True, False
        self.cursor: int | None = None
        self.observed: Sequence[int] = ()
        self._drawn: tuple[object, Canvas] | None = None

    @property
    def ages(self) -> int:
        return max((len(each.values) for each in self.series), default=0)

    def show(self, series: list[Series], look: Look) -> None:
        self.series, self.look, self._drawn = series, look, None
        self.cursor = None if self.cursor is None or not series else min(self.cursor, self.ages - 1)
        self.refresh()

    def move_cursor(self, columns: int) -> None:
        """By whole columns, but always to another age."""
        if self.series and self.cursor is None:
            self.cursor = 0
        elif self.series and self.cursor is not None:
            age = self._age_at(self._x(self.cursor) + 2 * columns)
            self.cursor = min(max(age if age != self.cursor else age + (1 if columns > 0 else -1), 0), self.ages - 1)
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if self.series:
            self.cursor = self._age_at(2 * (event.x - _GUTTER))
            self.refresh()

    def render(self) -> Text:
        legend = self._legend()
        height = self.size.height - len(legend) - 2
        if not self.series or height < 2 or self._width < 8:
            return Text()
        low, high = self._range()
        state = (self.size, height, self.log_x, self.log_y)
        if self._drawn is None or self._drawn[0] != state:
            self._drawn = state, self._draw(height, low, high)
        cursor = None if self.cursor is None else self._x(self.cursor) // 2
        lines = []
        for row in range(height):
            share = 1 - row / (height - 1)
            value = low * (high / low) ** share if self.log_y else high * share
            ticked = row in (0, height - 1) or (row % 4 == 0 and row < height - 2)
            label = f"{_short(value):>7}┤" if ticked else f"{self.y_label[:7] if row == 1 else '':>7}│"
            lines.append(Text.assemble((label, "dim"), self._drawn[1].text(row, cursor)))
        return Text("\n", no_wrap=True).join([*legend, *lines, *self._x_axis()])

    @property
    def _width(self) -> int:
        return self.size.width - _GUTTER

    def _x(self, age: int) -> int:
        return _places(self.ages, self._width, self.log_x)[age]

    def _age_at(self, x: int) -> int:
        share = min(max(x / max(2 * self._width - 1, 1), 0), 1)
        return round(math.expm1(share * math.log(self.ages)) if self.log_x else share * (self.ages - 1))

    def _columns(self, values: Sequence[float]) -> dict[int, float]:
        """Ages that share a column of dots are averaged."""
        groups: dict[int, list[float]] = {}
        for x, value in zip(_places(self.ages, self._width, self.log_x), values, strict=False):
            groups.setdefault(x, []).append(value)
        return {x: sum(group) / len(group) for x, group in groups.items()}

    def _range(self) -> tuple[float, float]:
        drawn = [value for each in self.series for value in self._columns(each.values).values() if value > 0] or [1]
        high = max(drawn)
        return min(max(min(drawn), high / 10**_LOG_DECADES), high / 10), high

    def _mark(self, index: int) -> str | None:
        """Without colour, only the first line can be braille and still be told apart."""
        return _MARKS[index % len(_MARKS)] if self.look.ascii or (self.look.no_colour and index) else None

    def _draw(self, height: int, low: float, high: float) -> Canvas:
        def y(value: float) -> int:
            share = math.log(max(value, low) / low) / math.log(high / low) if self.log_y else value / high
            return round((1 - min(share, 1)) * (4 * height - 1))

        def points(values: Sequence[float]) -> list[tuple[int, int]]:
            return [(x, y(value)) for x, value in self._columns(values).items()]

        canvas = Canvas(self._width, height)
        for band in filter(None, (each.band for each in self.series)):
            bottoms, tops = points(band[0]), points(band[1])
            for ((x0, b0), (x1, b1)), ((_, t0), (_, t1)) in zip(pairwise(bottoms), pairwise(tops), strict=True):
                for x in range(x0, x1 + 1):
                    along = (x - x0) / (x1 - x0)
                    canvas.shade(x // 2, round(t0 + (t1 - t0) * along), round(b0 + (b1 - b0) * along), self.look.band)
        for index, each in reversed(list(enumerate(self.series))):
            line = points(each.values)
            for start, end in pairwise([line[0], *line]):
                canvas.line(start, end, self.look.colour(index), self._mark(index))
        return canvas

    def _legend(self) -> list[Text]:
        """With the cursor on, each entry also reads out its value."""
        entries = [] if self.cursor is None else [Text(f"age {self.cursor}", "bold")]
        for index, each in enumerate(self.series):
            entry = Text.assemble((self._mark(index) or "●", self.look.colour(index)), " ", one_line(each.label, 26))
            if self.cursor is not None and self.cursor < len(each.values):
                entry.append(f" {_short(each.values[self.cursor], 3)}", "bold")
                if each.band:
                    entry.append(f" ({'–'.join(_short(side[self.cursor]) for side in each.band)})")
            entries.append(entry)
        if self.cursor is not None and self.cursor < len(self.observed):
            entries.append(Text(f"{self.observed[self.cursor]:,} observed", "dim"))
        elif any(each.band for each in self.series):
            entries.append(Text.assemble(("  ", self.look.band) if self.look.band else "··", (" 5–95% band", "dim")))
        lines: list[Text] = []
        for entry in entries:
            if lines and lines[-1].cell_len + 2 + entry.cell_len <= self.size.width:
                lines[-1] = Text.assemble(lines[-1], "  ", entry)
            else:
                lines.append(entry)
        most = max(self.size.height // 3, 1)
        return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + Text(" …")]

    def _x_axis(self) -> list[Text]:
        step = (
            next(
                size * 10**power
                for power in range(5)
                for size in (1, 2, 5)
                if self.ages / (size * 10**power) <= self._width / 9
            )
            if self._width >= 9
            else self.ages
        )
        ticks = [0, 1, 3, 10, 30, 100, 300, 1000, 3000] if self.log_x else range(0, self.ages, step)
        rule, labels = ["─"] * self._width, [" "] * self._width
        for age in (age for age in ticks if age < self.ages):
            column, text = self._x(age) // 2, str(age)
            start = min(column, self._width - len(text))
            if not "".join(labels[max(start - 1, 0) :]).strip():
                rule[column], labels[start : start + len(text)] = "┬", text
        name = "log age" if self.log_x else "age"
        return [Text(" " * (_GUTTER - 1) + "└" + "".join(rule), "dim"), Text(f"{name:>7} {''.join(labels)}", "dim")]


@lru_cache(maxsize=8)
def _places(ages: int, width: int, logarithmic: bool) -> list[int]:
    """The column of dots of each age."""
    scale = math.log1p if logarithmic else float
    return [round(scale(age) / scale(max(ages - 1, 1)) * (2 * width - 1)) for age in range(ages)]


def _short(value: float, digits: int = 2) -> str:
    if value == 0 or 0.001 <= value < 1e6:
        return f"{value:,.0f}" if value >= 100 else f"{value:.{digits}g}"
    return f"{value:.{digits - 1}e}".replace("e-0", "e-")
