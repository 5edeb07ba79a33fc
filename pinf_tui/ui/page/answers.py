"""The sections that only show results: the answers, the lifetime, and the nearest known networks."""

from rich.console import Group, RenderableType
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from pinf_tui.curves import words as curve_words
from pinf_tui.datasets import attributes, importing
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.prediction import words as prediction_words
from pinf_tui.prediction.stored import predict
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui import charts, glossary
from pinf_tui.ui.look import explained, plain, text_table, topics
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.panes.answers import with_verdicts_in_colour
from pinf_tui.ui.panes.pane import why_not_analysed
from pinf_tui.ui.widgets.plot import Plot
from pinf_tui.ui.worker import Call


class AnswersSection(Section):
    NAME = "Answers"
    HELP = f"""{glossary.ANSWERS}
Basis: whom the lifetime is about.
Import report: how the file was read. A self-loop is an edge from a participant to itself."""

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(id="text"), Static(id="attributes"), self.note, classes="first")

    def export_request(self) -> ReportRequest:
        return ReportRequest((self.row.name,))

    def show(self) -> None:
        analysis, network = self.row.analysis, self.row.network
        parts: list[RenderableType] = [explained(why_not_analysed(self.row))]
        if analysis and analysis.lifetime:
            said = [*curve_words.of_analysis(analysis), lifetime_words.basis(analysis.lifetime)]
            rows = [(each.topic, with_verdicts_in_colour(each.text, self.look)) for each in said]
            rows += [("Note", explained(line)) for line in (*analysis.scope, *curve_words.remarks_on_method(analysis))]
            parts = [plain(curve_words.heading(analysis), "bold"), topics(rows)]
        if network:
            parts += [Text(), Text("Import report", "bold"), *map(explained, importing.describe_import(network))]
            self._load_attributes()
        self.query_one("#text", Static).update(Group(*parts))

    @work(exclusive=True)
    async def _load_attributes(self) -> None:
        lines = await self.ask(Call(attributes.describe_attributes, self.row.name))
        self.query_one("#attributes", Static).update(plain("\n".join(lines or [])))


class LifetimeSection(Section):
    NAME = "Lifetime"
    KEYS = "↑↓ scroll"
    EXPORT = "lifetime"
    HELP = f"""{glossary.LIFETIME}
gains: the links gained at that age, by all newcomers together.
active: the share who gained at that age, among those who lived through it."""

    def compose(self) -> ComposeResult:
        yield from (Static(id="verdict"), Plot(), VerticalScroll(Static(id="text"), classes="first"))

    def show(self) -> None:
        lifetime, verdict, plot = self.row.lifetime, self.query_one("#verdict", Static), self.query_one(Plot)
        plot.display = bool(lifetime and lifetime.bins)
        if lifetime is None:
            verdict.update(explained(why_not_analysed(self.row)))
            return
        ageing = lifetime_words.of_lifetime(lifetime)[0]
        said = with_verdicts_in_colour(ageing.brief if lifetime.bins else ageing.text, self.look)
        verdict.update(Text.assemble(("Ageing?  ", "bold"), said))
        if lifetime.bins:
            plot.show(charts.lifetime_chart(lifetime), self.look)
            parts = [
                text_table(lifetime_words.bin_table(lifetime)),
                plain("\n".join(lifetime_words.bin_legend(lifetime)), "dim"),
            ]
            self.query_one("#text", Static).update(Group(*parts))


class NearestSection(Section):
    NAME = "Nearest"
    EXPORT = "predictions"
    HELP = """\
The known networks are those of the atlas, and those of yours that have a domain. Copies of this network, and its \
family, are left out. It always uses the default settings.

domain: the kind of network, such as email or citation. The answer names as few as it takes to be right nine \
times in ten.
lifetime: whether that network ages, how fast, and how long its newcomers stay."""

    def compose(self) -> ComposeResult:
        yield from (self.note, VerticalScroll(Static(id="text"), classes="first"))

    def show(self) -> None:
        self.say("Predicting…")
        self._load()

    @work(exclusive=True)
    async def _load(self) -> None:
        if found := await self.ask(Call(predict, [self.row.name])):
            model = found[0]
            paragraphs = [
                text_table(prediction_words.neighbours(model), right_from=None),
                plain("\n".join(prediction_words.explanation(model))),
            ]
            self.say(prediction_words.headline(model), "bold")
            self.query_one("#text", Static).update(Text("\n\n").join(paragraphs))
