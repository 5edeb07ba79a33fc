"""One pass over a file's bytes: its digest, and the facts that choose the quickest safe way to read it."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import xxhash

from store import limits
from store.engine import Engine

_CHUNK_BYTES = 1 << 18
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{2,}")
_ENOUGH_WORDS = 1000


@dataclass
class Survey:
    digest: str = ""
    has_nul: bool = False
    has_long_line: bool = False
    has_returns: bool = False
    has_tabs: bool = False
    has_quotes: bool = False
    # A line ends inside quotes: a cell of several lines, or a stray quote that swallows rows.
    has_open_quotes: bool = False
    # The first stretch that is not plain ASCII, and the first runs of several such bytes.
    foreign: bytes = b""
    foreign_words: list[bytes] = field(default_factory=list)
    # The first lines are judged later, once it is known where the data starts. These are about the rest.
    head_bytes: int = 0
    rest_may_be_aligned: bool = False
    # The separators between its cells, if those are all plain integers. Else None.
    rest_separators: set[bytes] | None = field(default_factory=set)


def survey(engine: Engine, path: Path) -> Survey:
    found, hasher = Survey(), xxhash.xxh3_128()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            engine.progress("reading", None)
            last_line_start = chunk.rfind(b"\n") + 1
            chunk += file.readline(limits.LINE_BYTES + 1)
            hasher.update(chunk)
            found.has_long_line |= len(chunk) - last_line_start > limits.LINE_BYTES
            found.has_nul |= b"\0" in chunk
            if not found.has_nul:
                _inspect(chunk, found)
            found.head_bytes = found.head_bytes or len(chunk)
    found.digest = hasher.hexdigest()
    return found


def _inspect(lines: bytes, found: Survey) -> None:
    found.has_returns |= b"\r" in lines
    found.has_tabs |= b"\t" in lines
    if b'"' in lines:
        found.has_quotes = True
        found.has_open_quotes = found.has_open_quotes or _has_open_quotes(lines)
    if len(found.foreign_words) < _ENOUGH_WORDS and not lines.isascii():
        found.foreign = found.foreign or lines
        found.foreign_words += [word[0] for word in islice(_FOREIGN_WORD.finditer(lines), _ENOUGH_WORDS)]
    if found.head_bytes:
        # Spaces hardly ever separate text with commas, and assuming runs is always safe.
        found.rest_may_be_aligned = found.rest_may_be_aligned or b"," in lines or has_runs_of_space(lines)
        if found.rest_separators is not None:
            separator = lines.lstrip(b"0123456789\n")[:1] or b"\n"
            if has_only_integers(lines, separator):
                found.rest_separators.add(separator)
            else:
                found.rest_separators = None


def has_runs_of_space(lines: bytes) -> bool:
    """Whether any two separators touch, which DuckDB would take for an empty cell between them."""
    blank = np.frombuffer(lines, np.uint8) <= ord(" ")
    return bool(blank[:1].any() or (blank[1:] & blank[:-1]).any())


def has_only_integers(lines: bytes, separator: bytes) -> bool:
    """Digits without leading zeros, so that a number gives its text back."""
    codes = np.frombuffer(b"\n" + lines, np.uint8)
    is_gap = (codes == ord("\n")) | (codes == separator[0])
    if not (is_gap | (codes - ord("0") <= 9)).all():
        return False
    return not (is_gap[:-2] & (codes[1:-1] == ord("0")) & ~is_gap[2:]).any()


def _has_open_quotes(lines: bytes) -> bool:
    codes = np.frombuffer(lines, np.uint8)
    quotes, line_ends = np.flatnonzero(codes == ord('"')), np.flatnonzero(codes == ord("\n"))
    return bool((np.searchsorted(quotes, line_ends) % 2).any())
