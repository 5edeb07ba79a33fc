"""Tables and progress, laid out by rich for the width of the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from pinf_tui.core.progress import ProgressClock
from pinf_tui.core.wording import aligned, printable

_GAP = (0, 2)
_NARROWEST_COLUMN = 9
_BAR_WIDTH = 20


def table_lines(rows: Sequence[Sequence[object]], right_from: int | None, indent: int) -> list[str]:
    """Long cells wrap within their column. A matrix that could never fit keeps its lines whole."""
    console = Console()
    width = console.width - indent
    if not rows or len(rows[0]) * _NARROWEST_COLUMN > width:
        return aligned(rows, right_from)
    table = Table.grid(padding=_GAP)
    for index in range(len(rows[0])):
        is_number = right_from is not None and index >= right_from
        table.add_column(justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    lines = console.render_lines(table, console.options.update_width(width), pad=False)
    return ["".join(segment.text for segment in line) for line in lines]


def progress_line(clock: ProgressClock) -> str:
    """Not a live display, which hides the cursor and would leave it hidden after ctrl+z or a kill."""
    console = Console(stderr=True)
    words = Text(printable(clock.describe()), no_wrap=True, overflow="ellipsis")
    line = Table.grid(padding=_GAP)
    if clock.fraction is None:
        line.add_row(words)
    else:
        line.add_row(ProgressBar(total=1, completed=clock.fraction, width=_BAR_WIDTH), words)
    with console.capture() as captured:
        # Writing in the last column makes some terminals start a new line.
        console.print(line, width=console.width - 1)
    return captured.get().rstrip("\n")
