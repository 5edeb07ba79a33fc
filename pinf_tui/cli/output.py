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
from pinf_tui.core.progress import ProgressClock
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
    if sys.stdout.isatty():
        # Loading rich's layout takes a third as long as all of `list`, and scripts have no use for it.
        from pinf_tui.cli.terminal import table_lines

        lines = table_lines(list(rows), right_from, len(indent))
    else:
        lines = aligned(rows, right_from)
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
        from pinf_tui.cli.terminal import progress_line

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
