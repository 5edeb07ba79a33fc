"""How a matrix with named rows shares out its space."""

from dataclasses import dataclass

from rich.cells import cell_len

_SHORTEST_LABEL = 16
# The narrowest cells that have room for their network's name above them, on this many lines.
_CELL_WITH_NAME, NAME_LINES = 9, 2


@dataclass(frozen=True)
class MatrixLayout:
    """`xs` and `ys` hold where each column and row on screen starts, and then where the last one ends."""

    xs: list[int]
    ys: list[int]

    @classmethod
    def fit(cls, names: list[str], width: int, height: int) -> "MatrixLayout":
        count = len(names)
        room_for_labels = min(max(width - count, _SHORTEST_LABEL, width // 3), width // 2)
        left = max(min(max(map(cell_len, names)) + 1, room_for_labels), 2)
        across = max(width - left, 1)
        has_names = across // count >= _CELL_WITH_NAME and height > count + NAME_LINES
        top = 1 + NAME_LINES if has_names else 1
        # A character is twice as high as it is wide, and cells should not be towers.
        down = max(min(height - top, max(count, across * 3 // 4)), 1)
        if count < down < 2 * count:
            # Among rows of one line, a row of two would stand out.
            down = count
        return cls(_edges(left, across, count), _edges(top, down, count))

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
