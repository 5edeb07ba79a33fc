"""Two networks' curves, before and after DTW aligns them."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from pinf_tui.model.comparison import Alignment
from pinf_tui.model.errors import PinfError
from pinf_tui.ui.dialogs.dialog import Dialog
from pinf_tui.ui.lane import Call
from pinf_tui.ui.library import Library
from pinf_tui.ui.look import Look, plain
from pinf_tui.ui.widgets.plot import Plot, Series


class AlignmentDialog(Dialog[None]):
    KEYS = "←→ read  x scale  esc closes"
    BINDINGS = [
        Binding("left", "cursor(-1)", show=False),
        Binding("right", "cursor(1)", show=False),
        Binding("x", "scale", show=False),
    ]

    def __init__(self, library: Library, look: Look, a: str, b: str) -> None:
        super().__init__(f"{a} × {b}")
        self._library, self._look, self._names = library, look, (a, b)
        self._plots = Plot("scaled"), Plot("aligned")
        self._note = Static("Aligning…", classes="note")

    def body(self) -> ComposeResult:
        yield from (*self._plots, self._note)

    def on_mount(self) -> None:
        self.run_worker(self._load())

    def action_cursor(self, columns: int) -> None:
        for plot in self._plots:
            plot.move_cursor(columns)

    def action_scale(self) -> None:
        for plot in self._plots:
            plot.log_x = not plot.log_x
            plot.refresh()

    async def _load(self) -> None:
        a, b = self._names
        try:
            found: Alignment = await self._library.quick_lane.run(
                Call("comparison.align", (a, b, self._library.settings))
            )
        except PinfError as error:
            self._note.update(plain(str(error), "bold"))
            return
        partners: list[list[int]] = [[] for _ in found.a]
        for age, other_age in found.path:
            partners[age].append(other_age)
        warped = [sum(found.b[other] for other in ages) / len(ages) for ages in partners]
        self._plots[0].show([Series(a, found.a), Series(b, found.b)], self._look)
        self._plots[1].show([Series(a, found.a), Series(f"{b}, warped", warped)], self._look)
        shift = max(abs(age - other_age) for age, other_age in found.path)
        self._note.update(
            plain(f"DTW matches {len(found.path):,} pairs of ages, up to {shift} snapshots apart.", "dim")
        )
