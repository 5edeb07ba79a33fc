"""Stored results under opaque keys: small ones as gzipped JSON, tables as Parquet.

A result can always be computed again, so one that is damaged counts as absent.
"""

import gzip
import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from store.workspace import files
from store.workspace.folder import Workspace


class Results:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace = workspace
        self._folder = folder

    def get(self, key: str) -> Any:
        try:
            return json.loads(gzip.decompress((self._folder / f"{key}.json.gz").read_bytes()))
        except (OSError, EOFError, ValueError, zlib.error):
            return None

    def put(self, key: str, value: object) -> None:
        self._workspace.create()
        self._make_folder()
        with files.replacing(self._folder / f"{key}.json.gz", self._workspace.temp, durable=False) as draft:
            draft.write_bytes(gzip.compress(json.dumps(value, allow_nan=False).encode(), 1, mtime=0))

    def put_if_possible(self, key: str, value: object) -> None:
        """Not in a read-only workspace, nor if another process has just removed or pruned the network."""
        if self._workspace.is_writable():
            with suppress(FileNotFoundError):
                self.put(key, value)

    def keys(self, prefix: str) -> list[str]:
        return sorted(path.name.removesuffix(".json.gz") for path in self._folder.glob(f"{prefix}*.json.gz"))

    def table(self, key: str) -> Path | None:
        """A table's name holds its digest, because Parquet would not notice a flipped bit."""
        for path in self._folder.glob(f"{key}.*.parquet"):
            with suppress(OSError):
                if path.name == f"{key}.{files.digest(path)}.parquet":
                    return path
        return None

    def put_table(self, key: str, finished: Path) -> Path:
        """Take over a Parquet file from the workspace's scratch space."""
        self._make_folder()
        return finished.replace(self._folder / f"{key}.{files.digest(finished)}.parquet")

    def size(self) -> int:
        total = 0
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def _make_folder(self) -> None:
        # `exist_ok` looks a second time, and fails if a prune has taken the folder in between.
        with suppress(FileExistsError):
            self._folder.mkdir(mode=0o700)
