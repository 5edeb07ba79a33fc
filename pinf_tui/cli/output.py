"""What commands print: tables, messages and a progress line. A pipe gets plain text, unwrapped and uncut."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import click

from pinf_tui.model.errors import PinfError
from pinf_tui.model.progress import ProgressClock
from pinf_tui.model.wording import aligned, printable

_ERASE_LINE = "\r\x1b[K"
_clock = ProgressClock()
# Why networks were left out of a command on all of them. Any makes the command fail at its end.
skipped: set[str] = set()
_Item = TypeVar("_Item")


def say(text: str = "") -> None:
    clear_progress()
    click.echo(printable(text, keep="\n"))


def tell(*lines: str) -> None:
    clear_progress()
    click.echo(printable("\n".join(lines), keep="\n"), err=True)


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
