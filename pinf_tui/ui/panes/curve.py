"""The selected network's curve H."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from pinf_tui.model import wording
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.results import Analysis
from pinf_tui.ui.library import Library, Row
from pinf_tui.ui.look import one_line, plain
from pinf_tui.ui.panes.pane import Pane
from pinf_tui.ui.widgets.plot import Plot, Series

_MOST_OVERLAID = 12


class CurvePane(Pane, can_focus=True):
    TITLE = "2 Curve"
    KEYS = "←→ read  x y scales  o domain  w participants"
    HELP = """\
H says when in its life a participant gains influence. Age 0 is the snapshot of its first edge, and H \
sums to 1: a value of 0.05 at age 10 means that 5% of a typical participant's gain comes then.

"paper" is the paper's curve, which a few early hubs often decide. "pooled" gives every edge one vote \
and is usually steadier. The band shows where the curve lies for 90% of random halves of the \
participants: if it is wide, do not trust the details. Few participants reach the oldest ages.

With networks marked, their curves are drawn together. The domain view draws every network with the \
same domain."""
    BINDINGS = [
        Binding("left", "cursor(-1)", "Read values further left", show=False),
        Binding("right", "cursor(1)", "Read values further right", show=False),
        Binding("shift+left,pageup", "cursor(-8)", show=False),
        Binding("shift+right,pagedown", "cursor(8)", show=False),
        Binding("o", "domain_view", "Overlay the networks of this domain", show=False),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.plot = Plot()
        self._caption, self._empty = Static(classes="caption"), Static(classes="empty")
        self._by_domain = False

    def compose(self) -> ComposeResult:
        yield from (self.plot, self._caption, self._empty)

    def table(self) -> ExportRequest:
        return self.request("curves", self._overlaid() or self.library.chosen)

    def show(self) -> None:
        row, overlaid, reason = self.library.current, self._overlaid(), self.why_empty()
        analysis = row and row.analysis
        self._empty.display, self.plot.display, self._caption.display = not analysis, bool(analysis), bool(analysis)
        subject = row.name if row else ""
        if row and overlaid:
            subject = f"domain {row.domain or 'none'}" if self._by_domain else "marked networks"
        self.border_title = one_line(" · ".join(filter(None, [self.TITLE, subject])))
        if not analysis:
            self._empty.update(plain(reason or ""))
            return
        estimator, shown = analysis.settings.estimator, overlaid[:_MOST_OVERLAID]
        series = [Series(each.name, each.analysis.fit.curves[estimator].h[0]) for each in shown if each.analysis]
        self.plot.observed = () if overlaid else analysis.fit.observed
        self.plot.show(series or _own_series(analysis), self.look)
        overlay_note = Text(f"The {estimator} curves of {len(shown)} of {len(overlaid)} networks.")
        self._caption.update(overlay_note if overlaid else self._describe(analysis), layout=False)

    def action_cursor(self, columns: int) -> None:
        self.plot.move_cursor(columns)

    def action_domain_view(self) -> None:
        self._by_domain = not self._by_domain
        self.show()

    def _overlaid(self) -> list[Row]:
        library, current = self.library, self.library.current
        if current is None:
            return []
        rows = [
            row
            for row in library.rows.values()
            if (row.domain == current.domain if self._by_domain else row.name in library.marked) and row is not current
        ]
        drawable = [
            row
            for row in [current, *rows]
            if row.analysis and row.analysis.settings.estimator in row.analysis.fit.curves
        ]
        return drawable if len(drawable) > 1 or self._by_domain else []

    def _describe(self, analysis: Analysis) -> Text:
        estimator = analysis.settings.estimator if analysis.settings.estimator in analysis.fit.curves else "paper"
        curve = analysis.curve(estimator)
        if len(curve.h) > 1:
            return one_line(f"{len(curve.h)} roles explain {curve.explained:.0%} of the data.")
        life = f"Half-life {wording.half_life(analysis, curve)}" if curve.decays() else "No decay seen"
        if estimator == "paper" and curve.effective_participants:
            life += f"; ~{curve.effective_participants:,.0f} of {analysis.fit.participants:,} participants set H"
        return one_line(life + ".")


def _own_series(analysis: Analysis) -> list[Series]:
    """The chosen estimator comes first, and has the band."""
    series: list[Series] = []
    for name, curve in sorted(analysis.fit.curves.items(), key=lambda item: item[0] != analysis.settings.estimator):
        stability = None if series else analysis.stability.get(name)
        for role, h in enumerate(curve.h):
            label = f"role {role + 1} ({curve.shares[role]:.0%})" if len(curve.h) > 1 else name
            series.append(Series(label, h, (stability.low[role], stability.high[role]) if stability else None))
    return series
