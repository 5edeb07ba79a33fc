"""The lifetime, as a plot and as a table."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.ui import charts, glossary
from pinf_tui.ui.look import plain, text_table
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.panes.answers import with_verdicts_in_colour
from pinf_tui.ui.panes.pane import why_not_analysed
from pinf_tui.ui.widgets.plot import Plot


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
            verdict.update(plain(why_not_analysed(self.row)))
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
            self.query_one("#text", Static).update(Text("\n").join(parts))
