"""How alike the networks' curves are, and how DTW aligns a pair of them."""

from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

from pinf_tui.comparison.result import COMPARISON_HELP, Comparison
from pinf_tui.comparison.stored import align
from pinf_tui.core.errors import PinfError
from pinf_tui.core.exports import ExportRequest
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.look import Look, ending, explained, one_line, plain
from pinf_tui.ui.panes.pane import Pane
from pinf_tui.ui.rows import Change
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.chart import Chart, Series
from pinf_tui.ui.widgets.heat_map import HeatMap, distance_text
from pinf_tui.ui.widgets.plot import Plot
from pinf_tui.ui.worker import Call


class AlignmentDialog(Dialog[None]):
    KEYS = "←→ read  x y log axes  esc closes"
    BINDINGS = [
        Binding("left", "cursor(-1)", show=False),
        Binding("right", "cursor(1)", show=False),
        Binding("x", "toggle_x", show=False),
        Binding("y", "toggle_y", show=False),
    ]

    def __init__(self, shown: ShownNetworks, look: Look, a: str, b: str) -> None:
        super().__init__(f"{a} × {b}")
        self._shown, self._look, self._names = shown, look, (a, b)
        self._plots = Plot(log_y=False), Plot(log_y=False)
        self._note = Static("Aligning…", classes="note")

    def body(self) -> ComposeResult:
        yield from (*self._plots, self._note)

    def on_mount(self) -> None:
        self.run_worker(self._load())

    def action_cursor(self, columns: int) -> None:
        for plot in self._plots:
            plot.move_cursor(columns)

    def action_toggle_x(self) -> None:
        for plot in self._plots:
            plot.toggle_x()

    def action_toggle_y(self) -> None:
        for plot in self._plots:
            plot.toggle_y()

    async def _load(self) -> None:
        (a, b), settings = self._names, self._shown.settings
        try:
            found = await self._shown.dialog_process.run(Call(align, a, b, settings))
        except PinfError as error:
            self._note.update(explained(error, "bold"))
            return
        partners: list[list[int]] = [[] for _ in found.a]
        for age, other_age in found.path:
            partners[age].append(other_age)
        warped = [sum(found.b[other] for other in ages) / len(ages) for ages in partners]
        unit = f"{settings.age_unit}s"
        before = Chart(f"H scaled to 0–1, by age in {unit}", [Series(a, found.a), Series(b, found.b, 1)])
        after = Chart("After stretching the second to fit the first", [Series(a, found.a), Series(b, warped, 1)])
        for plot, chart in zip(self._plots, (before, after), strict=True):
            plot.show(chart, self._look)
        shift = max(abs(age - other_age) for age, other_age in found.path)
        self._note.update(
            plain(f"DTW matches {len(found.path):,} pairs of ages. Largest shift in {unit}: {shift}.", "dim")
        )


_ROOM_FOR_NEIGHBOURS = 76
_NEIGHBOURS_WIDEST = 38
_MOST_NEIGHBOURS = 15
_DISTANCE_WIDTH = 6
_NEAREST_TO = "nearest to "


