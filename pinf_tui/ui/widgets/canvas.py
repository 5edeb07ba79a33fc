"""A grid of text cells to draw lines on, in braille dots or in plain marks."""

from itertools import groupby

from rich.text import Text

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
            self._styles[row][column] = style
            self._dots[row][column] = 0 if mark else self._dots[row][column] | _DOT_BITS[across][down]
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
