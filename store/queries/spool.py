"""Arrays on disk: spilled to the job's temporary folder where memory is short, or written as a Parquet table."""

import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from store.engine import Engine
from store.quoting import literal, parquet

Array = NDArray[Any]
# So many full spools would use up the memory limit.
_SPOOLS_THAT_FIT = 8
Piece = Mapping[str, Array]
_PART_BYTES = 64 * 2**20


class SpillFile:
    """One open file for all arrays: a billion edges are read back in millions of slices."""

    def __init__(self, engine: Engine) -> None:
        self._file = engine.new_path(".arrays").open("w+b")
        weakref.finalize(self, self._file.close)
        # Its space comes back as soon as the last of its arrays is dropped.
        os.unlink(self._file.name)

    def append(self, array: Array) -> int:
        offset = self._file.tell()
        self._file.write(np.ascontiguousarray(array).data)
        self._file.flush()
        return offset

    def read(self, offset: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)


class Spilled:
    """Slices like the array that it stands for. A memory map would count towards resident memory."""

    def __init__(self, file: SpillFile, array: Array) -> None:
        self._file, self._dtype, self._length = file, array.dtype, len(array)
        self._offset = file.append(array)

    def __getitem__(self, span: slice) -> Array:
        start, stop, _ = span.indices(self._length)
        size = self._dtype.itemsize
        return np.frombuffer(self._file.read(self._offset + start * size, (stop - start) * size), self._dtype)


class Spool:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._room = engine.resources.memory // _SPOOLS_THAT_FIT
        self._lock = threading.Lock()
        self._file: SpillFile | None = None

    def keep(self, array: Array) -> Array | Spilled:
        with self._lock:
            self._room -= array.nbytes
            if self._room >= 0:
                return array
            self._file = self._file or SpillFile(self._engine)
            return Spilled(self._file, array)


def write_table(engine: Engine, pieces: Iterable[Piece], path: Path) -> None:
    """Write pieces of columns as one Parquet file. There must be at least one."""
    parts = []
    for piece in _joined(pieces):
        parts.append(engine.new_path(".parquet"))
        engine.connection.register("piece", dict(piece))
        engine.run(f"copy piece to {literal(parts[-1])} (format parquet)")
        engine.connection.unregister("piece")
    if len(parts) == 1 and parts[0].stat().st_dev == path.parent.stat().st_dev:
        parts[0].replace(path)
        return
    engine.run(f"copy (from {parquet(*parts)}) to {literal(path)} (format parquet)", "storing results")


def _joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Several parts must be copied once more, so small pieces are joined first."""
    held: list[Piece] = []
    size = 0
    for piece in pieces:
        if size > _PART_BYTES:
            yield _join(held)
            held, size = [], 0
        held.append(piece)
        size += sum(column.nbytes for column in piece.values())
    yield _join(held)


def _join(pieces: list[Piece]) -> Piece:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
