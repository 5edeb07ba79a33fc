"""A matrix of distances with one named row for each network. It fills its space, or scrolls."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import groupby, pairwise

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from pinf_tui.comparison.result import Comparison
from pinf_tui.ui.look import HEAT, Look, ending, one_line

_SHORTEST_LABEL = 16
# The narrowest cells that have room above them for their network's name, or for the number of its row.
_CELL_WITH_NAME, _CELL_WITH_NUMBER = 6, 3
_MOST_NAME_LINES = 2


@dataclass(frozen=True)
class MatrixLayout:
    """`xs` and `ys` hold where each column and row on screen starts, and then where the last one ends."""

    xs: list[int]
    ys: list[int]
    is_numbered: bool = False

    @classmethod
    def fit(cls, names: list[str], width: int, height: int) -> "MatrixLayout":
        count = len(names)
        room_for_labels = min(max(width - count, _SHORTEST_LABEL, width // 3), width // 2)
        left = max(min(max(map(cell_len, names)) + 1, room_for_labels), 2)
        is_numbered = _CELL_WITH_NUMBER <= (width - left) // count < _CELL_WITH_NAME
        if is_numbered:
            left = min(left + _CELL_WITH_NUMBER, width - count * _CELL_WITH_NUMBER)
        across = max(width - left, 1)
        # The groups come first, and then the names or the numbers.
        top = 1 + is_numbered
        if not is_numbered and (cell := across // count) >= _CELL_WITH_NAME:
            is_long = max(map(cell_len, names)) >= cell and cell < 2 * _CELL_WITH_NAME
            top += _MOST_NAME_LINES if is_long and height > count + _MOST_NAME_LINES else 1
        # A character is twice as high as it is wide, and cells should not be towers.
        down = max(min(height - top, max(count, across * 3 // 4)), 1)
        if count < down < 2 * count:
            # Among rows of one line, a row of two would stand out.
            down = count
        return cls(_edges(left, across, count), _edges(top, down, count), is_numbered)

    @property
    def rows(self) -> int:
        return len(self.ys) - 1

    @property
    def columns(self) -> int:
        return len(self.xs) - 1


def scrolled(first: int, cursor: int, visible: int, count: int) -> int:
    """The first one on screen. A cursor that has left the screen comes back to the middle."""
    if not first <= cursor < first + visible:
        first = cursor - visible // 2
    return max(min(first, count - visible), 0)


def _edges(start: int, room: int, count: int) -> list[int]:
    visible = min(count, room)
    return [start + room * index // visible for index in range(visible + 1)]


_CELL_WITH_FIGURE = 5
_ROWS_PER_WHEEL_STEP = 3
# What lies beyond is the rounding of stored curves.
_DECIMALS = 6


def distance_text(distance: float, digits: int = 2) -> str:
    return f"{round(distance, _DECIMALS):.{digits}g}"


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
        self._names: list[str] = []
        self._groups: list[str] = []
        self._sorted_distances = [0.0]
        self._fitted = MatrixLayout.fit([""], 0, 0)
        self._top = self._left = 0

    def show(self, comparison: Comparison | None, look: Look) -> None:
        if comparison is self.comparison and look == self.look:
            return
        before = [self._names[index] for index in self.cursor] if self.comparison else ["", ""]
        self.comparison, self.look = comparison, look
        if comparison:
            self._names, self._groups = comparison.names, comparison.groups
            row, column = (self._names.index(name) if name in self._names else at for at, name in enumerate(before))
            self.cursor = row, column
            self._sorted_distances = sorted(each for at, line in enumerate(comparison.distances) for each in line[:at])
        self.on_resize()

    def point_at(self, row: int, column: int) -> None:
        last, before, corner = len(self._names) - 1, self.cursor[0], (self._top, self._left)
        self.cursor = min(max(row, 0), last), min(max(column, 0), last)
        self._scroll_to_cursor()
        if corner != (self._top, self._left):
            self.refresh()
        else:
            # Repainting the header and two rows, not the map, keeps a slow link quick.
            self.refresh(Region(0, 0, self.size.width, self._fitted.ys[0]))
            for index in (before, self.cursor[0]):
                start, end = self._fitted.ys[index - self._top : index - self._top + 2]
                self.refresh(Region(0, start, self.size.width, end - start))
        self.post_message(self.Moved())

    def colour_of(self, group: str) -> str:
        return self.look.colour(list(dict.fromkeys(self._groups)).index(group))

    def legend(self) -> Text:
        shades, layout, count = self.look.shades, self._fitted, len(self._names)
        swatches = [Text(shade) for shade in shades] if shades else [Text(" ", f"on {colour}") for colour in HEAT]
        farthest = distance_text(self._sorted_distances[-1])
        legend = Text.assemble(("alike 0 ", "dim"), *swatches, (f" {farthest} unlike", "dim"))
        parts = []
        if layout.rows < count:
            parts.append(f"rows {self._top + 1}–{self._top + layout.rows}")
        if layout.columns < count:
            parts.append(f"columns {self._left + 1}–{self._left + layout.columns}")
        if parts:
            legend.append(f"  {', '.join(parts)} of {count}")
        return legend

    def on_resize(self) -> None:
        if self.comparison:
            self._fitted = MatrixLayout.fit(self._names, *self.size)
            self._scroll_to_cursor()
            self.post_message(self.Moved())
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        layout = self._fitted
        row, column = bisect_right(layout.ys, event.y) - 1, bisect_right(layout.xs, event.x) - 1
        if self.comparison and 0 <= row < layout.rows and column < layout.columns:
            self.point_at(self._top + row, self._left + column if column >= 0 else self.cursor[1])
            if event.chain > 1:
                self.post_message(self.Chosen())

    def on_mouse_scroll_down(self) -> None:
        self.point_at(self.cursor[0] + _ROWS_PER_WHEEL_STEP, self.cursor[1])

    def on_mouse_scroll_up(self) -> None:
        self.point_at(self.cursor[0] - _ROWS_PER_WHEEL_STEP, self.cursor[1])

    def render_line(self, y: int) -> Strip:
        ys = self._fitted.ys
        if self.comparison is None or y >= ys[-1]:
            return Strip.blank(self.size.width, self.rich_style)
        if y < ys[0]:
            segments = list((self._column_names(y - 1) if y else self._column_groups()).render(self.app.console))
        else:
            place = bisect_right(ys, y) - 1
            row, is_middle = self._top + place, y == (ys[place] + ys[place + 1] - 1) // 2
            label = self._label(row, is_first=y == ys[place], is_middle=is_middle)
            segments = [*label.render(self.app.console), *self._cells(row, is_middle=is_middle)]
        return Strip(segments).simplify().adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def _scroll_to_cursor(self) -> None:
        self._top = scrolled(self._top, self.cursor[0], self._fitted.rows, len(self._names))
        self._left = scrolled(self._left, self.cursor[1], self._fitted.columns, len(self._names))

    def _columns(self) -> list[tuple[int, int]]:
        """The index and the width of each that is on screen."""
        return [(at, end - start) for at, (start, end) in enumerate(pairwise(self._fitted.xs), self._left)]

    def _column_groups(self) -> Text:
        header = Text(" " * self._fitted.xs[0])
        for group, run in groupby(self._columns(), key=lambda column: self._groups[column[0]]):
            room = sum(width for _, width in run) - 1
            name = one_line(group or "no domain")
            if name.cell_len > room:
                name = one_line(group.removeprefix("cluster ") or "none")
                name.truncate(room, overflow="crop")
            header.append(f"│{name}" + "─" * (room - name.cell_len), self.colour_of(group))
        if self._fitted.ys[0] == 1:
            start = self._fitted.xs[self.cursor[1] - self._left]
            header.stylize("reverse", start, start + 1)
        return header

    def _column_names(self, line: int) -> Text:
        layout = self._fitted
        header = Text(" " * layout.xs[0])
        for column, width in self._columns():
            room = width - 1
            name = one_line(self._names[column], room * (layout.ys[0] - 1)).plain
            part = Text(str(column + 1) if layout.is_numbered else name[line * room : (line + 1) * room])
            part.align("center", room)
            header.append(" ").append(part.plain, "bold reverse" if column == self.cursor[1] else "")
        return header

    def _label(self, row: int, *, is_first: bool, is_middle: bool) -> Text:
        group, room = self._groups[row], self._fitted.xs[0] - 1
        number = f" {row + 1:>2}" if self._fitted.is_numbered else ""
        name = ending(self._names[row], room - len(number)).append(number) if is_middle else Text()
        style = "bold reverse" if row == self.cursor[0] else self.colour_of(group)
        starts_group = is_first and (row == 0 or group != self._groups[row - 1])
        label = Text(" " * (room - name.cell_len)).append(name.plain, style)
        return label.append("┌" if starts_group else "│", self.colour_of(group))

    def _cells(self, row: int, *, is_middle: bool) -> list[Segment]:
        assert self.comparison
        shades, columns, cells = self.look.shades, self._columns(), []
        has_figures = is_middle and min(width for _, width in columns) >= _CELL_WITH_FIGURE
        for column, width in columns:
            distance = self.comparison.distances[row][column]
            level = 0 if row == column else self._level(distance)
            text = distance_text(distance) if has_figures and row != column and not shades else ""
            style, fill = self.look.heat(level)
            text = (text if len(text) <= width else "").center(width, fill)
            if (row, column) == self.cursor and is_middle:
                # The cell keeps its colour or its shade, and its figure.
                style += " bold underline" if shades else " bold"
                if width >= _CELL_WITH_NUMBER and text[0] == text[-1] == fill:
                    text = f"[{text[1:-1]}]"
                elif text.strip() and not shades:
                    style += " underline"
                elif width > 1 or not shades:
                    text = "X".ljust(width, fill)
            cells.append(Segment(text, Style.parse(style)))
        return cells

    def _level(self, distance: float) -> int:
        """By rank, so that a few distant pairs do not leave one colour for all the rest."""
        steps, pairs = len(self.look.shades or HEAT), len(self._sorted_distances)
        rank = bisect_left(self._sorted_distances, distance) + 1
        return min(rank * steps // (pairs + 1), steps - 1)
