"""Arrays that stay in memory while they fit, and go to the job's temporary folder after that."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from store.engine import Engine

Array = NDArray[Any]


class Spilled:
    """Slices like the array that it stands for. A memory map would count towards resident memory."""

    def __init__(self, path: Path, array: Array) -> None:
        self._path, self._dtype, self._length = path, array.dtype, len(array)
        with path.open("wb") as file:
            file.write(np.ascontiguousarray(array).data)

    def __getitem__(self, span: slice) -> Array:
        start, stop, _ = span.indices(self._length)
        return np.fromfile(self._path, self._dtype, stop - start, offset=start * self._dtype.itemsize)


class Spool:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._room = engine.resources.memory // 8
        self._lock = threading.Lock()

    def keep(self, array: Array) -> "Array | Spilled":
        with self._lock:
            self._room -= array.nbytes
            path = None if self._room >= 0 else self._engine.new_path(".array")
        return array if path is None else Spilled(path, array)
