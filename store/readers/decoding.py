"""Text as saved, turned into the UTF-8 with plain line ends that DuckDB reads."""

import codecs
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.readers.unpack import Member

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_CHUNK = 1 << 18


@dataclass
class Text:
    """A file, and what one pass over its bytes showed."""

    path: Path
    encoding: str = "utf_8"
    has_quotes: bool = False
    has_returns: bool = False
    has_tabs: bool = False
    # The first stretch that is not plain ASCII.
    foreign: bytes = b""


def decode(engine: Engine, member: Member, encoding: str | None) -> Text:
    text = _survey(member.path, member.label, final=False)
    if encoding is None and text.foreign:
        from charset_normalizer import from_bytes

        match = from_bytes(text.foreign, cp_isolation=_ENCODINGS, threshold=1.0).best()
        encoding = match.encoding if match else None
    try:
        encoding = codecs.lookup(encoding or "utf-8").name
        if encoding == "utf-8" and not text.has_returns and b"\0" not in text.foreign:
            return text
        plain = engine.new_path(".txt")
        with member.path.open(encoding=encoding) as saved, plain.open("w", encoding="utf-8") as copy:
            shutil.copyfileobj(saved, copy, 1 << 20)
    except LookupError:
        raise ReadError(f"--encoding {encoding} is unknown. Try utf-8, utf-16, cp1252 or latin-1.") from None
    except UnicodeError:
        raise undecodable(member, encoding or "utf-8") from None
    text = _survey(plain, member.label, final=True)
    text.encoding = encoding
    return text


def undecodable(member: Member, encoding: str) -> ReadError:
    with member.path.open(encoding=encoding, errors="replace") as file:
        try:
            line = next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)
        except UnicodeError:
            line = 1
    return ReadError(
        f"{member.label}, line {line}: this is not {encoding} text. "
        "Name the file's encoding with --encoding; if it is damaged, copy it again."
    )


def has_runs_of_space(path: Path, start: int) -> bool:
    """Whether any two separators touch, which DuckDB would take for an empty cell between them."""
    with path.open("rb") as file:
        file.seek(start)
        last = b"\n"
        while chunk := file.read(_CHUNK):
            blank = np.frombuffer(chunk, np.uint8) <= ord(" ")
            if (blank[0] and last.isspace()) or (blank[1:] & blank[:-1]).any():
                return True
            last = chunk[-1:]
    return False


def has_open_quotes(path: Path) -> bool:
    """Whether any line ends inside quotes: a cell of several lines, or a stray quote that swallows rows."""
    inside = False
    for chunk in _whole_characters(path):
        codes = np.frombuffer(chunk, np.uint8)
        quoted = np.logical_xor.accumulate(codes == ord('"')) ^ inside
        if quoted[codes == ord("\n")].any():
            return True
        inside = bool(quoted[-1])
    return inside


def has_only_digits(path: Path, start: int, delimiter: str) -> bool:
    with path.open("rb") as file:
        file.seek(start)
        while chunk := file.read(_CHUNK):
            codes = np.frombuffer(chunk, np.uint8)
            if ((codes - ord("0") > 9) & (codes != ord("\n")) & (codes != delimiter.encode()[0])).any():
                return False
    return True


def _survey(path: Path, label: str, *, final: bool) -> Text:
    text = Text(path)
    unbroken = 0
    for chunk in _whole_characters(path):
        returns = b"\r" in chunk
        text.has_returns |= returns
        text.has_quotes |= b'"' in chunk
        text.has_tabs |= b"\t" in chunk
        zeros = b"\0" in chunk
        if zeros and (final or b"\0" * 8 in chunk):
            raise ReadError(
                f"{label} has NUL characters: it is damaged, or in a binary format that is not supported. "
                "Save it as CSV or Parquet."
            )
        if (zeros and b"\0" not in text.foreign) or (not text.foreign and not chunk.isascii()):
            text.foreign = chunk
        line_end = b"\r" if returns else b"\n"
        first = chunk.find(line_end)
        if unbroken + (len(chunk) if first < 0 else first) > limits.LINE_BYTES:
            raise ReadError(
                f"{label} has a line longer than the limit of {limits.LINE_BYTES >> 20} MiB. "
                "An edge list has one edge to a line."
            )
        unbroken = unbroken + len(chunk) if first < 0 else len(chunk) - chunk.rfind(line_end) - 1
    return text


def _whole_characters(path: Path) -> Iterator[bytes]:
    """Chunks that end on an ASCII byte, so that none cuts a character in two."""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            while chunk[-1] >= 0x80 and len(chunk) < _CHUNK + 1024 and (more := file.read(4)):
                chunk += more
            yield chunk
