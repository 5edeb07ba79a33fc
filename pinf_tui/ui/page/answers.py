"""The sections that only show results: the answers, the lifetime, retention and the predicted domain."""

from rich.console import Group, RenderableType
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import ScrollableContainer, VerticalScroll
from textual.widgets import Static

from pinf_tui.core.wording import aligned
from pinf_tui.curves import words as curve_words
from pinf_tui.datasets import attributes, importing
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.lifetime.result import Lifetime, Retention
from pinf_tui.prediction import words as prediction_words
from pinf_tui.prediction.stored import predict
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui import charts
from pinf_tui.ui.look import HEAT, Look, explained, folding_table, plain, text_table, topics
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.panes.answers import coloured
from pinf_tui.ui.panes.pane import why_not_analysed
from pinf_tui.ui.widgets.chart import Chart
from pinf_tui.ui.widgets.plot import Plot
from pinf_tui.ui.worker import Call

_SHARE_WIDTH = 4


class AnswersSection(Section):
    NAME = "Answers"
    HELP = f"""{lifetime_words.ANSWERS_HELP}
Import report: how the file was read. A self-loop is an edge from a participant to itself."""

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(id="text"), Static(id="attributes"), self.note, classes="first")

    def export_request(self) -> ReportRequest:
        return ReportRequest((self.row.name,))

    def show(self) -> None:
        analysis, network = self.row.analysis, self.row.network
        parts: list[RenderableType] = [explained(why_not_analysed(self.row))]
        if analysis and analysis.lifetime:
            rows = [
                (each.topic, coloured(each.topic, each.text, self.look)) for each in curve_words.of_analysis(analysis)
            ]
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
    """An answer, a plot, and a table that scrolls."""

    NAME, EXPORT, HELP = "Lifetime", "lifetime", lifetime_words.LIFETIME_HELP
    KEYS = "arrows scroll"

    def compose(self) -> ComposeResult:
        yield from (
            Static(id="verdict"),
            Plot(),
            ScrollableContainer(Static(classes="table"), Static(id="text"), classes="first"),
        )

    def show(self) -> None:
        self.query_one(Plot).display = False
        if self.row.lifetime:
            self.draw(self.row.lifetime)
        else:
            self.query_one("#verdict", Static).update(explained(why_not_analysed(self.row)))

    def draw(self, lifetime: Lifetime) -> None:
        ageing = lifetime_words.of_lifetime(lifetime)[0]
        self.lead_with((ageing.topic, ageing.brief if lifetime.bins else ageing.text))
        if lifetime.bins:
            notes = [*lifetime_words.bin_legend(lifetime), *lifetime_words.details(lifetime)]
            # Without the count of gains, it fits in 80 columns.
            rows = [[age, reached, *rates] for age, reached, _, *rates in lifetime_words.bin_table(lifetime)]
            self.fill(charts.lifetime_chart(lifetime), text_table(rows), notes)

    def lead_with(self, *answers: tuple[str, str]) -> None:
        rows = [(topic, coloured(topic, text, self.look)) for topic, text in answers]
        self.query_one("#verdict", Static).update(topics(rows))

    def fill(self, chart: Chart, table: Text, notes: list[str]) -> None:
        plot = self.query_one(Plot)
        plot.display = True
        plot.show(chart, self.look)
        self.query_one(".table", Static).update(table)
        self.query_one("#text", Static).update(plain("\n".join(notes), "dim"))


class RetentionSection(LifetimeSection):
    NAME, EXPORT, HELP = "Retention", "retention", lifetime_words.RETENTION_HELP

    def draw(self, lifetime: Lifetime) -> None:
        why = next((each for each in lifetime_words.of_lifetime(lifetime) if each.topic == "Why"), None)
        if (retention := lifetime.retention) is None:
            self.lead_with(("Retention", lifetime_words.why_no_retention(lifetime)))
            return
        summary = lifetime_words.retention_summary(retention, lifetime.unit)
        self.lead_with(*([(why.topic, why.text)] if why else []), ("Retention", summary))
        plot = self.query_one(Plot)
        plot.log_x = plot.log_y = False
        self.fill(charts.retention_chart(retention), heat_table(retention, self.look), [])


def heat_table(retention: Retention, look: Look) -> Text:
    """Cohorts by age. Colours go by the square root of the share, up to the largest for all cohorts together."""
    header, *rows = lifetime_words.retention_table(retention)
    shares = [[active / cohort.active[0] for active in cohort.active[1:]] for cohort in retention.cohorts]
    shares.append([each.share for each in retention.by_age[1:]])
    largest, steps = max(shares[-1], default=0) or 1, len(look.shades or HEAT)
    labels = aligned([row[:2] for row in (header, *rows)], right_from=1)
    lines = [Text(f"{labels[0]} " + "".join(age.rjust(_SHARE_WIDTH) for age in header[2:]), "bold")]
    for label, row, of_cohort in zip(labels[1:], rows, shares, strict=True):
        lines.append(Text(f"{label} "))
        for text, share in zip(row[2:], of_cohort, strict=False):
            style, fill = look.heat(min(int((1 - min(share / largest, 1) ** 0.5) * steps), steps - 1))
            lines[-1].append(text.rjust(_SHARE_WIDTH, fill), style)
    return Text("\n").join(lines)


class DomainSection(Section):
    NAME = "Domain"
    EXPORT = "predictions"
    HELP = prediction_words.PREDICTION_HELP

    def compose(self) -> ComposeResult:
        yield from (self.note, VerticalScroll(Static(id="text"), classes="first"))

    def show(self) -> None:
        self.say("Predicting…")
        self._load()

    @work(exclusive=True)
    async def _load(self) -> None:
        if found := await self.ask(Call(predict, [self.row.name])):
            model = found[0]
            nearest = folding_table(prediction_words.neighbours(model), right_from=None)
            explanation = plain("\n".join(prediction_words.explanation(model)))
            self.say(prediction_words.headline(model), "bold")
            self.query_one("#text", Static).update(Group(nearest, "", explanation))
