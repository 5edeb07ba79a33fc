"""Which colour each network's curve has in an overlay."""

from collections.abc import Sequence
from itertools import count


class CurveColours:
    """A network keeps its colour, unless one that comes before it in the same overlay has that colour too."""

    def __init__(self) -> None:
        self._of: dict[str, int] = {}

    def of(self, name: str) -> int:
        return self._of.get(name, 0)

    def tell_apart(self, names: Sequence[str]) -> None:
        holders: dict[int, str] = {}
        for name in names:
            if name in self._of:
                holders.setdefault(self._of[name], name)
        free = (colour for colour in count() if colour not in holders)
        for name in names:
            if name not in holders.values():
                self._of[name] = next(free)
