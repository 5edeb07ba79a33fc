"""Writing files so that a crash leaves the old one or the new one, and clearing up after crashes."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fcntl import LOCK_EX, LOCK_NB, flock
from pathlib import Path

import xxhash

_SCRATCH_PREFIX = ".pinf-tui-job-"
_open_scratch: set[Path] = set()


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold the lock of a folder. The system releases it however the process ends."""
    descriptor = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        flock(descriptor, LOCK_EX if wait else LOCK_EX | LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A private temporary folder, locked so that `clear_abandoned` can tell that its job is alive."""
    clear_abandoned(parent)
    while True:
        folder = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=parent))
        _open_scratch.add(folder)
        started = False
        try:
            with locked(folder):
                # Another process may have cleared the folder in the instant before it was locked.
                started = (folder / "lock").exists()
                if started:
                    yield folder
                    return
        except FileNotFoundError:
            if started:
                raise
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            _open_scratch.discard(folder)


def clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(_SCRATCH_PREFIX + "*"):
        with suppress(OSError), locked(folder, wait=False):
            shutil.rmtree(folder)


def clear_own_scratch() -> None:
    """For a signal handler that is about to end the process."""
    for folder in list(_open_scratch):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(target: Path, staging: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path that becomes `target` if the block succeeds."""
    with scratch(staging or target.parent) as folder:
        draft = folder / f"draft{target.suffix}"
        yield draft
        sync(draft)
        draft.replace(target)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def without_packing(name: str) -> str:
    return re.sub(r"(?i)(\.(gz|bz2|xz|zst|zip|tar|tgz|tbz2?|txz))+$", "", name)


def chunks(path: Path, size: int = 1 << 20) -> Iterator[bytes]:
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(size):
            yield chunk


def digest(path: Path) -> str:
    hasher = xxhash.xxh3_128()
    for chunk in chunks(path):
        hasher.update(chunk)
    return hasher.hexdigest()


def text_digest(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode(errors="surrogatepass"))
