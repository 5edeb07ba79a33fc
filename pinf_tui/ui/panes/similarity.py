"""How alike the networks' curves are."""

from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from pinf_tui.model.exports import ExportRequest
from pinf_tui.ui.dialogs.alignment import AlignmentDialog
from pinf_tui.ui.library import Change, Library
from pinf_tui.ui.look import one_line, plain
from pinf_tui.ui.panes.pane import Pane
from pinf_tui.ui.widgets.heat_map import HeatMap


class SimilarityPane(Pane, can_focus=True):
    TITLE = "3 Similarity"
    KEYS = "m measure  o order  enter align"
    SHOWS = Change.MATRIX | Change.SELECTION
    HELP = """\
Each cell is the distance between two networks' curves, after scaling both to run from 0 to 1. Bright \
or dense means alike; dark or empty means unlike. Networks are grouped by domain, so bright squares \
along the diagonal mean that a domain has a shape of its own. X is the cursor.

"dtw" lets one curve be stretched to fit the other, as in the paper, and "dtw-avg" divides that by the \
number of matched points. "cosine" and "euclidean" compare age with age.

With more networks than room, neighbouring cells are averaged; zoom to see more. "Within" and "between" \
are mean distances inside and across domains, without pairs from one family."""
    BINDINGS = [
        Binding("up", "move(-1, 0)", show=False),
        Binding("down", "move(1, 0)", show=False),
        Binding("left", "move(0, -1)", show=False),
        Binding("right", "move(0, 1)", show=False),
        Binding("pageup,shift+up", "move(-10, 0)", show=False),
        Binding("pagedown,shift+down", "move(10, 0)", show=False),
        Binding("home,shift+left", "move(0, -10)", show=False),
        Binding("end,shift+right", "move(0, 10)", show=False),
        Binding("o", "order", "Order by domain or by cluster", show=False),
        Binding("enter", "align", "Show this pair's curves and alignment", show=False),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.map = HeatMap()
        self._caption, self._empty = Static(classes="caption"), Static(classes="empty")
        self._followed: object = None
        self._means: tuple[float, float] | None = None

    def compose(self) -> ComposeResult:
        yield from (self.map, self._caption, self._empty)

    def table(self) -> ExportRequest:
        library = self.library
        compared = library.comparison.names if library.comparison else []
        request = self.request("similarity", [row for row in library.rows.values() if row.name in compared])
        return replace(request, measure=library.measure, order=library.order)

    def show(self) -> None:
        library, comparison = self.library, self.library.comparison
        self._empty.display, self.map.display, self._caption.display = (
            not comparison,
            bool(comparison),
            bool(comparison),
        )
        if comparison is not self.map.comparison:
            self._means = comparison.within_and_between() if comparison else None
        self.map.show(comparison, self.look)
        self._follow_selection()
        title = [self.TITLE, comparison.measure if comparison else library.measure]
        if comparison and comparison.measure != library.measure:
            title.append(f"computing {library.measure}…")
        elif self._means:
            title.append(f"within {self._means[0]:.3g}, between {self._means[1]:.3g}")
        if self.border_title != " · ".join(title):
            self.border_title = " · ".join(title)
        if library.comparison_problem:
            self._empty.update(plain(f"{library.comparison_problem} Press u to try again, or m for another measure."))
        elif len(library.rows) < 2 and library.is_loaded:
            self._empty.update("This needs two networks. Press i to import one, or a to show the atlas.")
        elif not comparison:
            self._empty.update("The matrix appears once two networks are analysed.")
        self.on_heat_map_moved()

    def _follow_selection(self) -> None:
        """The cursor goes to the selected network and the one most like it."""
        comparison, selected = self.map.comparison, self.library.selected
        if comparison and selected in comparison.names and self._followed != (selected, comparison.names):
            self._followed, row = (selected, comparison.names), comparison.names.index(selected)
            others = (index for index in range(len(comparison.names)) if index != row)
            self.map.point_at(row, min(others, key=comparison.distances[row].__getitem__))

    def on_heat_map_moved(self) -> None:
        if comparison := self.map.comparison:
            row, column = self.map.cursor
            a, b = (one_line(comparison.names[index], (self.size.width - 11) // 2) for index in self.map.cursor)
            pair = Text.assemble(a, " × ", b, (f"  {comparison.distances[row][column]:.3g}", "bold"))
            self._caption.update(Text("\n", no_wrap=True).join([pair, self.map.legend()]), layout=False)

    def on_resize(self) -> None:
        self.on_heat_map_moved()

    def on_heat_map_chosen(self) -> None:
        self.action_align()

    def action_move(self, down: int, across: int) -> None:
        if self.map.comparison:
            self.map.point_at(self.map.cursor[0] + down, self.map.cursor[1] + across)

    def action_order(self) -> None:
        self.library.order = "cluster" if self.library.order == "domain" else "domain"
        self.library.refresh_comparison()

    def action_align(self) -> None:
        if comparison := self.map.comparison:
            a, b = (comparison.names[index] for index in self.map.cursor)
            self.app.push_screen(AlignmentDialog(self.library, self.look, a, b))
