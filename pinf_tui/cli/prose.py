"""Sentences, wrapped to the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from pinf_tui.cli.output import say

_WIDEST_PROSE = 110
_LEAST_TOPIC_WIDTH = 8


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
