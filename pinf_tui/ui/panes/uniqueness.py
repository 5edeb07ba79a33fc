"""Whether the curve H can be trusted: the verdict and the paper's table, then the other tests."""

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import ScrollableContainer
from textual.widgets import Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.result import Analysis
from pinf_tui.ui.look import explained, one_line, plain, text_table
from pinf_tui.ui.panes.pane import Pane, why_empty
from pinf_tui.ui.rows import Change, Row
from pinf_tui.ui.shown_networks import ShownNetworks

_PAPER_FIGURES = (("cos", "cosine", ".3f"), ("L1", "l1", ".1e"), ("L2", "l2", ".1e"))
_FIGURE_WIDTH = 9
_VERDICT_WIDTH = len("  0.000  fairly stable")
_NAME_WIDTH_FIRST = 26


def _paper_table(analysis: Analysis, estimator: str) -> Text:
    tests = analysis.stability[estimator].uniqueness
    rows = [[str(test.rho), f"{test.l1:.1e}", f"{test.l2:.1e}", f"{test.cosine:.4f}"] for test in tests]
    return text_table([["rho", "L1", "L2", "cosine"], *rows])


class UniquenessPane(Pane):
    NUMBER, NAME = 4, "Uniqueness"
    KEYS = "o one or all networks  k scan roles"
    SHOWS = Change.SELECTION | Change.ROWS
    HELP = f"{curve_words.UNIQUENESS_HELP}\n\n{curve_words.DIAGNOSTICS_HELP}"
    BINDINGS = [Binding("o", "toggle_all", "Show one network, or all side by side", show=False)]

    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__(shown)
        self._text = Static()
        self._scroll = ScrollableContainer(self._text)
        self._shows_all = False

    def compose(self) -> ComposeResult:
        yield self._scroll

    def take_focus(self) -> None:
        self.screen.set_focus(self._scroll)

    def table(self) -> ExportRequest:
        return self.request("uniqueness", self._tested() if self._shows_all else self.shown.chosen)

    def show(self) -> None:
        row = self.shown.current
        if self._shows_all and self._tested():
            self.set_title("all networks", self.shown.settings.estimator)
            self._text.update(self._side_by_side([row.analysis for row in self._tested() if row.analysis]))
            return
        self.set_title(row.name if row else "")
        if row and row.analysis and row.analysis.stability:
            self._text.update(self._one(row.analysis))
        elif row and row.analysis and row.analysis.in_atlas:
            self._text.update(plain("The atlas has only the default resampling. Press s.", "dim"))
        else:
            self._text.update(explained(why_empty(self.shown), "dim"))

    def on_resize(self) -> None:
        self.show()

    def action_toggle_all(self) -> None:
        self._shows_all = not self._shows_all
        self.show()

    def _tested(self) -> list[Row]:
        rows, estimator = self.shown.rows.values(), self.shown.settings.estimator
        return [row for row in rows if row.analysis and estimator in row.analysis.stability]

    def _verdict(self, analysis: Analysis, estimator: str) -> Text:
        return Text(f"{analysis.stability[estimator].split_half:.3f}  {analysis.grade(estimator)}")

    def _one(self, analysis: Analysis) -> Text:
        """The verdict and the paper's table are in view without scrolling."""
        chosen = analysis.settings.estimator
        first, *others = sorted(analysis.stability, key=lambda name: name != chosen)
        harder = plain(f"Harder test, on two halves: {analysis.grade(first)}.", "dim")
        parts = [
            Text("\n").join([plain(curve_words.uniqueness_sentence(analysis)), _paper_table(analysis, first), harder])
        ]
        parts += [
            Text("\n").join([plain(f"With the {name} estimator:"), _paper_table(analysis, name)]) for name in others
        ]
        parts.append(text_table(curve_words.diagnostics(analysis)))
        if analysis.settings.roles > 1:
            parts.append(text_table(curve_words.roles(analysis)))
        caveats = [f"Note: {caveat}." for caveat in analysis.caveats(first)]
        return Text("\n\n").join([*parts, explained("\n".join([*caveats, *curve_words.remarks(analysis)]), "dim")])

    def _side_by_side(self, analyses: list[Analysis]) -> Text:
        """The verdicts, and then as much of the paper's Table 2 as there is room for."""
        settings, room = self.shown.settings, self.content_size.width - 2 - _VERDICT_WIDTH
        longest = max(len("network"), *(cell_len(each.network) for each in analyses))
        columns = [(*figure, rho) for figure in _PAPER_FIGURES for rho in settings.rho]
        columns = columns[: max(room - min(longest, _NAME_WIDTH_FIRST), 0) // _FIGURE_WIDTH]
        name_width = max(min(longest, room - len(columns) * _FIGURE_WIDTH), len("network"))
        labels = "".join(f"{label} {rho}".rjust(_FIGURE_WIDTH) for label, _, _, rho in columns)
        lines = [Text("network".ljust(name_width) + "  split-half".ljust(_VERDICT_WIDTH) + labels, "bold")]
        for analysis in analyses:
            tests = {test.rho: test for test in analysis.stability[settings.estimator].uniqueness}
            cells = [format(getattr(tests[rho], name), form) if rho in tests else "-" for _, name, form, rho in columns]
            name = one_line(analysis.network, name_width)
            name.align("left", name_width)
            verdict = Text.assemble("  ", self._verdict(analysis, settings.estimator))
            verdict.align("left", _VERDICT_WIDTH)
            lines.append(Text.assemble(name, verdict, *(cell.rjust(_FIGURE_WIDTH) for cell in cells)))
        return Text("\n", no_wrap=True).join(lines)
