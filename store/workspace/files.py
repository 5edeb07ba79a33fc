"""Writing and locking files so that a crash leaves the old one or the new one, also on a cluster's file system."""

import errno
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fcntl import LOCK_EX, LOCK_NB, flock
from pathlib import Path

import xxhash

SCRATCH_PREFIX = ".pinf-tui-job-"
# Where no lock can show that a job is dead, a week without a write does.
_LONGEST_SILENCE_SECONDS = 7 * 24 * 3600
_open_scratch: set[Path] = set()
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)
# A change takes milliseconds, so whoever holds the turn for this long has died.
_LONGEST_TURN_SECONDS = 30
_POLL_SECONDS = 0.02


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A private temporary folder, locked so that `clear_abandoned` can tell that its job is alive."""
    clear_abandoned(parent)
    while True:
        with _new_folder(parent) as folder, ExitStack() as held:
            try:
                held.enter_context(locked(folder))
            except FileNotFoundError:
                # Another job took it for abandoned in the instant before it was locked.
                continue
            yield folder
            return


@contextmanager
def _new_folder(parent: Path) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix=_own_prefix(), dir=parent))
    _open_scratch.add(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        _open_scratch.discard(folder)


def clear_abandoned(parent: Path) -> None:
    """A free lock proves nothing about another machine's job, since locks may be local to each."""
    for folder in parent.glob(SCRATCH_PREFIX + "*"):
        with suppress(OSError):
            is_local = folder.name.startswith(_own_prefix())
            if is_local or _is_silent(folder):
                with locked(folder, wait=False) as has_flock:
                    if has_flock or _is_silent(folder):
                        shutil.rmtree(folder)


def clear_own_scratch() -> None:
    """For a signal handler that is about to end the process."""
    for folder in list(_open_scratch):
        # Other threads still run. Once it is renamed, they cannot publish what is half deleted.
        with suppress(OSError):
            shutil.rmtree(folder.rename(folder.with_name(f"{folder.name}-ended")), ignore_errors=True)


def _own_prefix() -> str:
    return f"{SCRATCH_PREFIX}{machine()}-"


def _is_silent(folder: Path) -> bool:
    last_write = max(path.lstat().st_mtime for path in [folder, *folder.rglob("*")])
    return time.time() - last_write > _LONGEST_SILENCE_SECONDS


@contextmanager
def replacing(
    target: Path, staging: Path | None = None, *, overwrite: bool = True, durable: bool = True
) -> Iterator[Path]:
    """Yield a temporary path that becomes `target` if the block succeeds.

    Without `overwrite`, a `target` that exists by then is kept, and FileExistsError is raised.
    Without `durable`, a power cut may leave `target` damaged.
    """
    with scratch(staging or target.parent) as folder:
        draft = folder / f"draft{target.suffix}"
        yield draft
        if durable:
            sync(draft)
        if overwrite:
            draft.replace(target)
        else:
            _publish_new(draft, target)


def _publish_new(draft: Path, target: Path) -> None:
    try:
        target.hardlink_to(draft)
    except OSError:
        # Some file systems have no hard links. Claiming the name first also fails if it is taken.
        target.touch(exist_ok=False)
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
