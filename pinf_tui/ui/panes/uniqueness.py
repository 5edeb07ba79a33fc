"""Whether the curve H can be trusted: the deciding figure and its verdict, then the other tests."""

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import ScrollableContainer
from textual.widgets import Static

from pinf_tui.core.exports import ExportRequest
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.result import FAIRLY_STABLE, STABLE, Analysis
from pinf_tui.ui.look import one_line, plain, sentence, text_table
from pinf_tui.ui.panes.pane import Pane, why_empty
from pinf_tui.ui.rows import Change, Row
from pinf_tui.ui.shown_networks import ShownNetworks

_PAPER_FIGURES = (("cos", "cosine", ".3f"), ("L1", "l1", ".1e"), ("L2", "l2", ".1e"))
_FIGURE_WIDTH = 9
_VERDICT_WIDTH = len("  0.000  fairly stable")
_NAME_WIDTH_FIRST = 26
_RESAMPLING = {"folds": "refit without 1 in rho of the participants", "bootstrap": "refit on rho random samples"}


class UniquenessPane(Pane):
    NUMBER, NAME = 4, "Uniqueness"
    KEYS = "o one or all networks  k scan roles"
    SHOWS = Change.SELECTION | Change.ROWS
    HELP = f"""\
Would other participants have given the same curve H? Curves are compared by their cosine: 1 means the same shape.

split-half: the cosine between the curves of two random halves of the participants. It decides the verdict: stable \
from {STABLE}, fairly stable from {FAIRLY_STABLE}, else unstable.
early-late: the same for early against late arrivals. Under 0.8 they differ.
opening share: the gain that goes to the very first arrivals. Over 50%, age is mostly calendar time.
explained: how much of the data the curve accounts for.
peak age: where H is highest.
role, share: with several curves, each is a role, and has that share of the weight.
half of H by: the age by which half of H has passed. It follows the length of the log, and is no measure of ageing.

The paper's test splits the participants into rho equal parts (folds), and refits without each in turn; a bootstrap \
draws rho samples instead. L1 and L2 are the mean size of the change in H, and cosine (cos) is the likeness. Most \
of the data stays in, so even an unstable curve can score 0.98."""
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
        elif row and not row.network:
            self._text.update(plain("The atlas has only the default resampling. Press s.", "dim"))
        else:
            self._text.update(plain(why_empty(self.shown), "dim"))

    def on_resize(self) -> None:
        self.show()

    def action_toggle_all(self) -> None:
        self._shows_all = not self._shows_all
        self.show()

    def _tested(self) -> list[Row]:
        rows, estimator = self.shown.rows.values(), self.shown.settings.estimator
        return [row for row in rows if row.analysis and estimator in row.analysis.stability]

    def _verdict(self, analysis: Analysis, estimator: str) -> Text:
        grade = analysis.grade(estimator)
        return Text.assemble((f"{analysis.stability[estimator].split_half:.3f}  {grade}", self.look.grade(grade)))

    def _one(self, analysis: Analysis) -> Text:
        names = list(analysis.stability)
        lines = [Text("Do two random halves agree on H? (split-half)", "bold")]
        lines += [Text.assemble(f"{name:8}", self._verdict(analysis, name)) for name in names]
        for caveat in dict.fromkeys(caveat for name in names for caveat in analysis.caveats(name)):
            affected = [name for name in names if caveat in analysis.caveats(name)]
            lines.append(Text(sentence(caveat if affected == names else f"{caveat} ({affected[0]})")))
        lines += [Text(), text_table([row for row in curve_words.diagnostics(analysis) if row[0] != "split-half"])]
        if analysis.settings.roles > 1:
            lines += [Text(), text_table(curve_words.roles(analysis))]
        heading = f"The paper's easier test: {_RESAMPLING[analysis.settings.resample]}"
        lines += [Text(), Text(heading, "dim"), text_table(curve_words.uniqueness(analysis)), Text()]
        return Text("\n").join([*lines, *(plain(remark, "dim") for remark in curve_words.remarks(analysis))])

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
