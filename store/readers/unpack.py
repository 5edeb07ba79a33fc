"""From paths as given (files, folders, archives, `-`) to plain files in natural name order."""

import bz2
import gzip
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.files import without_packing

STANDARD_INPUT = "-"
_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|copying)(\..*)?|meta\..*|thumbs\.db|desktop\.ini|_success|~\$.*"
    r"|.*\.(md|pdf|html?|bib|png|jpe?g|crc)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Member:
    label: str
    path: Path

    @property
    def suffix(self) -> str:
        return PurePosixPath(without_packing(self.label)).suffix.lower()


class _ZstdFile:
    """zstandard's own stream reader takes a cut-off file for a whole one."""

    def __init__(self, path: Path) -> None:
        self._pieces = self._decompress(path)

    def read(self, _size: int) -> bytes:
        return next(filter(None, self._pieces), b"")

    def close(self) -> None:
        self._pieces.close()

    @staticmethod
    def _decompress(path: Path) -> Any:
        import zstandard

        frame = zstandard.ZstdDecompressor().decompressobj()
        with path.open("rb") as file:
            while data := (frame.eof and frame.unused_data) or file.read(4096):
                if frame.eof:
                    frame = zstandard.ZstdDecompressor().decompressobj()
                try:
                    yield frame.decompress(data)
                except zstandard.ZstdError as error:
                    raise ValueError(error) from None
        if not frame.eof:
            raise EOFError("the data ends early")


_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": _ZstdFile,
}
_DAMAGE = (
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


def unpack(engine: Engine, paths: Sequence[str], ignore: str | None = None) -> list[Member]:
    """`ignore` is a file that a folder may hold but that is not edges: the table of node times."""
    unpacker = _Unpacker(engine, Path(ignore).expanduser().resolve() if ignore else None)
    members = [member for path in paths for member in unpacker.given(path)]
    if len(members) == 1:
        return members
    from natsort import natsorted

    return natsorted(members, key=lambda member: member.label)


class _Unpacker:
    """Copies go to numbered files, so a member's own name never reaches the file system."""

    def __init__(self, engine: Engine, ignore: Path | None) -> None:
        self._engine = engine
        self._ignore = ignore
        self._unpacked = 0
        self._members = 0

    def given(self, text: str) -> list[Member]:
        path = Path(text).expanduser()
        if text == STANDARD_INPUT:
            return list(self._expand(self._copy("standard input", sys.stdin.buffer), 0))
        if not path.exists():
            raise ReadError(f"{text} does not exist. Check the path.")
        if path.is_dir():
            inside = {
                file.relative_to(path).as_posix(): file
                for file in path.rglob("*")
                if file.is_file() and file.resolve() != self._ignore
            }
            found = [Member(str(path / name), inside[name]) for name in self._choose(text, list(inside))]
        elif path.is_file():
            found = [Member(text, path.absolute())]
        else:
            with path.open("rb") as pipe:
                found = [self._copy(text, pipe)]
        return [member for packed in found for member in self._expand(packed, 0)]

    def _expand(self, member: Member, depth: int) -> Iterator[Member]:
        try:
            inner = self._open_one_layer(member)
        except (*_DAMAGE, OSError) as error:
            # The decompressors raise OSError without a number; the system's errors have one.
            if isinstance(error, OSError) and error.errno not in (None, 22):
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
            head = file.read(512)
        for signature, decompressor in _DECOMPRESSORS.items():
            if re.match(signature, head):
                return [self._copy(member.label, decompressor(member.path))]
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with zipfile.ZipFile(member.path) as zipped:
                self._check_size(member.label, sum(info.file_size for info in zipped.infolist()))
                names = [name for name in zipped.namelist() if not name.endswith("/")]
                if {"[Content_Types].xml", "mimetype"} & set(names):
                    return None
                return self._extract(member, names, zipped.open)
        if head[257:262] == b"ustar":
            with tarfile.open(member.path, "r:") as tar:
                self._check_size(member.label, sum(info.size for info in tar))
                return self._extract(member, [info.name for info in tar if info.isfile()], tar.extractfile)
        return None

    def _extract(self, archive: Member, names: list[str], open_: Callable[[str], Any]) -> list[Member]:
        chosen = self._choose(archive.label, names)
        return [self._copy(f"{archive.label}/{name}", open_(name)) for name in chosen]

    def _choose(self, label: str, names: list[str]) -> list[str]:
        def wanted(path: PurePosixPath) -> bool:
            hidden = any(part == "__MACOSX" or (part[0] == "." and part != "..") for part in path.parts)
            return not hidden and not _NOT_DATA.fullmatch(path.name)

        data = [name for name in names if wanted(PurePosixPath(name))]
        konect = [name for name in data if PurePosixPath(name).name.startswith("out.")]
        self._members += len(konect or data)
        if not data:
            raise ReadError(f"{label} is empty: it holds no data files.")
        if self._members > limits.ARCHIVE_MEMBERS:
            raise ReadError(f"{label} holds more than {limits.ARCHIVE_MEMBERS:,} files. Join them first.")
        return konect or data

    def _copy(self, label: str, stream: IO[bytes]) -> Member:
        path = self._engine.new_path()
        try:
            with path.open("wb") as copy:
                while chunk := stream.read(1 << 22):
                    self._engine.progress("unpacking", None)
                    self._check_size(label, len(chunk))
                    self._unpacked += copy.write(chunk)
        finally:
            stream.close()
        return Member(label, path)

    def _check_size(self, label: str, more: int) -> None:
        if self._unpacked + more > limits.UNPACKED_BYTES:
            raise ReadError(
                f"{label} unpacks to more than the limit of {limits.UNPACKED_BYTES >> 30} GiB. "
                "If that is right, unpack it yourself and import the plain file."
            )
