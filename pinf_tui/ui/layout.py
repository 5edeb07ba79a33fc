"""Where the panes sit: four at once, the list above tabs, or one zoomed."""

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from pinf_tui.ui.panes.answers import FULL_HEIGHT, LOW_HEIGHT, AnswerStrip
from pinf_tui.ui.panes.curve import CurvePane
from pinf_tui.ui.panes.networks import NetworksPane
from pinf_tui.ui.panes.pane import Pane
from pinf_tui.ui.panes.similarity import SimilarityPane
from pinf_tui.ui.panes.uniqueness import UniquenessPane
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.tab_bar import TabBar

_ROOM_FOR_FOUR = (110, 30)
_SHORTEST_LIST = 6
# The most of the screen's height that the list takes, above tabs and above the matrix.
_LIST_SHARE_TABBED, _LIST_SHARE_OF_FOUR = 0.3, 0.42


class PaneLayout(Container):
    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__()
        self.networks, self.curve = NetworksPane(shown), CurvePane(shown)
        self._similarity, self._uniqueness = SimilarityPane(shown), UniquenessPane(shown)
        self.panes: list[Pane] = [self.networks, self.curve, self._similarity, self._uniqueness]
        # It sits above this widget, but its height is decided here.
        self.answers = AnswerStrip(shown)
        self.active: Pane = self.networks
        self.is_zoomed = False
        self._tab: Pane = self.curve
        self._tabs = TabBar({pane.NUMBER: pane.NAME for pane in self.panes[1:]}, "screen.pane")
        self._left = Vertical(self.networks, self._tabs, self._similarity, id="left")
        self._right = Vertical(self.curve, self._uniqueness, id="right")

    def compose(self) -> ComposeResult:
        # Before the panes are mounted, so that they are styled and laid out only once.
        self.arrange_panes()
        yield from (self._left, self._right)

    def on_resize(self) -> None:
        self.arrange_panes()

    def activate(self, pane: Pane) -> None:
        self.active = pane
        self.arrange_panes()

    def arrange_panes(self) -> None:
        width, height = self.app.size
        is_small = width < _ROOM_FOR_FOUR[0] or height < _ROOM_FOR_FOUR[1]
        if self.active is not self.networks:
            self._tab = self.active
        visible = self.panes
        if self.is_zoomed:
            visible = [self.active]
        elif is_small:
            visible = [self.networks, self._tab]
        self.answers.styles.height = LOW_HEIGHT if height < _ROOM_FOR_FOUR[1] else FULL_HEIGHT
        self.answers.display = not (self.is_zoomed and isinstance(self.active, SimilarityPane))
        self.set_class(visible is self.panes, "four")
        for pane in self.panes:
            pane.display = pane in visible
        self._tabs.display = is_small and not self.is_zoomed
        self._tabs.point_at(self._tab.NUMBER)
        self._left.display = any(pane in visible for pane in (self.networks, self._similarity))
        self._right.display = any(pane in visible for pane in (self.curve, self._uniqueness))
        most = int(height * (_LIST_SHARE_TABBED if is_small else _LIST_SHARE_OF_FOUR))
        list_height = max(min(self.networks.wanted_height, most), _SHORTEST_LIST)
        self.networks.styles.height = "1fr" if self.is_zoomed else list_height
        self._left.styles.height = list_height + 1 if self._tabs.display and self._right.display else "1fr"
