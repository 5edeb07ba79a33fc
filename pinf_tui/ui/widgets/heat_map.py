"""A matrix of distances that always fits: big cells with names, or small and averaged ones."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby, pairwise

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from pinf_tui.model.comparison import Comparison
from pinf_tui.ui.look import HEAT, Look, one_line


@dataclass(frozen=True)
class _Layout:
    """`rows` and `columns` hold the first network of each line of pixels, and then the count."""

    rows: list[int]
    columns: list[int]
    pixels_per_line: int
    cell_width: int
    label_width: int
    levels: list[list[int]]

    @property
    def lines(self) -> int:
        return len(self.levels) // self.pixels_per_line


class HeatMap(Widget):
    class Moved(Message):
        pass

    class Chosen(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self.look = Look()
        self.cursor = (0, 1)
        self.farthest = 1.0
        self._groups: list[str] = []
        self._fitted: _Layout | None = None

    def show(self, comparison: Comparison | None, look: Look) -> None:
        if comparison is self.comparison and look == self.look:
            return
        before = [self.comparison.names[index] for index in self.cursor] if self.comparison else ["", ""]
        self.comparison, self.look, self._fitted = comparison, look, None
        if comparison:
            names, self._groups = comparison.names, comparison.groups
            row, column = (names.index(name) if name in names else place for place, name in enumerate(before))
            self.cursor = row, column
            values = sorted(value for index, line in enumerate(comparison.distances) for value in line[:index])
            # The few most distant pairs would otherwise leave one colour for all the rest.
            self.farthest = values[int(0.95 * (len(values) - 1))]
        self.refresh()

    def point_at(self, row: int, column: int) -> None:
        last, before = len(self._groups) - 1, self.cursor[0]
        self.cursor = min(max(row, 0), last), min(max(column, 0), last)
        # Repainting two lines, not the map, keeps a slow link quick.
        if layout := self._fitted:
            for index in (before, self.cursor[0]):
                line = (bisect_right(layout.rows, index) - 1) // layout.pixels_per_line
                self.refresh(Region(0, line + 1, self.size.width, 1))
        self.post_message(self.Moved())

    def legend(self) -> Text:
        shades = self.look.shades
        swatches = [Text(shade * 2) for shade in shades] if shades else [Text("  ", f"on {colour}") for colour in HEAT]
        return Text.assemble(("alike 0 ", "dim"), *swatches, (f" {self.farthest:.2g}+ unlike", "dim"))

    def on_resize(self) -> None:
        self._fitted = None

    def on_click(self, event: events.Click) -> None:
        if layout := self._fit():
            row, column = (event.y - 1) * layout.pixels_per_line, (event.x - layout.label_width) // layout.cell_width
            if 0 <= row < len(layout.levels) and 0 <= column < len(layout.levels[0]):
                self.point_at(layout.rows[row], layout.columns[column])
                if event.chain > 1:
                    self.post_message(self.Chosen())

    def render_line(self, y: int) -> Strip:
        layout = self._fit()
        if layout is None or y > layout.lines:
            return Strip.blank(self.size.width, self.rich_style)
        label = self._header(layout) if y == 0 else self._label(layout, y - 1)
        cells = self._cells(layout, y - 1) if y else []
        strip = Strip([*label.render(self.app.console), *cells]).simplify()
        return strip.apply_style(self.rich_style).adjust_cell_length(self.size.width, self.rich_style)

    def _fit(self) -> _Layout | None:
        width, height = self.size.width, self.size.height - 1
        if self._fitted or not self.comparison or width < 20 or height < 1:
            return self._fitted
        count, distances = len(self._groups), self.comparison.distances
        pixels = 1 if count <= height or self.look.shades else 2
        label_width = min(width // 3, 30) + 1 if count <= height else 10
        across, down = min(count, width - label_width), count if count <= height else height * pixels
        rows, columns = ([count * index // size for index in range(size + 1)] for size in (down, across))
        steps = len(self.look.shades or HEAT)
        levels = []
        for top, following in pairwise(rows):
            bottom = max(following, top + 1)
            sums = list(map(sum, zip(*distances[top:bottom], strict=True)))
            means = (sum(sums[left:right]) / (right - left) / (bottom - top) for left, right in pairwise(columns))
            levels.append([min(int(mean / (self.farthest or 1) * steps), steps - 1) for mean in means])
        cell_width = min((width - label_width) // across, 6)
        self._fitted = _Layout(rows, columns, pixels, cell_width, label_width, levels)
        return self._fitted

    def _colour_of(self, group: str) -> str:
        return self.look.colour(list(dict.fromkeys(self._groups)).index(group))

    def _header(self, layout: _Layout) -> Text:
        header = Text(" " * layout.label_width)
        for group, run in groupby(self._groups[first] for first in layout.columns[:-1]):
            width = len(list(run)) * layout.cell_width
            name = one_line(group.removeprefix("cluster ") or "none")
            name.truncate(width - 1, overflow="crop")
            header.append(f"│{name}" + "─" * (width - 1 - name.cell_len), self._colour_of(group))
        return header

    def _label(self, layout: _Layout, line: int) -> Text:
        assert self.comparison
        first = layout.rows[line * layout.pixels_per_line]
        group = self._groups[first]
        starts_group = not line or group != self._groups[layout.rows[(line - 1) * layout.pixels_per_line]]
        if layout.lines == len(self._groups):
            label = one_line(self.comparison.names[first], layout.label_width - 1)
            label.stylize("bold reverse" if first == self.cursor[0] else self._colour_of(group))
        else:
            label = one_line((group or "no domain") * starts_group)
            label.stylize(self._colour_of(group))
        label.align("right", layout.label_width - 1)
        label.append("┌" if starts_group else "│", self._colour_of(group))
        return label

    def _cells(self, layout: _Layout, line: int) -> list[Segment]:
        pixels, shades, width = layout.pixels_per_line, self.look.shades, layout.cell_width
        upper, lower = layout.levels[line * pixels], layout.levels[line * pixels + pixels - 1]
        cells = [
            Segment(shades[level] * width)
            if shades
            else Segment("▀" * width, Style.parse(f"{HEAT[level]} on {HEAT[lower[index]]}"))
            for index, level in enumerate(upper)
        ]
        row, column = bisect_right(layout.rows, self.cursor[0]) - 1, bisect_right(layout.columns, self.cursor[1]) - 1
        if row // pixels == line:
            cells[column] = Segment(
                "X".center(width), Style.parse("bold reverse" if shades else "bold #ffffff on #d70000")
            )
        return cells
