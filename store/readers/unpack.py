"""From paths as given (files, folders, archives, `-`) to plain files in natural name order."""

import bz2
import errno
import gzip
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.readers.survey import Survey, survey
from store.workspace.files import without_packing

STANDARD_INPUT = "-"
_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|copying)(\..*)?|meta\..*|thumbs\.db|desktop\.ini|_[^.]*|~\$.*"
    r"|.*\.(md|pdf|html?|css|docx?|bib|png|jpe?g|gif|svg|webp|mp[34]|mov|ogg|crc)",
    re.IGNORECASE,
)
_NOT_DATA_FOLDERS = ("__MACOSX", "_temporary", "_spark_metadata")
# KONECT puts what it knows of the nodes beside the edges, which are in `out.NAME`.
_KONECT_EXTRAS = ("ent.", "rel.")
_TAR_MARK = slice(257, 262)
_DAMAGE = (EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_PIECE_BYTES = 1 << 20
# Small, because zstandard cannot limit what one call gives.
_INPUT_BYTES = 4096
# The longest header of a frame (RFC 8878, section 3.1.1), and the largest window that `zstd --long` writes.
_ZSTD_HEADER_BYTES, _ZSTD_WINDOW_BYTES = 18, 1 << 31


@dataclass
class Member:
    label: str
    path: Path
    # A table of attributes has no times to tell a header by, so its reader gives every row.
    lists_participants: bool = False
    dates_participants: bool = False
    # Found in a folder or an archive, and not named by the user.
    is_found: bool = False
    _survey: Survey | None = None

    @property
    def is_about_nodes(self) -> bool:
        """Whether a graph's nodes are wanted, and not its edges."""
        return self.lists_participants or self.dates_participants

    @property
    def suffix(self) -> str:
        return PurePosixPath(without_packing(self.label)).suffix.lower()

    def surveyed(self, engine: Engine) -> Survey:
        self._survey = self._survey or survey(engine, self.path)
        return self._survey


def unpack(engine: Engine, paths: Sequence[str], ignore: Sequence[str] = ()) -> list[Member]:
    """`ignore` has files that a folder may hold but that are not edges: tables of participants."""
    unpacker = _Unpacker(engine, {Path(path).expanduser().resolve() for path in ignore})
    members = [member for path in paths for member in unpacker.given(path)]
    if len(members) == 1:
        return members
    from natsort import natsorted

    return natsorted(members, key=lambda member: member.label)


class _Unpacker:
    """Copies go to numbered files, so a member's own name never reaches the file system."""

    def __init__(self, engine: Engine, ignore: set[Path]) -> None:
        self._engine = engine
        self._ignore = ignore
        self._unpacked = 0
        self._members = 0

    def given(self, text: str) -> list[Member]:
        path = Path(text).expanduser()
        if text == STANDARD_INPUT:
            if sys.stdin is None:
                raise ReadError("Standard input is closed. Pipe the edges in, or name their file.")
            found = [self._copy("standard input", _pieces(sys.stdin.buffer))]
        elif not path.exists():
            raise ReadError(f"{text} does not exist. Check the path.")
        elif path.is_dir():
            inside = {
                file.relative_to(path).as_posix(): file
                for file in path.rglob("*")
                if file.is_file() and not (self._ignore and file.resolve() in self._ignore)
            }
            found = [Member(str(path / name), inside[name], is_found=True) for name in self._choose(text, list(inside))]
        elif path.is_file():
            found = [Member(text, path.absolute())]
        else:
            found = [self._copy(text, _pieces(path.open("rb")))]
        return [member for packed in found for member in self._expand(packed, 0)]

    def _expand(self, member: Member, depth: int) -> Iterator[Member]:
        try:
            inner = self._open_one_layer(member)
        except (*_DAMAGE, OSError) as error:
            # The decompressors raise OSError without a number; the system's errors have one.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise ReadError(
                f"{member.label} is damaged, cut short or encrypted ({str(error).splitlines()[0]}). "
                "Download or copy it again."
            ) from None
        if inner is None:
            yield member
        elif depth == limits.ARCHIVE_DEPTH:
            raise ReadError(f"{member.label} is packed more than {depth} times over. Unpack it first.")
        else:
            for each in inner:
                yield from self._expand(each, depth + 1)

    def _open_one_layer(self, member: Member) -> list[Member] | None:
        with member.path.open("rb") as file:
            head = file.read(tarfile.BLOCKSIZE)
        if (pieces := self._decompressed(member, head)) is not None:
            return [self._copy(member.label, pieces, is_found=member.is_found)]
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with zipfile.ZipFile(member.path) as zipped:
                self._check_size(member.label, sum(info.file_size for info in zipped.infolist()))
                names = [name for name in zipped.namelist() if not name.endswith("/")]
                if {"[Content_Types].xml", "mimetype"} & set(names):
                    return None
                return self._extract(member, names, zipped.open)
        if head[_TAR_MARK] == b"ustar":
            with tarfile.open(member.path, "r:") as tar:
                self._check_size(member.label, sum(info.size for info in tar))
                _check_end_of_tar(member.path, tar.offset)
                inside = {info.name: info for info in tar if info.isfile()}
                return self._extract(member, list(inside), lambda name: tar.extractfile(inside[name]))
        return None

    def _decompressed(self, member: Member, head: bytes) -> Iterator[bytes] | None:
        """The content of a file that starts with `head`, or None if it is not compressed."""
        if head.startswith(b"\x1f\x8b"):
            return _pieces(gzip.open(member.path))
        if re.match(rb"BZh[1-9](1AY|\x17rE)", head):
            return _streams(member.path, bz2.BZ2Decompressor)
        if head.startswith(b"\xfd7zXZ"):
            return _streams(member.path, partial(lzma.LZMADecompressor, lzma.FORMAT_XZ))
        # A zstd frame of data, or a skippable one.
        if re.match(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", head):
            return _streams(member.path, partial(_ZstdDecompressor, self._engine, member.label))
        return None

    def _extract(self, archive: Member, names: list[str], open_: Callable[[str], Any]) -> list[Member]:
        chosen = self._choose(archive.label, names)
        return [self._copy(f"{archive.label}/{name}", _pieces(open_(name)), is_found=True) for name in chosen]

    def _choose(self, label: str, names: list[str]) -> list[str]:
        def wanted(path: PurePosixPath) -> bool:
            hidden = any(part in _NOT_DATA_FOLDERS or (part[0] == "." and part != "..") for part in path.parts)
            return not hidden and not _NOT_DATA.fullmatch(path.name)

        data = [name for name in names if wanted(PurePosixPath(name))]
        if any(PurePosixPath(name).name.startswith("out.") for name in data):
            data = [name for name in data if not PurePosixPath(name).name.startswith(_KONECT_EXTRAS)]
        self._members += len(data)
        if not data:
            raise ReadError(f"{label} is empty: it holds no data files.")
        if self._members > limits.ARCHIVE_MEMBERS:
            raise ReadError(f"{label} holds more than {limits.ARCHIVE_MEMBERS:,} files. Join them first.")
        return data

    def _copy(self, label: str, pieces: Iterable[bytes], *, is_found: bool = False) -> Member:
        path = self._engine.new_path()
        with path.open("wb") as copy:
            for piece in pieces:
                self._engine.progress("unpacking", None)
                self._check_size(label, len(piece))
                self._unpacked += copy.write(piece)
        return Member(label, path, is_found=is_found)

    def _check_size(self, label: str, more: int) -> None:
        if self._unpacked + more > limits.UNPACKED_BYTES:
            raise ReadError(
                f"{label} unpacks to more than the limit of {limits.UNPACKED_BYTES >> 30} GiB. "
                "If that is right, unpack it yourself and import the plain file."
            )


def _pieces(stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    with stream:
        yield from iter(partial(stream.read, _PIECE_BYTES), b"")


def _check_end_of_tar(path: Path, end: int) -> None:
    """tarfile takes a header that it cannot read for the end of the archive, where only zeros belong."""
    file = path.open("rb")
    file.seek(end)
    if any(piece.strip(b"\0") for piece in _pieces(file)) or path.stat().st_size < end + tarfile.BLOCKSIZE:
        raise tarfile.ReadError("a member's header is unreadable")


class _ZstdDecompressor:
    """One frame, with the interface of the standard library's decompressors. Its window counts as memory in use."""

    needs_input = True

    def __init__(self, engine: Engine, label: str) -> None:
        import zstandard

        self._zstd, self._resources, self._label = zstandard, engine.resources, label
        self._frame = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW_BYTES).decompressobj()
        self._header = b""
        self.eof, self.unused_data = False, b""

    def decompress(self, data: bytes, _max_length: int) -> bytes:
        if len(self._header) < _ZSTD_HEADER_BYTES:
            self._header += data[:_ZSTD_HEADER_BYTES]
            with suppress(self._zstd.ZstdError):
                window = self._zstd.get_frame_parameters(self._header).window_size
                self._resources.beside(window, f"the {window >> 20:,} MiB window that {self._label} is packed with")
        try:
            piece = self._frame.decompress(data)
        except self._zstd.ZstdError as error:
            raise ValueError(error) from None
        self.eof, self.unused_data = self._frame.eof, self._frame.unused_data
        return piece


def _streams(path: Path, start_stream: Callable[[], Any]) -> Iterator[bytes]:
    """Read to the true end: bz2.open and lzma.open stop at a damaged later stream, and zstandard at a cut-off one."""
    stream = start_stream()
    with path.open("rb") as file:
        for data in iter(partial(file.read, _INPUT_BYTES), b""):
            while data:
                if stream.eof:
                    # Zeros may pad one stream from the next.
                    data = data.lstrip(b"\0")
                    if not data:
                        break
                    stream = start_stream()
                yield stream.decompress(data, _PIECE_BYTES)
                while not (stream.eof or stream.needs_input):
                    yield stream.decompress(b"", _PIECE_BYTES)
                data = stream.unused_data if stream.eof else b""
    if not stream.eof:
        raise EOFError("the data ends early")
