"""Arrays that stay in memory while they fit, and go to the job's temporary folder after that."""

import os
import threading
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from store.engine import Engine

Array = NDArray[Any]
# So many full spools would use up the memory limit.
_SPOOLS_THAT_FIT = 8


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
