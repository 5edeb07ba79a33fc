"""What the terminal can show, and the colours and glyphs that follow from that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter

from pinf_tui.model.wording import ASCII_BLOCKS, BLOCKS, aligned, printable

_ON_DARK = ("#5fafff", "#ffaf00", "#5fd787", "#ff87d7", "#d7d75f", "#5fd7d7", "#ff875f", "#af87ff")
_ON_LIGHT = ("#005fd7", "#d75f00", "#00875f", "#af0087", "#878700", "#008787", "#af0000", "#5f00d7")
_BASIC = ("cyan", "yellow", "green", "magenta", "red", "blue", "default")
# From near to far. Each is one of the 256 colours, so none is rounded to its neighbour.
HEAT = ("#ffff5f", "#afd75f", "#5fd75f", "#00af87", "#008787", "#005f87", "#5f0087", "#00005f")


@dataclass(frozen=True)
class Look:
    dark: bool = True
    few_colours: bool = False
    no_colour: bool = False
    ascii: bool = False

    @property
    def shades(self) -> str | None:
        """Characters from near to far, where colour cannot carry a heat map."""
        return "@#*+=-. " if self.ascii else "█▓▒░ " if self.few_colours or self.no_colour else None

    @property
    def band(self) -> str | None:
        return None if self.few_colours or self.no_colour else "on #303030" if self.dark else "on #d0d0d0"

    def colour(self, index: int) -> str:
        colours = _BASIC if self.few_colours else _ON_DARK if self.dark else _ON_LIGHT
        return colours[index % len(colours)]

    def grade(self, grade: str) -> str:
        good, middling = self.colour(2), self.colour(1)
        bad = "red" if self.few_colours else self.colour(6)
        return "bold " + {"stable": good, "fairly stable": middling}.get(grade, bad)


class AsciiOnly(LineFilter):
    """Rewrites borders, bars and symbols on their way to the terminal. Letters stay as they are."""

    _TABLE = {
        **dict.fromkeys(range(0x2500, 0x25A0), "+"),
        **dict.fromkeys(map(ord, "─━╴╶╸╺▔–—"), "-"),
        **dict.fromkeys(map(ord, "│┃▏▎▍▌▋▊▉▐▕"), "|"),
        ord("█"): "#",
        ord("🔎"): "> ",
        **{ord(block): plain for block, plain in zip(BLOCKS, ASCII_BLOCKS, strict=True)},
        **{ord(symbol): plain for symbol, plain in zip("·…●○▼▲←→↑↓×", ".~*ov^<>^vx", strict=True)},
    }

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(self._TABLE), style, control) for text, style, control in segments]


def plain(text: str, style: str = "") -> Text:
    """Users' text, safe from markup and control characters."""
    return Text(printable(text, keep="\n"), style)


def in_app_terms(message: str) -> str:
    """Messages name options. The app's fields have the same names, without the dashes."""
    return re.sub(r"(?<![\w-])--([a-z][a-z-]+)", r"'\1'", message)


def one_line(text: str, width: int | None = None, style: str = "") -> Text:
    """Too long a text loses its middle, because names often differ only at the end."""
    text = printable(text)
    if width is not None and cell_len(text) > width > 4:
        head, tail = text[: (width - 1) // 2], text[-(width // 2) :]
        text = f"{head}…{tail}"
    return Text(text, style, no_wrap=True, overflow="ellipsis")


def text_table(rows: Sequence[Sequence[str]], right_from: int = 1) -> Text:
    """Aligned columns under a bold header."""
    header, *body = aligned(rows, right_from)
    return Text("\n", no_wrap=True).join([Text(header, "bold"), *map(Text, body)])
