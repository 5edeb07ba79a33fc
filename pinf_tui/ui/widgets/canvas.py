"""A grid of text cells to draw lines on, in braille dots or in plain marks."""

from itertools import groupby

from rich.text import Text

_DOT_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))


class Canvas:
    """Points run from (0, 0) at the top left to (2 × width − 1, 4 × height − 1)."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._dots = [[0] * width for _ in range(height)]
        self._marks = [[" "] * width for _ in range(height)]
        self._styles = [[""] * width for _ in range(height)]
        self._backgrounds = [[""] * width for _ in range(height)]

    def line(self, start: tuple[int, int], end: tuple[int, int], style: str, mark: str | None) -> None:
        steps = max(abs(end[0] - start[0]), abs(end[1] - start[1]), 1)
        for step in range(steps + 1):
            x = start[0] + round((end[0] - start[0]) * step / steps)
            y = start[1] + round((end[1] - start[1]) * step / steps)
            row, column = y // 4, x // 2
            self._styles[row][column] = style
            self._dots[row][column] = 0 if mark else self._dots[row][column] | _DOT_BITS[x % 2][y % 4]
            self._marks[row][column] = mark or chr(0x2800 + self._dots[row][column])

    def shade(self, column: int, top: int, bottom: int, background: str | None) -> None:
        """Without a background colour, dim dots stand in for it."""
        for row in range(top // 4, bottom // 4 + 1):
            if background:
                self._backgrounds[row][column] = background
            else:
                self._marks[row][column], self._styles[row][column] = "·", "dim"

    def text(self, row: int, cursor: int | None) -> Text:
        marks, styles = list(self._marks[row]), list(self._styles[row])
        if cursor is not None and marks[cursor] in " ·":
            marks[cursor], styles[cursor] = "│", "dim"
        line = Text()
        cells = zip(marks, styles, self._backgrounds[row], strict=True)
        for (style, background), run in groupby(cells, key=lambda cell: cell[1:]):
            line.append("".join(cell[0] for cell in run), f"{style} {background}".strip())
        return line
