"""Two networks' curves, before and after DTW aligns them."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from pinf_tui.comparison.stored import align
from pinf_tui.core.errors import PinfError
from pinf_tui.ui.charts import age_unit
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.look import Look, plain
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.chart import Chart, Series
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
            self._note.update(plain(str(error), "bold"))
            return
        partners: list[list[int]] = [[] for _ in found.a]
        for age, other_age in found.path:
            partners[age].append(other_age)
        warped = [sum(found.b[other] for other in ages) / len(ages) for ages in partners]
        unit = age_unit(settings)
        before = Chart(f"H scaled to 0–1, by age in {unit}", [Series(a, found.a), Series(b, found.b, 1)])
        after = Chart("After stretching the second to fit the first", [Series(a, found.a), Series(b, warped, 1)])
        for plot, chart in zip(self._plots, (before, after), strict=True):
            plot.show(chart, self._look)
        shift = max(abs(age - other_age) for age, other_age in found.path)
        self._note.update(
            plain(f"DTW matches {len(found.path):,} pairs of ages. Largest shift in {unit}: {shift}.", "dim")
        )
