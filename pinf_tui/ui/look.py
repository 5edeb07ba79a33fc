"""What the terminal can show, and the colours and glyphs that follow from that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.table import Table
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter

from pinf_tui.core.settings import SETTING_FIELDS
from pinf_tui.core.wording import ASCII_BLOCKS, BLOCKS, aligned, printable
from pinf_tui.datasets.result import ReadOptions

_ON_DARK = (
    *("#5fafff", "#ffaf00", "#5fd787", "#ff87d7", "#d7d75f", "#5fd7d7"),
    *("#ff5f5f", "#af87ff", "#d0d0d0", "#87af00", "#d7875f", "#0087af"),
)
_ON_LIGHT = (
    *("#005fd7", "#d75f00", "#00875f", "#af0087", "#878700", "#008787"),
    *("#af0000", "#5f00d7", "#444444", "#5faf00", "#875f00", "#00005f"),
)
# From early to late.
_IN_ORDER_ON_DARK = ("#af87ff", "#5f87ff", "#00afd7", "#00d787", "#87d75f", "#ffff5f")
_IN_ORDER_ON_LIGHT = ("#5f00af", "#005fd7", "#0087af", "#00875f", "#5faf00", "#afaf00")
_BASIC = ("cyan", "yellow", "green", "magenta", "red", "blue", "default")
# From near to far. Each is one of the 256 colours, so none is rounded to its neighbour.
HEAT = ("#ffff5f", "#afd75f", "#5fd75f", "#00af87", "#008787", "#005f87", "#5f0087", "#00005f")
_LIGHT_HEATS = 4
COLOURS, ORDERED_COLOURS = len(_ON_DARK), len(_IN_ORDER_ON_DARK)
# In place of a colour's number: the line under the cursor, and the many lines behind it.
BRIGHT, GREY = -1, -2
_SHORTEST_ELIDED = 5
_FIELDS = [each.name for each in (*SETTING_FIELDS, *fields(ReadOptions))]
_FIELDS += ["name", "domain", "family", "attributes", "horizon", "cohorts", "group", "measure"]
# Not inside a quoted command, which is meant for a shell.
_FLAG_OF_A_FIELD = re.compile(rf"`[^`]*`|(?<![^ (])--({'|'.join(_FIELDS).replace('_', '-')})(?![\w-])")


@dataclass(frozen=True)
class Look:
    dark: bool = True
    few_colours: bool = False
    no_colour: bool = False
    ascii: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether shapes must do the work of tints."""
        return self.few_colours or self.no_colour

    @property
    def shades(self) -> str | None:
        """Characters from near to far, where colour cannot carry a heat map."""
        if self.ascii:
            return "@#*+=-. "
        return "█▓▒░ " if self.is_plain else None

    @property
    def band(self) -> str | None:
        if self.is_plain or self.ascii:
            return None
        return "#2b4562" if self.dark else "#afd7ff"

    def heat(self, level: int) -> tuple[str, str]:
        """The style of a heat map's cell, and the character that fills it. Level 0 is the brightest."""
        if self.shades:
            return "", self.shades[level]
        return f"{'#000000' if level < _LIGHT_HEATS else '#ffffff'} on {HEAT[level]}", " "

    def colour(self, index: int) -> str:
        if index == BRIGHT:
            return "bold" if self.few_colours else "#ffffff" if self.dark else "#000000"
        if index == GREY:
            return "dim" if self.few_colours else "#626262" if self.dark else "#b2b2b2"
        colours = _BASIC if self.few_colours else _ON_DARK if self.dark else _ON_LIGHT
        return colours[index % len(colours)]

    def ordered_colour(self, lateness: float) -> str:
        """`lateness` runs from 0 to 1."""
        return (_IN_ORDER_ON_DARK if self.dark else _IN_ORDER_ON_LIGHT)[round(lateness * (ORDERED_COLOURS - 1))]


class AsciiOnly(LineFilter):
    """Rewrites borders, bars and symbols on their way to the terminal. Letters stay as they are."""

    _TABLE = {
        **dict.fromkeys(range(0x2500, 0x25A0), "+"),
        **dict.fromkeys(map(ord, "─━╴╶╸╺▔–—"), "-"),
        **dict.fromkeys(map(ord, "│┃▏▎▍▌▋▊▉▐▕"), "|"),
        ord("█"): "#",
        ord("░"): ":",
        ord("🔎"): "> ",
        **{ord(block): plain for block, plain in zip(BLOCKS, ASCII_BLOCKS, strict=True)},
        **{ord(symbol): plain for symbol, plain in zip("·…●○▼▲▶←→↑↓×÷±“”", '.~*ov^><>^vx/~""', strict=True)},
    }

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(self._TABLE), style, control) for text, style, control in segments]


def plain(text: str, style: str = "") -> Text:
    """Users' text, safe from markup and control characters."""
    return Text(printable(text, keep="\n"), style)


def explained(message: object, style: str = "") -> Text:
    """A message that was worded for the command line too, with the app's fields in place of their flags."""
    return plain(_FLAG_OF_A_FIELD.sub(lambda found: f"“{found[1]}”" if found[1] else found[0], str(message)), style)


def one_line(text: str, width: int | None = None, style: str = "") -> Text:
    """Too long a text loses its middle, because names often differ only at the end."""
    text = printable(text)
    if width is not None and cell_len(text) > width >= _SHORTEST_ELIDED:
        head, tail = text[: (width - 1) // 2], text[-(width // 2) :]
        text = f"{head}…{tail}"
    return Text(text, style, no_wrap=True, overflow="ellipsis")


def ending(text: str, width: int, style: str = "") -> Text:
    """For a narrow column of names, many of which start alike."""
    text = printable(text)
    if cell_len(text) > width:
        text = "…" + set_cell_size(text[::-1], width - 1)[::-1]
    return Text(text, style, no_wrap=True)


def text_table(rows: Sequence[Sequence[str]], right_from: int | None = 1) -> Text:
    """Aligned columns under a bold header."""
    header, *body = aligned(rows, right_from)
    return Text("\n", no_wrap=True).join([Text(header, "bold"), *map(Text, body)])


def folding_table(rows: Sequence[Sequence[str]], right_from: int | None = 1) -> Table:
    """The same for long names. Where the rows do not fit, texts wrap within their column, and numbers stay whole."""
    header, *body = rows
    table = Table(box=None, pad_edge=False, header_style="bold")
    for place, name in enumerate(header):
        is_text = right_from is None or place < right_from
        table.add_column(name, justify="left" if is_text else "right", no_wrap=not is_text, overflow="fold")
    for row in body:
        table.add_row(*map(plain, row))
    return table


def topics(rows: Sequence[tuple[str, Text]]) -> Table:
    """Each text wraps beside its topic."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    for topic, text in rows:
        grid.add_row(topic, text)
    return grid
