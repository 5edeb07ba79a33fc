"""A line plot of values by age, with labelled axes, a legend and a cursor."""

from bisect import bisect_left

from rich.text import Text
from textual import events
from textual.widget import Widget

from pinf_tui.core.wording import counted
from pinf_tui.ui.look import GREY, Look, one_line
from pinf_tui.ui.widgets.chart import (
    DOTS_ACROSS,
    DOTS_DOWN,
    SHADE,
    Chart,
    Drawing,
    Scale,
    Series,
    dot_column,
    short_number,
)

_GUTTER = 8
_AXIS_LINES = 2
_COLUMNS_PER_TICK = 7
_ROWS_PER_TICK = 2
_LONGEST_LABEL = 34
# With fewer ages than this, a log axis would have hardly a tick.
_FEWEST_AGES_FOR_LOG = 30


class Plot(Widget):
    def __init__(self, *, log_x: bool | None = None, log_y: bool = True) -> None:
        super().__init__()
        self.chart, self.look = Chart("", []), Look()
        self.log_y = log_y
        # None leaves the choice to the number of ages.
        self._log_x = log_x
        self._ages: list[float] = []
        self._cursor: float | None = None
        self._drawn: tuple[object, Drawing] | None = None

    @property
    def log_x(self) -> bool:
        if self._log_x is None:
            return bool(self.chart.ticks) or len(self._ages) >= _FEWEST_AGES_FOR_LOG
        return self._log_x

    @log_x.setter
    def log_x(self, is_log: bool) -> None:
        self._log_x = is_log

    def show(self, chart: Chart, look: Look) -> None:
        self.chart, self.look, self._ages, self._drawn = chart, look, chart.ages, None
        if self._cursor is not None:
            self._cursor = self._ages[self._place(self._cursor)] if self._ages else None
        self.refresh()

    def toggle_x(self) -> None:
        self._log_x = not self.log_x
        self.refresh()

    def toggle_y(self) -> None:
        self.log_y = not self.log_y
        self.refresh()

    def move_cursor(self, columns: int) -> None:
        """By whole columns, but always to another age."""
        if not self._ages:
            return
        if self._cursor is None:
            self._cursor = self._ages[0]
        elif (age := self._age_at(self._column(self._cursor) + columns)) != self._cursor:
            self._cursor = age
        else:
            place = self._place(age) + (1 if columns > 0 else -1)
            self._cursor = self._ages[min(max(place, 0), len(self._ages) - 1)]
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if self._ages:
            self._cursor = self._age_at(event.x - _GUTTER)
            self.refresh()

    def render(self) -> Text:
        legend = self._legend()
        height = self.size.height - len(legend) - _AXIS_LINES
        if not self._ages or height < 2 or self._width < _GUTTER:
            return Text()
        state = (self._width, height, self.log_x, self.log_y)
        if self._drawn is None or self._drawn[0] != state:
            self._drawn = state, Drawing(self.chart, self.look, self._x, (self._width, height), log_y=self.log_y)
        drawing = self._drawn[1]
        ticks = {drawing.dot_row(tick) // DOTS_DOWN: tick for tick in drawing.y.ticks(height // _ROWS_PER_TICK + 1)}
        cursor = None if self._cursor is None else self._column(self._cursor)
        lines = []
        for row in range(height):
            label = f"{short_number(ticks[row])}┤" if row in ticks else "│"
            lines.append(Text.assemble((label.rjust(_GUTTER), "dim"), drawing.canvas.text(row, cursor)))
        return Text("\n", no_wrap=True).join([*legend, *lines, *self._x_axis()])

    @property
    def _width(self) -> int:
        return max(self.size.width - _GUTTER, 1)

    @property
    def _x(self) -> Scale:
        return Scale.for_ages([self._ages[0], self._ages[-1]], is_log=self.log_x)

    def _column(self, age: float) -> int:
        return dot_column(self._x, age, self._width) // DOTS_ACROSS

    def _place(self, age: float) -> int:
        return min(bisect_left(self._ages, age), len(self._ages) - 1)

    def _age_at(self, column: int) -> float:
        after = bisect_left(self._ages, column, key=self._column)
        return min(self._ages[max(after - 1, 0) : after + 1], key=lambda age: abs(self._column(age) - column))

    def _legend(self) -> list[Text]:
        """With the cursor on, each entry also reads out its value, unsmoothed."""
        chart = self.chart
        if self._cursor is None:
            entries = [one_line(chart.title, style="dim")]
        else:
            entries = [one_line(chart.describe(self._cursor), style="bold")]
        entries += [self._entry(each) for each in chart.series if each.colour != GREY]
        if grey := [each for each in chart.series if each.colour == GREY and each.values]:
            entries.append(
                Text.assemble(
                    (grey[0].mark(self.look) or "●", self.look.colour(GREY)), f" {counted(len(grey), 'other')}"
                )
            )
        if self._cursor is None and any(each.band for each in chart.series):
            swatch = Text("  ", f"on {self.look.band}") if self.look.band else Text(SHADE * 2, "dim")
            entries.append(Text.assemble(swatch, (f" {chart.band_name}", "dim")))
        lines: list[Text] = []
        if sum(entry.cell_len + 2 for entry in entries) > self.size.width:
            lines, entries = [entries[0], Text()], entries[1:]
        for entry in entries:
            if lines and not lines[-1]:
                lines[-1] = entry
            elif lines and lines[-1].cell_len + 2 + entry.cell_len <= self.size.width:
                lines[-1] = Text.assemble(lines[-1], "  ", entry)
            else:
                lines.append(entry)
        most = max(self.size.height * 2 // 5, 1)
        return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + Text(" …")]

    def _entry(self, series: Series) -> Text:
        if not series.values:
            return Text.assemble("not drawn: ", one_line(series.label), style="dim")
        key = series.mark(self.look) or "●", series.style(self.look)
        entry = Text.assemble(key, " ", one_line(series.label, _LONGEST_LABEL))
        if self._cursor is not None and (index := series.index_of(self._cursor)) is not None:
            entry.append(f" {short_number(series.values[index], 3)}", "bold")
            if series.band:
                entry.append(f" ({'–'.join(short_number(side[index]) for side in series.band)})")
        return entry

    def _x_axis(self) -> list[Text]:
        scale, width = self._x, self._width
        if self.chart.ticks:
            ticks = [(age, name) for age, name in self.chart.ticks if scale.low <= age <= scale.high]
        else:
            ticks = [(age, f"{age:,.0f}") for age in scale.ticks(width // _COLUMNS_PER_TICK) if age == int(age)]
        rule, labels = ["─"] * width, [" "] * width
        for age, name in ticks:
            column = self._column(age)
            start = max(min(column - len(name) // 2, width - len(name)), 0)
            if not "".join(labels[max(start - 2, 0) : start + len(name) + 2]).strip():
                rule[column], labels[start : start + len(name)] = "┬", name
        axis_name = f"log {self.chart.axis} " if self.log_x else f"{self.chart.axis} "
        return [
            Text("└".rjust(_GUTTER) + "".join(rule), "dim"),
            Text(axis_name.rjust(_GUTTER) + "".join(labels), "dim"),
        ]
