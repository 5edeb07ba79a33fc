"""Text as saved, turned into the UTF-8 with plain line ends that DuckDB reads."""

import codecs
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.readers.survey import Survey, survey
from store.readers.unpack import Member

UTF_8 = "utf-8"
_ENCODINGS = [UTF_8, "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_PIECE = 1 << 20


@dataclass(frozen=True)
class Text:
    member: Member
    path: Path
    survey: Survey
    saved_as: str

    @property
    def label(self) -> str:
        return self.member.label


def decode(engine: Engine, member: Member, encoding: str | None) -> Text:
    found, path = member.surveyed(engine), member.path
    if encoding is None and (found.foreign or found.has_nul):
        import chardet

        guess = chardet.detect(_sample(member, found), include_encodings=_ENCODINGS, no_match_encoding=UTF_8)
        encoding = guess["encoding"]
    try:
        encoding = codecs.lookup(encoding or UTF_8).name
        if encoding != UTF_8 or (found.has_returns and not found.has_nul):
            path = _plain_copy(engine, member.path, encoding)
            found = survey(engine, path)
    except LookupError:
        message = f"--encoding {encoding} is unknown. Try utf-8, utf-16, cp1252 or latin-1."
        raise ReadError(message, options=("encoding",)) from None
    except UnicodeError:
        raise undecodable(member.label, member.path, encoding or UTF_8) from None
    if found.has_nul:
        raise ReadError(
            f"{member.label} has NUL characters: it is damaged, or in a binary format that is not supported. "
            "Save it as CSV or Parquet."
        )
    if found.has_long_line:
        raise ReadError(
            f"{member.label} has a line longer than the limit of {limits.LINE_BYTES >> 20} MiB. "
            "An edge list has one edge to a line."
        )
    return Text(member, path, found, encoding)


def _sample(member: Member, found: Survey) -> bytes:
    """A typical piece of what is not ASCII, so that one stray byte does not speak for the whole file."""
    if found.has_nul:
        with member.path.open("rb") as file:
            return file.read(_PIECE)
    words = sorted(found.foreign_words, key=len)
    return (words[len(words) // 2] if words else found.foreign) + b"\n"


def _plain_copy(engine: Engine, path: Path, encoding: str) -> Path:
    plain = engine.new_path(".txt")
    with path.open(encoding=encoding) as saved, plain.open("w", encoding=UTF_8) as copy:
        for piece in iter(partial(saved.read, _PIECE), ""):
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
