"""A file's bytes: one pass for its digest and for the facts that choose how to read it, and its text as plain UTF-8."""

import codecs
import re
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import xxhash

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.workspace import files

_CHUNK_BYTES = 1 << 18
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_ENOUGH_RUNS = 1000

UTF_8 = "utf-8"
_ENCODINGS = [UTF_8, "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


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
    # The first runs of bytes that are not ASCII.
    other_runs: list[bytes] = field(default_factory=list)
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
    if len(found.other_runs) < _ENOUGH_RUNS and not lines.isascii():
        found.other_runs += [run[0] for run in islice(_NOT_ASCII.finditer(lines), _ENOUGH_RUNS)]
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


@dataclass(frozen=True)
class Text:
    label: str
    path: Path
    survey: Survey
    saved_as: str


def decode(engine: Engine, label: str, saved: Path, found: Survey, encoding: str | None) -> Text:
    """Text as saved, turned into the UTF-8 with plain line ends that DuckDB reads."""
    path = saved
    if encoding is None and (found.other_runs or found.has_nul):
        import chardet

        # The median run, since chardet takes all of a UTF-8 text with one stray byte for Windows-1252.
        runs = sorted(found.other_runs, key=len)
        sample = next(files.chunks(saved)) if found.has_nul else runs[len(runs) // 2] + b"\n"
        encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    try:
        encoding = codecs.lookup(encoding or UTF_8).name
        if encoding != UTF_8 or (found.has_returns and not found.has_nul):
            path = _plain_copy(engine, saved, encoding)
            found = survey(engine, path)
    except LookupError:
        message = f"--encoding {encoding} is unknown. Try utf-8, utf-16, cp1252 or latin-1."
        raise ReadError(message, options=("encoding",)) from None
    except UnicodeError:
        raise undecodable(label, saved, encoding or UTF_8) from None
    if found.has_nul:
        raise ReadError(
            f"{label} has NUL characters: it is damaged, or in a binary format that is not supported. "
            "Save it as CSV or Parquet."
        )
    if found.has_long_line:
        raise ReadError(
            f"{label} has a line longer than the limit of {limits.LINE_BYTES >> 20} MiB. "
            "An edge list has one edge to a line."
        )
    return Text(label, path, found, encoding)


def _plain_copy(engine: Engine, path: Path, encoding: str) -> Path:
    plain = engine.new_path(".txt")
    with path.open(encoding=encoding) as saved, plain.open("w", encoding=UTF_8) as copy:
        for piece in iter(partial(saved.read, _CHUNK_BYTES), ""):
            engine.progress("reading", None)
            copy.write(piece)
    return plain


def undecodable(label: str, path: Path, encoding: str) -> ReadError:
    with path.open(encoding=encoding, errors="replace") as file:
        try:
            line = next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)
        except UnicodeError:
            line = 1
    return ReadError(
        f"{label}, line {line}: this is not {encoding} text. "
        "Fix the line, or name the file's encoding with --encoding; if it is damaged, copy it again.",
        options=("encoding",),
    )
