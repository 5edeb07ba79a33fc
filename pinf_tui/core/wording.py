"""Text, numbers and sparklines, the same in the app and on the command line."""

import os
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from statistics import fmean

# Without the full block, which would run into the line above.
BLOCKS = "▁▂▃▄▅▆▇"
ASCII_BLOCKS = "_.-:=*#"
TextRows = list[list[str]]
SIGNIFICANT = 0.05


def is_utf8_terminal() -> bool:
    """Under LC_ALL=C Python still writes UTF-8 (PEP 540), though the user has said that the terminal is ASCII."""
    return (sys.stdout.encoding or "").lower().startswith("utf") and os.environ.get("LC_ALL") not in ("C", "POSIX")


def printable(text: str, keep: str = "") -> str:
    """Users' text with control characters spelt out, so that it cannot drive the terminal."""
    if text.isprintable():
        return text
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in hidden and c not in keep else c for c in text)


def aligned(rows: Iterable[Sequence[object]], right_from: int | None) -> list[str]:
    """The lines of a table. Columns from `right_from` on are aligned to the right."""
    from rich.cells import cell_len

    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(index: int, cell: str) -> str:
        gap = " " * (widths[index] - cell_len(cell))
        return gap + cell if right_from is not None and index >= right_from else cell + gap

    return ["  ".join(starmap(padded, enumerate(row))) for row in cells]


def log_bins(ages: int, bins: int) -> list[tuple[int, int]]:
    """Ranges of ages that grow geometrically, each with at least one age."""
    edges = [0]
    for left in range(min(bins, ages), 0, -1):
        start = edges[-1]
        edges.append(min(max(start + 1, round((start + 1) * ((ages + 1) / (start + 1)) ** (1 / left)) - 1), ages))
    return list(pairwise(edges))


def sparkline(h: list[float], width: int = 12) -> str:
    """Log-binned ages and a square-root height: on linear axes every H is one spike and a flat line."""
    heights = [fmean(h[start:end]) ** 0.5 for start, end in log_bins(len(h), width)]
    top = max(heights) or 1
    return "".join(BLOCKS[min(int(height / top * len(BLOCKS)), len(BLOCKS) - 1)] for height in heights)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Sequence[str], conjunction: str = "and", most: int | None = None) -> str:
    """Such as "a, b and 3 more"."""
    if most and len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def short_count(count: int) -> str:
    for size, suffix in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g}{suffix}"
    return str(count)


@dataclass(frozen=True)
class Answer:
    topic: str
    # One line that fits beside the topic in 80 columns.
    brief: str
    sentences: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)
