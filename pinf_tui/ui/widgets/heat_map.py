"""A matrix of distances with one named row for each network. It fills its space, or scrolls."""

import math
from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len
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

# The few most distant pairs would otherwise leave one colour for all the rest.
_QUANTILE_OF_LAST_COLOUR = 0.95
_SHORTEST_LABEL = 16
# The narrowest cells that have room for their distance, and for their network's name above.
_CELL_WITH_FIGURE, _CELL_WITH_NAME = 6, 9
_NAME_LINES = 2
_LIGHT_COLOURS = 4
_ROWS_PER_WHEEL_STEP = 3


@dataclass(frozen=True)
class _Layout:
    label_width: int
    cell_width: int
    cell_height: int
    header_height: int
    # How many of each are on screen.
    rows: int
    columns: int

    @classmethod
    def fit(cls, names: list[str], width: int, height: int) -> "_Layout":
        count = len(names)
        room_for_labels = min(max(width - count, _SHORTEST_LABEL, width // 3), width // 2)
        label_width = max(min(max(map(cell_len, names)) + 1, room_for_labels), 2)
        cell_width = max((width - label_width) // count, 1)
        has_names = cell_width >= _CELL_WITH_NAME and height > count + _NAME_LINES
        header_height = 1 + _NAME_LINES if has_names else 1
        cell_height = max(min((height - header_height) // count, cell_width // 2 + 1), 1)
        rows, columns = min(count, height - header_height), min(count, width - label_width)
        return cls(label_width, cell_width, cell_height, header_height, max(rows, 1), max(columns, 1))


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
        self._farthest = 1.0
        self._names: list[str] = []
        self._groups: list[str] = []
        self._fitted = _Layout.fit([""], 0, 0)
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
            values = sorted(value for index, line in enumerate(comparison.distances) for value in line[:index])
            self._farthest = values[round(_QUANTILE_OF_LAST_COLOUR * (len(values) - 1))] or 1
        self.on_resize()

    def point_at(self, row: int, column: int) -> None:
        last, before, corner = len(self._names) - 1, self.cursor[0], (self._top, self._left)
        self.cursor = min(max(row, 0), last), min(max(column, 0), last)
        self._scroll_to_cursor()
        if corner != (self._top, self._left):
            self.refresh()
        # Repainting two rows, not the map, keeps a slow link quick.
        for index in (before, self.cursor[0]):
            y = self._fitted.header_height + (index - self._top) * self._fitted.cell_height
            self.refresh(Region(0, y, self.size.width, self._fitted.cell_height))
        self.post_message(self.Moved())

    def legend(self) -> Text:
        shades, layout, count = self.look.shades, self._fitted, len(self._names)
        swatches = [Text(shade) for shade in shades] if shades else [Text(" ", f"on {colour}") for colour in HEAT]
        legend = Text.assemble(("alike 0 ", "dim"), *swatches, (f" {self._farthest:.2g}+ unlike", "dim"))
        parts = []
        if layout.rows < count:
            parts.append(f"rows {self._top + 1}–{self._top + layout.rows}")
        if layout.columns < count:
            parts.append(f"columns {self._left + 1}–{self._left + layout.columns}")
        if parts:
            legend.append(f"  {', '.join(parts)} of {count}")
        return legend

    def on_resize(self) -> None:
        if self.comparison and self.size:
            self._fitted = _Layout.fit(self._names, *self.size)
            self._scroll_to_cursor()
            self.post_message(self.Moved())
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        layout = self._fitted
        row = (event.y - layout.header_height) // layout.cell_height
        column = (event.x - layout.label_width) // layout.cell_width
        if self.comparison and 0 <= row < layout.rows and column < layout.columns:
            self.point_at(self._top + row, self._left + column if column >= 0 else self.cursor[1])
            if event.chain > 1:
                self.post_message(self.Chosen())

    def on_mouse_scroll_down(self) -> None:
        self.point_at(self.cursor[0] + _ROWS_PER_WHEEL_STEP, self.cursor[1])

    def on_mouse_scroll_up(self) -> None:
        self.point_at(self.cursor[0] - _ROWS_PER_WHEEL_STEP, self.cursor[1])

    def render_line(self, y: int) -> Strip:
        layout = self._fitted
        row, line = divmod(y - layout.header_height, layout.cell_height)
        if self.comparison is None or row >= min(layout.rows, len(self._names) - self._top):
            return Strip.blank(self.size.width, self.rich_style)
        if y < layout.header_height:
            segments = list((self._column_names(y - 1) if y else self._column_groups()).render(self.app.console))
        else:
            is_middle = line == (layout.cell_height - 1) // 2
            label = self._label(self._top + row, line, is_middle=is_middle)
            segments = [*label.render(self.app.console), *self._cells(self._top + row, is_middle=is_middle)]
        strip = Strip(segments).simplify().apply_style(self.rich_style)
        return strip.adjust_cell_length(self.size.width, self.rich_style)

    def _scroll_to_cursor(self) -> None:
        self._top = _scrolled(self._top, self.cursor[0], self._fitted.rows, len(self._names))
        self._left = _scrolled(self._left, self.cursor[1], self._fitted.columns, len(self._names))

    @property
    def _visible_columns(self) -> slice:
        return slice(self._left, self._left + self._fitted.columns)

    def colour_of(self, group: str) -> str:
        return self.look.colour(list(dict.fromkeys(self._groups)).index(group))

    def _column_groups(self) -> Text:
        header = Text(" " * self._fitted.label_width)
        for group, run in groupby(self._groups[self._visible_columns]):
            width = len(list(run)) * self._fitted.cell_width
            name = one_line(group or "no domain")
            if name.cell_len >= width:
                name = one_line(group.removeprefix("cluster ") or "none")
                name.truncate(width - 1, overflow="crop")
            header.append(f"│{name}" + "─" * (width - 1 - name.cell_len), self.colour_of(group))
        return header

    def _column_names(self, line: int) -> Text:
        header, room = Text(" " * self._fitted.label_width), self._fitted.cell_width - 1
        for name in self._names[self._visible_columns]:
            part = one_line(name, room * _NAME_LINES)[line * room : (line + 1) * room]
            part.align("center", room)
            header.append_text(Text.assemble(" ", part))
        return header

    def _label(self, row: int, line: int, *, is_middle: bool) -> Text:
        group, room = self._groups[row], self._fitted.label_width - 1
        name = one_line(self._names[row] if is_middle else "", room)
        name.truncate(room, overflow="crop")
        style = "bold reverse" if row == self.cursor[0] else self.colour_of(group)
        label = Text(" " * (room - name.cell_len)).append(name.plain, style)
        starts_group = line == 0 and (row == 0 or group != self._groups[row - 1])
        label.append("┌" if starts_group else "│", self.colour_of(group))
        return label

    def _cells(self, row: int, *, is_middle: bool) -> list[Segment]:
        assert self.comparison
        shades, width = self.look.shades, self._fitted.cell_width
        steps, cells = len(shades or HEAT), []
        for column, distance in enumerate(self.comparison.distances[row][self._visible_columns], self._left):
            # The root spends more of the colours on the near distances, which matter most.
            level = min(int(math.sqrt(distance / self._farthest) * steps), steps - 1)
            has_figure = is_middle and width >= _CELL_WITH_FIGURE and row != column
            text = f"{distance:.2g}" if has_figure else ""
            if (row, column) == self.cursor:
                style = "bold reverse" if shades else "bold #ffffff on #d70000"
                cells.append(Segment(("X" if is_middle else "").center(width), Style.parse(style)))
            elif shades:
                cells.append(Segment(shades[level] * width))
            else:
                ink = "#000000" if level < _LIGHT_COLOURS else "#ffffff"
                cells.append(Segment(text.center(width)[:width], Style.parse(f"{ink} on {HEAT[level]}")))
        return cells


def _scrolled(first: int, cursor: int, visible: int, count: int) -> int:
    """The first one on screen. A cursor that has left the screen comes back to the middle."""
    if not first <= cursor < first + visible:
        first = cursor - visible // 2
    return max(min(first, count - visible), 0)
