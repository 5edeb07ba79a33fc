"""How many threads and how much memory a job may use."""

import math
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral, Real
from pathlib import Path

from store.errors import StoreError

MEGABYTE = 10**6
# From measured peaks: a job on one thread, each further thread, and each participant's share of the arrays.
LEAST_MEMORY = 750 * MEGABYTE
_BYTES_FOR_A_THREAD = 250 * MEGABYTE
BYTES_FOR_A_PARTICIPANT = 60
# The same for the lifetime and for H with folds, where ids are whole numbers.
LEAST_BYTES_FOR_A_PARTICIPANT = 40
# The least memory already has room for this much that cannot spill.
_INCLUDED_BYTES = 150 * MEGABYTE
MOST_THREADS = 1024
_DEFAULT_MEMORY_PERCENT = 60
_MEBIBYTE = 2**20
_SIZE = re.compile(r"(?P<number>\d{1,20}(\.\d+)?)\s*(?P<prefix>[kmgt])(?P<binary>i?)b?")
_POWERS = {"k": 1, "m": 2, "g": 3, "t": 4}
_CGROUP = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


@dataclass(frozen=True)
class Resources:
    threads: int
    memory: int
    temp_dir: Path | None = None
    # A limit that was asked for is a promise. The default is only a share, with room above it.
    is_strict: bool = False

    @classmethod
    def allowed(
        cls, threads: int | None = None, memory: str | float | None = None, temp_dir: Path | str | None = None
    ) -> "Resources":
        """What was asked for, else what the machine, the container and the batch job all allow.

        There are no more threads than the memory has room for. No result depends on their number.
        """
        asked = cls(
            _allowed_threads() if threads is None else _checked_threads(threads),
            _allowed_memory() * _DEFAULT_MEMORY_PERCENT // 100 if memory is None else _checked_memory(memory),
            None if temp_dir is None else _checked_folder(temp_dir),
            is_strict=memory is not None,
        )
        return asked._with_memory(asked.memory, _BYTES_FOR_A_THREAD)

    def beside(self, held: int, holder: str, *, per_thread: int = 0) -> "Resources":
        """What is left when `holder` keeps bytes that cannot spill: `held` in all, and more on each thread."""
        held = max(held + per_thread - _INCLUDED_BYTES, 0)
        if self.is_strict and self.memory - held < LEAST_MEMORY:
            needed = math.ceil((LEAST_MEMORY + held) / MEGABYTE)
            raise StoreError(f"For {holder}, --memory-limit must be at least {needed}MB.")
        left = max(self.memory - held, min(self.memory, LEAST_MEMORY))
        return self._with_memory(left, max(per_thread, _BYTES_FOR_A_THREAD))

    def _with_memory(self, memory: int, per_thread: int) -> "Resources":
        further_threads = max(memory - LEAST_MEMORY, 0) // per_thread
        return replace(self, memory=memory, threads=min(self.threads, 1 + further_threads))


def _checked_threads(threads: object) -> int:
    if isinstance(threads, bool) or not isinstance(threads, Integral) or not 1 <= int(threads) <= MOST_THREADS:
        raise StoreError(f"--threads takes a whole number from 1 to {MOST_THREADS}, not {threads!r}.")
    return int(threads)


def _checked_memory(memory: object) -> int:
    """Text carries its unit, and a number is in bytes."""
    size = 0.0
    if isinstance(memory, Real):
        size = float(memory)
    elif isinstance(memory, str) and (match := _SIZE.fullmatch(memory.strip().lower())):
        base = 1024 if match["binary"] else 1000
        size = float(match["number"]) * base ** _POWERS[match["prefix"]]
    if not LEAST_MEMORY <= size < 2**63:
        raise StoreError(
            f"--memory-limit takes a size from {LEAST_MEMORY // MEGABYTE}MB up, such as 2GB, not {memory!r}."
        )
    return int(size)


def _checked_folder(folder: object) -> Path:
    if not isinstance(folder, str | os.PathLike) or not Path(folder).expanduser().is_dir():
        raise StoreError(f"--temp-dir takes a folder that exists, not {str(folder)!r}.")
    return Path(folder).expanduser().absolute()


def _allowed_threads() -> int:
    """joblib's count would add 60 ms of imports to every job, and misses quotas on nested control groups."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    batch_job = _numbers_in_environment("SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS")
    version_2 = _cgroup_numbers("cpu.max")
    version_1 = _cgroup_numbers("cpu.cfs_quota_us", "cpu.cfs_period_us")
    quotas = [math.ceil(quota / period) for quota, period in version_2 + version_1]
    return min([usable, *batch_job, *quotas])


def _allowed_memory() -> int:
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    container = [limit for (limit,) in _cgroup_numbers("memory.max") + _cgroup_numbers("memory.limit_in_bytes")]
    return min([installed, *_slurm_memory_limits(), *container])


def _slurm_memory_limits() -> list[int]:
    cpus = min(_numbers_in_environment("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"), default=1)
    per_node = _numbers_in_environment("SLURM_MEM_PER_NODE")
    for_all_cpus = [per_cpu * cpus for per_cpu in _numbers_in_environment("SLURM_MEM_PER_CPU")]
    return [mebibytes * _MEBIBYTE for mebibytes in per_node + for_all_cpus]


def _numbers_in_environment(*names: str) -> list[int]:
    """Those that are set. To a batch system, 0 means no limit."""
    values = [os.environ.get(name, "") for name in names]
    return [int(value) for value in values if value.isdecimal() and int(value) > 0]


def _cgroup_numbers(*filenames: str) -> list[list[int]]:
    """The numbers in these files, for each group that sets a limit. The others lack them, or hold "max" or -1."""
    found = []
    for folder in _cgroup_folders():
        with suppress(OSError):
            words = [word for name in filenames for word in (folder / name).read_text().split()]
            if words and all(word.isdecimal() for word in words):
                found.append([int(word) for word in words])
    return found


def _cgroup_folders() -> list[Path]:
    """This process's control groups, and those above them."""
    if not _OWN_CGROUPS.exists():
        return []
    folders = []
    for line in _OWN_CGROUPS.read_text().splitlines():
        _, controller, group = line.split(":", 2)
        own = Path(group.lstrip("/"))
        folders += [_CGROUP / controller / each for each in (own, *own.parents)]
    return folders
