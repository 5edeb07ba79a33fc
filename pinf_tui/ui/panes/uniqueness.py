"""Whether the curve can be trusted: the verdict, and the figures behind it."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import ScrollableContainer
from textual.widgets import Static

from pinf_tui.model import tables, wording
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.results import Analysis
from pinf_tui.ui.library import Change, Library, Row
from pinf_tui.ui.look import in_app_terms, one_line, plain, text_table
from pinf_tui.ui.panes.pane import Pane


class UniquenessPane(Pane):
    TITLE = "4 Uniqueness"
    KEYS = "o one or all networks  k roles"
    SHOWS = Change.SELECTION | Change.ROWS
    HELP = """\
Would other participants have given the same curve?

The table is the paper's test. It leaves out one in rho of the participants, refits, and compares. L1 and \
L2 near 0 and a cosine near 1 mean that H hardly moved. It is an easy test, as most of the data stays.

"split-half" is harder: the cosine between the curves of two separate halves. It gives the verdict: \
stable from 0.95, fairly stable from 0.8, else unstable. "early-late" compares early with late arrivals; \
under 0.8 they age differently. "opening share" is the gain that goes to the very first arrivals; over \
50%, age is mostly calendar time. "explained" is how much of the data one curve accounts for."""
    BINDINGS = [Binding("o", "toggle_all", "Show one network, or all side by side", show=False)]

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._text = Static()
        self._scroll = ScrollableContainer(self._text)
        self._shows_all = False

    def compose(self) -> ComposeResult:
        yield self._scroll

    def take_focus(self) -> None:
        self.screen.set_focus(self._scroll)

    def table(self) -> ExportRequest:
        return self.request("uniqueness", self._tested() if self._shows_all else self.library.chosen)

    def show(self) -> None:
        row, settings = self.library.current, self.library.settings
        subject = f"{settings.estimator}, all networks" if self._shows_all else row.name if row else ""
        self.border_title = one_line(" · ".join(filter(None, [self.TITLE, settings.resample, subject])))
        if self._shows_all and self._tested():
            self._text.update(self._side_by_side())
        elif row and row.analysis and row.analysis.stability:
            self._text.update(self._one(row.analysis))
        else:
            waiting = "Testing…" if row and row.network else "The atlas has only the default resampling. Press s."
            self._text.update(plain(self.why_empty() or waiting, "dim"))

    def on_resize(self) -> None:
        self.show()

    def action_toggle_all(self) -> None:
        self._shows_all = not self._shows_all
        self.show()

    def _tested(self) -> list[Row]:
        rows, estimator = self.library.rows.values(), self.library.settings.estimator
        return [row for row in rows if row.analysis and estimator in row.analysis.stability]

    def _one(self, analysis: Analysis) -> Text:
        names = list(analysis.fit.curves)
        grades = [Text.assemble(f"{name}: ", (grade := analysis.grade(name), self.look.grade(grade))) for name in names]
        parts = [Text("   ").join(grades)]
        for caveat in dict.fromkeys(caveat for name in names for caveat in analysis.caveats(name)):
            affected = [name for name in names if caveat in analysis.caveats(name)]
            parts.append(
                Text(in_app_terms(caveat[0].upper() + caveat[1:]) + f" ({affected[0]})" * (affected != names) + ".")
            )
        shown = [tables.uniqueness(analysis), tables.figures(analysis)]
        for rows in shown + [tables.roles(analysis)] * (analysis.settings.roles > 1):
            parts += [Text(), text_table(rows)]
        return Text("\n").join(
            [*parts, Text(), *(plain(in_app_terms(remark), "dim") for remark in wording.remarks(analysis))]
        )

    def _side_by_side(self) -> Text:
        """As in the paper's Table 2. L1 and L2 join the cosines where there is room."""
        settings, room = self.library.settings, self.content_size.width - 2
        columns = [("L1", "l1", ".1e"), ("L2", "l2", ".1e"), ("cos", "cosine", ".3f")]
        columns = columns[-max(1, min(3, (room - 20) // (9 * len(settings.rho)))) :]
        name_width = max(room - (9 * len(columns) - 1) * len(settings.rho), 12)
        rows = [["network", *(f"{label} {rho}" for label, _, _ in columns for rho in settings.rho)]]
        for row in self._tested():
            assert row.analysis
            tests = row.analysis.stability[settings.estimator].uniqueness
            cells = [format(getattr(test, name), format_) for _, name, format_ in columns for test in tests]
            if len(tests) == len(settings.rho):
                rows.append([one_line(row.name, name_width).plain, *cells])
        return text_table(rows)