class SimilarityPane(Pane, can_focus=True):
    NUMBER, NAME = 3, "Similarity"
    KEYS = "enter compare pair  m measure  o order"
    SHOWS = Change.MATRIX | Change.SELECTION
    HELP = f"""\
Each cell is the distance between two networks' curves H, after scaling both to run from 0 to 1. Bright or dense \
means alike; dark or empty means unlike, and each colour holds equally many pairs. \
Columns are in the order of the rows. Networks are grouped by domain, so \
bright squares along the diagonal mean that a domain has a shape of its own. \
A predicted domain counts too. With two or more networks marked, it shows only those.

{COMPARISON_HELP}
nearest: the networks at the least distance from the cursor's row."""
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

    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__(shown)
        self.map = HeatMap()
        self._neighbours = Static(id="neighbours")
        self._body = Horizontal(self.map, self._neighbours)
        self._caption, self._empty = Static(classes="caption"), Static(classes="empty")
        self._followed: object = None
        self._arranged_for: object = None

    def compose(self) -> ComposeResult:
        yield from (self._body, self._caption, self._empty)

    def table(self) -> ExportRequest:
        matrix = self.shown.matrix
        names = self.map.comparison.names if self.map.comparison else []
        request = self.request("similarity", [row for row in self.shown.networks if row.name in names])
        return replace(request, measure=matrix.measure, order=matrix.order)

    def show(self) -> None:
        matrix, comparison = self.shown.matrix, self._arranged()
        self._body.display = self._caption.display = comparison is not None
        self._empty.display = comparison is None
        self.map.show(comparison, self.look)
        self._follow_selection()
        if comparison and comparison.measure != matrix.measure:
            self.set_title(comparison.measure, f"computing {matrix.measure}…")
        elif comparison and matrix.comparison and len(comparison.names) < len(matrix.comparison.names):
            self.set_title(matrix.measure, f"the {len(comparison.names)} marked")
        elif comparison and (test := comparison.domain_test):
            self.set_title(matrix.measure, f"within {test.within:.2g}, between {test.between:.2g}, p {test.p:.2g}")
        else:
            self.set_title(matrix.measure)
        if matrix.problem:
            self._empty.update(explained(f"{matrix.problem} Press u to try again, or m for another measure."))
        elif len(self.shown.networks) < 2 and self.shown.is_loaded:
            self._empty.update("This needs two networks. Press i to import one, or a to show the atlas.")
        elif not comparison:
            self._empty.update("The matrix appears once two networks are analysed.")

    def on_heat_map_moved(self) -> None:
        if comparison := self.map.comparison:
            row, column = self.map.cursor
            room = (self.size.width - _DISTANCE_WIDTH - len(" ×  ")) // 2
            a, b = (one_line(comparison.names[index], room) for index in self.map.cursor)
            pair = Text.assemble(a, " × ", b, (f"  {distance_text(comparison.distances[row][column], 3)}", "bold"))
            self._caption.update(Text("\n", no_wrap=True).join([pair, self.map.legend()]), layout=False)
            if self._neighbours.display:
                self._neighbours.update(self._list_neighbours(comparison, row), layout=False)

    def on_resize(self) -> None:
        self._neighbours.display = self.size.width >= _ROOM_FOR_NEIGHBOURS
        self._neighbours.styles.width = self._neighbours_width
        self.on_heat_map_moved()

    def on_heat_map_chosen(self) -> None:
        self.action_align()

    def action_move(self, down: int, across: int) -> None:
        if self.map.comparison:
            self.map.point_at(self.map.cursor[0] + down, self.map.cursor[1] + across)

    def action_order(self) -> None:
        matrix = self.shown.matrix
        matrix.order = "cluster" if matrix.order == "domain" else "domain"
        matrix.compute()

    def action_align(self) -> None:
        if comparison := self.map.comparison:
            a, b = (comparison.names[index] for index in self.map.cursor)
            self.app.push_screen(AlignmentDialog(self.shown, self.look, a, b))

    @property
    def _neighbours_width(self) -> int:
        return min(self.size.width // 3, _NEIGHBOURS_WIDEST)

    def _arranged(self) -> Comparison | None:
        """The marked networks, else all, under the domains that the list shows. Nothing is computed again."""
        shown, whole = self.shown, self.shown.matrix.comparison
        if whole is None:
            return None
        domains = {row.name: shown.domain_of(row) for row in shown.networks}
        marked = [name for name in shown.marked if name in domains]
        if self.map.comparison and self._arranged_for == (whole, domains, marked):
            return self.map.comparison
        self._arranged_for = whole, domains, marked
        places = [place for place, name in enumerate(whole.names) if name in marked]
        if len(places) < 2:
            places = list(range(len(whole.names)))
        analyses = [replace(each, domain=domains.get(each.network, each.domain)) for each in whole.analyses]
        if not whole.clusters:
            places.sort(key=lambda place: (not analyses[place].domain, analyses[place].domain))
        return replace(
            whole,
            analyses=[analyses[place] for place in places],
            distances=[[whole.distances[row][column] for column in places] for row in places],
            clusters=[whole.clusters[place] for place in places if whole.clusters],
        )

    def _follow_selection(self) -> None:
        """The cursor goes to the selected network and the one most like it."""
        comparison, selected = self.map.comparison, self.shown.selected
        if comparison and self._followed != (selected, comparison.names):
            self._followed = selected, comparison.names
            row = comparison.names.index(selected) if selected in comparison.names else self.map.cursor[0]
            row = min(row, len(comparison.names) - 1)
            self.map.point_at(row, _nearest_first(comparison, row)[0])

    def _list_neighbours(self, comparison: Comparison, row: int) -> Text:
        room, names, groups = self._neighbours_width - 1, comparison.names, comparison.groups
        lines = [Text(_NEAREST_TO, "bold") + ending(names[row], room - len(_NEAREST_TO), "bold")]
        for other in _nearest_first(comparison, row)[:_MOST_NEIGHBOURS]:
            distance = f"{distance_text(comparison.distances[row][other])} ".ljust(_DISTANCE_WIDTH)
            name = ending(names[other], room - len(distance), self.map.colour_of(groups[other]))
            lines.append(Text.assemble(distance, name))
        return Text("\n", no_wrap=True).join(lines)


def _nearest_first(comparison: Comparison, row: int) -> list[int]:
    distances = comparison.distances[row]
    return sorted((other for other in range(len(distances)) if other != row), key=distances.__getitem__)
