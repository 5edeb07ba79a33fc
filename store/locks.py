"""Locks that also serve on a cluster, where `flock` may be absent, or may reach only one machine."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fcntl import LOCK_EX, LOCK_NB, flock
from pathlib import Path

import xxhash

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)
# A change takes milliseconds, so whoever holds the turn for this long has died.
_LONGEST_TURN_SECONDS = 30
_POLL_SECONDS = 0.02


def machine() -> str:
    """Stands for this machine in file names."""
    return xxhash.xxh32_hexdigest(os.fsencode(os.uname().nodename))


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Hold a folder's `flock`, which ends with the process. Yields False where the file system has none.

    Raises FileNotFoundError if the folder is being cleared.
    """
    path = folder / "lock"
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        has_flock = _flock(descriptor, LOCK_EX if wait else LOCK_EX | LOCK_NB)
        # The last holder may have deleted the file, and a lock on a deleted file keeps nobody out.
        if not os.path.samestat(os.fstat(descriptor), path.stat()):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
        yield has_flock
    finally:
        os.close(descriptor)


@contextmanager
def exclusive(folder: Path, scratch: Path) -> Iterator[None]:
    """Keep out the processes of every machine. `scratch` is a private folder on the same file system.

    The turn is a folder that holds one file, named after its owner. Renaming a folder onto it succeeds
    only while it is empty, which every file system decides atomically.
    """
    turn, claim = folder / "turn", scratch / "claim"
    owner = f"{machine()}-{os.urandom(8).hex()}"
    claim.mkdir()
    (claim / owner).touch()
    with locked(folder) as has_flock:
        first_seen: dict[str, float] = {}
        while not _take(claim, turn):
            for holder in turn.glob("*"):
                waited = time.monotonic() - first_seen.setdefault(holder.name, time.monotonic())
                # A living holder on this machine would still have the flock.
                if (has_flock and holder.name.startswith(machine())) or waited > _LONGEST_TURN_SECONDS:
                    holder.unlink(missing_ok=True)
            time.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            (turn / owner).unlink(missing_ok=True)
            with suppress(OSError):
                turn.rmdir()


def _flock(descriptor: int, mode: int) -> bool:
    try:
        flock(descriptor, mode)
    except OSError as error:
        if error.errno in _NO_FLOCK:
            return False
        raise
    return True


def _take(claim: Path, turn: Path) -> bool:
    try:
        claim.rename(turn)
    except OSError as error:
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST):
            return False
        raise
    return True
