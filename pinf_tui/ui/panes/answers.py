"""The strip above the panes, with the selected network's answers in plain words."""

from rich.text import Text
from textual.widgets import Static

from pinf_tui.core.wording import Answer
from pinf_tui.curves import words as curve_words
from pinf_tui.ui.look import Look, one_line, plain
from pinf_tui.ui.panes.pane import why_empty
from pinf_tui.ui.rows import RowState
from pinf_tui.ui.shown_networks import ShownNetworks

TOPIC_WIDTH = 9
# A heading and four answers. A lower strip has no heading, and leaves out the stay.
FULL_HEIGHT, LOW_HEIGHT = 5, 3


class AnswerStrip(Static):
    def __init__(self, shown: ShownNetworks) -> None:
        super().__init__()
        self.shown, self.look = shown, Look()

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        row, is_full = self.shown.current, self.size.height >= FULL_HEIGHT
        if row is None or row.analysis is None or row.state is not RowState.READY:
            self.update(plain(f"{row.name}\n{why_empty(self.shown)}" if row else "", "dim"), layout=False)
            return
        lines = [one_line(curve_words.heading(row.analysis), style="bold")] if is_full else []
        lines += [self._line(each) for each in curve_words.of_analysis(row.analysis) if is_full or each.topic != "Stay"]
        for line in lines:
            line.truncate(self.size.width, overflow="ellipsis")
        self.update(Text("\n").join(lines), layout=False)

    def _line(self, answer: Answer) -> Text:
        text = answer.text if TOPIC_WIDTH + len(answer.text) <= self.size.width else answer.brief
        return Text.assemble((answer.topic.ljust(TOPIC_WIDTH), "bold"), with_verdicts_in_colour(text, self.look))


def with_verdicts_in_colour(text: str, look: Look) -> Text:
    line = plain(text)
    line.highlight_regex(r"\b(unstable|fairly stable|stable)\b", look.grade)
    line.highlight_regex(r"^(Yes|None shown|Only a first burst|Unknown)\b", f"bold {look.colour(0)}")
    return line
