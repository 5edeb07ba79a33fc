"""The answers in full, and the report of the import."""

from rich.console import Group, RenderableType
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from pinf_tui.curves import words as curve_words
from pinf_tui.datasets import attributes, importing
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui import glossary
from pinf_tui.ui.look import plain, topics
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.panes.answers import with_verdicts_in_colour
from pinf_tui.ui.panes.pane import why_not_analysed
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
        parts: list[RenderableType] = [plain(why_not_analysed(self.row))]
        if analysis and analysis.lifetime:
            said = [*curve_words.of_analysis(analysis), lifetime_words.basis(analysis.lifetime)]
            rows = [(each.topic, with_verdicts_in_colour(each.text, self.look)) for each in said]
            rows += [("Note", plain(line)) for line in (*analysis.scope, *curve_words.remarks_on_method(analysis))]
            parts = [plain(curve_words.heading(analysis), "bold"), topics(rows)]
        if network:
            parts += [Text(), Text("Import report", "bold"), *map(plain, importing.describe_import(network))]
            self._load_attributes()
        self.query_one("#text", Static).update(Group(*parts))

    @work(exclusive=True)
    async def _load_attributes(self) -> None:
        lines = await self.ask(Call(attributes.describe_attributes, self.row.name))
        self.query_one("#attributes", Static).update(plain("\n".join(lines or [])))
