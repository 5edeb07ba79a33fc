"""The selected network's lifetime and its curve H, or those of several networks together."""

from enum import StrEnum

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.wording import counted
from pinf_tui.curves.words import CURVE_HELP
from pinf_tui.lifetime.words import LIFETIME_HELP
from pinf_tui.ui import charts
from pinf_tui.ui.look import explained
from pinf_tui.ui.panes.pane import Pane, why_empty
from pinf_tui.ui.rows import Row
from pinf_tui.ui.shown_networks import MOST_COLOURED, ShownNetworks
from pinf_tui.ui.widgets.chart import Chart
from pinf_tui.ui.widgets.plot import Plot

_ROOM_FOR_TWO_PLOTS = 24


class View(StrEnum):
    LIFETIME = "lifetime"
    # One network's lifetime has both views in one plot. An overlay has room for one at a time.
    SAME_TIME = "lifetime on one date"
    H = "H"


class CurvePane(Pane, can_focus=True):
    NUMBER, NAME = 2, "Curve"
    KEYS = "v lifetime or H  ←→ read  o whole domain"
    HELP = f"""\
It shows the lifetime or the curve H, and both where there is room. Marked networks are drawn together with the \
selected one. With more than {MOST_COLOURED}, that one is bright and the rest are grey. \
H is drawn smoothed, and the cursor reads out exact values.

{LIFETIME_HELP}

{CURVE_HELP}"""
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
        self._wanted = View.LIFETIME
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
        views = [View.H]
        if any(each.has_lifetime for each in overlaid):
            views = list(View)
        elif not overlaid and row and row.has_lifetime:
            views = [View.LIFETIME, View.H]
        elif not overlaid and not (row and row.analysis):
            views = []
        first = views.index(self._wanted) if self._wanted in views else 0
        self._views = views[first:] + views[:first]
        drawn = self._views[:1]
        if self.content_size.height >= _ROOM_FOR_TWO_PLOTS and len(views) > 1:
            drawn.append(View.LIFETIME if drawn[0] is View.H else View.H)
        for place, plot in enumerate(self.plots):
            plot.display = place < len(drawn)
            if plot.display:
                plot.show(self._chart(drawn[place], overlaid), self.look)
        self._empty.display = not drawn
        if not drawn:
            self._empty.update(explained(why_empty(self.shown)))
        if row and overlaid:
            count = sum(bool(series.values) for series in self.plots[0].chart.series)
            subject = counted(len(overlaid), "network")
            if count < len(overlaid):
                subject = f"{count} of {subject}"
            if self._by_domain:
                subject = f"{self.shown.domain_of(row) or 'no domain'}: {subject}"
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

    def _chart(self, view: View, overlaid: list[Row]) -> Chart:
        shown, row = self.shown, self.shown.current
        if not overlaid:
            assert row and row.analysis
            return (
                charts.lifetime_chart(row.lifetime)
                if row.lifetime and view is not View.H
                else charts.h_chart(row.analysis)
            )
        colours = {each.name: shown.colour_of(each.name) for each in overlaid}
        if view is View.H:
            return charts.h_overlay([each.analysis for each in overlaid if each.analysis], colours)
        lifetimes = {each.name: each.lifetime for each in overlaid if each.lifetime}
        return charts.lifetime_overlay(lifetimes, colours, same_time=view is View.SAME_TIME)

    def _overlaid(self) -> list[Row]:
        """The selected network comes first, and so is drawn on top."""
        shown, current = self.shown, self.shown.current
        if current is None:
            return []
        if self._by_domain:
            rows = [row for row in shown.networks if shown.domain_of(row) == shown.domain_of(current)]
        else:
            rows = [shown.rows[name] for name in shown.marked]
        others = [row for row in rows if row.h and row is not current]
        return [row for row in (current, *others) if row.h] if others or self._by_domain else []
