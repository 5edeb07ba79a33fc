"""What commands print: tables, messages and a progress line. A pipe gets plain text, unwrapped and uncut."""

import io
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import click

from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import ProgressClock
from pinf_tui.core.wording import ASCII_BLOCKS, BLOCKS, aligned, is_utf8_terminal, printable

_ERASE_LINE = "\r\x1b[K"
_clock = ProgressClock()
# Why networks were left out of a command on all of them. Any makes the command fail at its end.
skipped: set[str] = set()
_Item = TypeVar("_Item")
_WIDEST_PROSE = 110
_LEAST_TOPIC_WIDTH = 8
_OUTPUT, _ERROR = 1, 2
_AS_ASCII = str.maketrans(BLOCKS + "–×·", ASCII_BLOCKS + "-x.") | {ord("…"): "..."}
_GAP = (0, 2)
_NARROWEST_COLUMN = 9
_BAR_WIDTH = 20


def say(text: str = "") -> None:
    clear_progress()
    click.echo(_for_terminal(text))


def tell(*lines: str) -> None:
    clear_progress()
    click.echo(_for_terminal("\n".join(lines)), err=True)


def _for_terminal(text: str) -> str:
    """Sparklines and symbols become ASCII where the terminal could not show them."""
    text = printable(text, keep="\n")
    return text if is_utf8_terminal() else text.translate(_AS_ASCII)


def say_table(rows: Iterable[Sequence[object]], right_from: int | None = None, indent: str = "") -> None:
    """Columns from `right_from` on are aligned to the right."""
    lines = table_lines(list(rows), right_from, len(indent)) if sys.stdout.isatty() else aligned(rows, right_from)
    for line in lines:
        say(indent + line.rstrip())


def say_section(rows: Iterable[Sequence[object]], right_from: int | None = 1) -> None:
    say()
    say_table(rows, right_from, indent="  ")


def for_each(items: Sequence[_Item], work: Callable[[_Item], None]) -> None:
    """One failure does not stop the rest, but the command still fails."""
    failures = 0
    for item in items:
        try:
            work(item)
        except PinfError as error:
            if len(items) == 1:
                raise
            tell(f"Error: {error}")
            failures += 1
    if failures:
        raise PinfError(f"{failures} of {len(items)} failed.")


def show_skipped(error: PinfError) -> None:
    if str(error) not in skipped:
        skipped.add(str(error))
        tell(f"Left out: {error}")


def show_progress(stage: str, fraction: float | None) -> None:
    if sys.stderr.isatty() and _clock.update(stage, fraction):
        _redraw(progress_line(_clock))


def clear_progress() -> None:
    if _clock.stage:
        _clock.stage = ""
        _redraw("")


def _redraw(line: str) -> None:
    """One unbuffered write, which is safe from any thread and from a signal handler."""
    os.write(sys.stderr.fileno(), (_ERASE_LINE + line).encode(sys.stderr.encoding, "replace"))


def say_wrapped(text: str, lead: str = "") -> None:
    """A pipe gets one line, which a script can search."""
    if not sys.stdout.isatty():
        say(lead + text)
        return
    width = min(shutil.get_terminal_size().columns, _WIDEST_PROSE)
    say(textwrap.fill(text, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False))


def say_topics(topics: Sequence[tuple[str, str]]) -> None:
    """Each text beside its label."""
    width = max([_LEAST_TOPIC_WIDTH, *(len(topic) for topic, _ in topics)])
    for topic, text in topics:
        say_wrapped(text, f"  {topic:<{width}}  ")


class _StandardOutput(io.FileIO):
    """Reports its failure once, whoever was writing. Python's last flush would otherwise fail again."""

    _has_failed = False

    def write(self, data: Any) -> int:
        if self._has_failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self._has_failed = True
            if isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(f"Cannot write to standard output: {error.strerror}.") from None


def prepare_streams() -> None:
    # The next file to be opened would take a closed stream's number, and receive its text.
    if sys.stdout is None:
        _occupy(_OUTPUT, os.O_RDONLY)
    if sys.stderr is None:
        _occupy(_ERROR, os.O_WRONLY)
        sys.stderr = os.fdopen(_ERROR, "w", closefd=False)
    output = io.BufferedWriter(_StandardOutput(_OUTPUT, "w", closefd=False))
    sys.stdout = io.TextIOWrapper(output, sys.stderr.encoding, "replace", line_buffering=output.isatty())
    sys.stderr.reconfigure(errors="replace")  # type: ignore[union-attr]


def _occupy(descriptor: int, mode: int) -> None:
    opened = os.open(os.devnull, mode)
    if opened != descriptor:
        os.dup2(opened, descriptor)
        os.close(opened)


def table_lines(rows: Sequence[Sequence[object]], right_from: int | None, indent: int) -> list[str]:
    """Long cells wrap within their column. A matrix that could never fit keeps its lines whole."""
    # Loading rich's layout takes a third as long as all of `list`, and scripts have no use for it.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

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
    from rich.console import Console
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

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
