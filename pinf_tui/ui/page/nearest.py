"""The known networks that are most like this one, and the domain that they suggest."""

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from pinf_tui.prediction import words as prediction_words
from pinf_tui.prediction.stored import predict_both_ways
from pinf_tui.ui.look import plain, text_table
from pinf_tui.ui.page.section import Section
from pinf_tui.ui.worker import Call


class NearestSection(Section):
    NAME = "Nearest"
    EXPORT = "predictions"
    HELP = """\
The known networks are those of the atlas, and those of yours that have a domain. Copies of this network, and its \
family, are left out. It always uses the default settings.

domain: the kind of network, such as email or citation. The answer names as few as it takes to be right nine \
times in ten.
lifetime: whether that network ages, how fast, and how long its newcomers stay.
DTW: dynamic time warping, the paper's distance between two curves H."""

    def compose(self) -> ComposeResult:
        yield from (self.note, VerticalScroll(Static(id="text"), classes="first"))

    def show(self) -> None:
        self.say("Predicting…")
        self._load()

    @work(exclusive=True)
    async def _load(self) -> None:
        if both := await self.ask(Call(predict_both_ways, self.row.name)):
            model, by_dtw = both
            nearest_curve = by_dtw.nearest[0].network
            paragraphs = [
                text_table(prediction_words.neighbours(model), right_from=None),
                plain("\n".join(prediction_words.explanation(model))),
                plain(f"The paper's way, by DTW, says {by_dtw.domain}: the nearest curve is {nearest_curve}."),
            ]
            self.say(prediction_words.headline(model), "bold")
            self.query_one("#text", Static).update(Text("\n\n").join(paragraphs))
