"""Compressed files, read to their true end.

The standard library's bz2 and xz files take a damaged later stream for the end, and zstandard's a cut-off one.
"""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

PIECE_BYTES = 1 << 20
DAMAGE = (EOFError, ValueError, zlib.error, lzma.LZMAError)
# Small, because zstandard cannot limit what one call gives.
_INPUT_BYTES = 4096
_GZIP = rb"\x1f\x8b"


class _ZstdDecompressor:
    """One frame, with the interface of the standard library's decompressors."""

    needs_input = True

    def __init__(self) -> None:
        import zstandard

        self._frame = zstandard.ZstdDecompressor().decompressobj()
        self._error = zstandard.ZstdError
        self.eof, self.unused_data = False, b""

    def decompress(self, data: bytes, _max_length: int) -> bytes:
        try:
            piece = self._frame.decompress(data)
        except self._error as error:
            raise ValueError(error) from None
        self.eof, self.unused_data = self._frame.eof, self._frame.unused_data
        return piece


_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    rb"BZh[1-9](1AY|\x17rE)": bz2.BZ2Decompressor,
    rb"\xfd7zXZ": partial(lzma.LZMADecompressor, lzma.FORMAT_XZ),
    # A frame of data, or a skippable one.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _ZstdDecompressor,
}


def pieces(path: Path, head: bytes) -> Iterator[bytes] | None:
    """The content of a file that starts with `head`, or None if it is not compressed."""
    if re.match(_GZIP, head):
        return _gzip_pieces(path)
    for signature, start_stream in _DECOMPRESSORS.items():
        if re.match(signature, head):
            return _streams(path, start_stream)
    return None


def _gzip_pieces(path: Path) -> Iterator[bytes]:
    with gzip.open(path) as file:
        yield from iter(partial(file.read, PIECE_BYTES), b"")


def _streams(path: Path, start_stream: Callable[[], Any]) -> Iterator[bytes]:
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
                yield stream.decompress(data, PIECE_BYTES)
                while not (stream.eof or stream.needs_input):
                    yield stream.decompress(b"", PIECE_BYTES)
                data = stream.unused_data if stream.eof else b""
    if not stream.eof:
        raise EOFError("the data ends early")
