"""The selected network's lifetime and its curve H, or those of several networks together."""

from enum import StrEnum

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.wording import counted
from pinf_tui.ui import charts, glossary
from pinf_tui.ui.look import COLOURS, plain
from pinf_tui.ui.panes.pane import Pane, why_empty
from pinf_tui.ui.rows import Row
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.chart import Chart
from pinf_tui.ui.widgets.plot import Plot

_ROOM_FOR_TWO_PLOTS = 24


class View(StrEnum):
    LIFETIME = "lifetime"
    # One network's lifetime has both views in one plot. An overlay has room for one at a time.
    SAME_TIME = "lifetime at one moment"
    H = "H"


class CurvePane(Pane, can_focus=True):
    NUMBER, NAME = 2, "Curve"
    KEYS = "v lifetime or H  ←→ read  o whole domain"
    HELP = f"""\
It shows the lifetime or the curve H, and both where there is room. Marked networks are drawn together with the \
selected one. A log axis stops at a ten-thousandth of its top.

{glossary.LIFETIME}

{glossary.CURVE_H}"""
    BINDINGS = [
        Binding("left", "cursor(-1)", "Read values further left", show=False),
        Binding("right", "cursor(1)", "Read values further right", show=False),
        Binding("shift+left,pageup", "cursor(-8)", show=False),
        Binding("shift+right,pagedown", "cursor(8)", show=False),
        Binding("o", "domain_view", "Overlay the networks of this domain", show=False),
    ]

    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__(shown)
        self.plots = Plot(), Plot()
        self._empty = Static(classes="empty")
        self._by_domain = False
        # What the user chose, and what the networks on screen have, with the one on top first.
        self._wanted: View | None = None
        self._views: list[View] = []

    def compose(self) -> ComposeResult:
        yield from (*self.plots, self._empty)

    def table(self) -> ExportRequest:
        kind = "lifetime" if self._views and self._views[0] is not View.H else "curves"
        return self.request(kind, self._overlaid() or self.shown.chosen)

    def next_view(self) -> None:
        if len(self._views) > 1:
            self._wanted = self._views[1]
            self.show()

    def show(self) -> None:
        row, overlaid = self.shown.current, self._overlaid()
        available = self._overlay_charts(overlaid[:COLOURS]) if overlaid else self._own_charts()
        views = list(available)
        # An overlay starts with the view that has all of its networks.
        wanted = self._wanted or (View.LIFETIME if all(each.has_lifetime for each in overlaid) else View.H)
        first = views.index(wanted) if wanted in views else 0
        self._views = views[first:] + views[:first]
        drawn = self._views[:1]
        if self.content_size.height >= _ROOM_FOR_TWO_PLOTS and len(views) > 1:
            drawn.append(View.LIFETIME if drawn[0] is View.H else View.H)
        for place, plot in enumerate(self.plots):
            plot.display = place < len(drawn)
            if plot.display:
                plot.show(available[drawn[place]], self.look)
        self._empty.display = not drawn
        if not drawn:
            self._empty.update(plain(why_empty(self.shown)))
        if row and overlaid:
            count = sum(bool(series.values) for series in available[drawn[0]].series)
            subject = counted(len(overlaid), "network")
            if count < len(overlaid):
                subject = f"{count} of {subject}"
            if self._by_domain:
                subject = f"{row.domain or 'no domain'}: {subject}"
            self.set_title(subject, " and ".join(drawn))
        else:
            self.set_title(row.name if row else "", " and ".join(drawn))

    def on_resize(self) -> None:
        self.show()

    def action_cursor(self, columns: int) -> None:
        self.plots[0].move_cursor(columns)

    def action_domain_view(self) -> None:
        self._by_domain = not self._by_domain
        self.show()

    def _own_charts(self) -> dict[View, Chart]:
        row = self.shown.current
        if row is None or row.analysis is None:
            return {}
        if row.lifetime and row.has_lifetime:
            return {View.LIFETIME: charts.lifetime_chart(row.lifetime), View.H: charts.h_chart(row.analysis)}
        return {View.H: charts.h_chart(row.analysis)}

    def _overlay_charts(self, rows: list[Row]) -> dict[View, Chart]:
        colours, found = self.shown.colours, {}
        colours.tell_apart([row.name for row in rows])
        if any(row.has_lifetime for row in rows):
            lifetimes = {row.name: row.lifetime for row in rows if row.lifetime}
            found[View.LIFETIME] = charts.lifetime_overlay(lifetimes, colours, same_time=False)
            found[View.SAME_TIME] = charts.lifetime_overlay(lifetimes, colours, same_time=True)
        return found | {View.H: charts.h_overlay([row.analysis for row in rows if row.analysis], colours)}

    def _overlaid(self) -> list[Row]:
        """The selected network is always among the first, which are drawn."""
        shown, current = self.shown, self.shown.current
        if current is None:
            return []
        if self._by_domain:
            rows = [row for row in shown.rows.values() if row.domain == current.domain]
        else:
            rows = [shown.rows[name] for name in shown.marked]
        if current not in rows[:COLOURS]:
            rows = [row for row in rows if row is not current]
            rows.insert(COLOURS - 1, current)
        rows = [row for row in rows if row.h]
        return rows if self._by_domain or any(row is not current for row in rows) else []
