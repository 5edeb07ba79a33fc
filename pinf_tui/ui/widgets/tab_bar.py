"""A line of numbered tabs."""

from textual.containers import Horizontal
from textual.widgets import Static


class _Tab(Static):
    def __init__(self, number: int, name: str, action: str) -> None:
        super().__init__(f"{number} {name}")
        self.number, self._action = number, action

    async def on_click(self) -> None:
        await self.run_action(f"{self._action}({self.number})")


class TabBar(Horizontal):
    """A click runs `action` with the tab's number."""

    def __init__(self, names: dict[int, str], action: str) -> None:
        self._tabs = [_Tab(number, name, action) for number, name in names.items()]
        super().__init__(*self._tabs)

    def point_at(self, number: int) -> None:
        for tab in self._tabs:
            tab.set_class(tab.number == number, "current")
