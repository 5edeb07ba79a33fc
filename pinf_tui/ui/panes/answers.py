"""The strip above the panes, with the selected network's answers in plain words."""

from rich.text import Text
from textual.widgets import Static

from pinf_tui.core.wording import Answer
from pinf_tui.curves import words as curve_words
from pinf_tui.ui.look import Look, explained, one_line
from pinf_tui.ui.panes.pane import why_empty
from pinf_tui.ui.rows import RowState
from pinf_tui.ui.shown_networks import ShownNetworks

TOPIC_WIDTH = 9
# With the heading. A low strip has the first answers only.
FULL_HEIGHT, LOW_HEIGHT = 4, 3


class AnswerStrip(Static):
    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__()
        self.shown, self.look = shown, Look()

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        row = self.shown.current
        if row is None or row.analysis is None or row.state is not RowState.READY:
            self.update(explained(f"{row.name}\n{why_empty(self.shown)}" if row else ""), layout=False)
            return
        lines = [one_line(curve_words.heading(row.analysis), style="bold")]
        lines += [self._line(each) for each in curve_words.of_analysis(row.analysis) if each.topic != "Basis"]
        for line in lines:
            line.truncate(self.size.width, overflow="ellipsis")
        self.update(Text("\n").join(lines), layout=False)

    def _line(self, answer: Answer) -> Text:
        text = answer.text if TOPIC_WIDTH + len(answer.text) <= self.size.width else answer.brief
        return Text.assemble((answer.topic.ljust(TOPIC_WIDTH), "bold"), coloured(answer.topic, text, self.look))


def coloured(topic: str, text: str, look: Look) -> Text:
    """Only the answers on ageing stand out, by their first words."""
    line = explained(text)
    if topic in ("Ageing", "Why"):
        line.highlight_regex(r"^[^.:]+" if topic == "Why" else r"^[^.:,]+", f"bold {look.colour(0)}")
    return line
