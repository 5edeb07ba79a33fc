"""How many threads and how much memory a job may use."""

import math
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from store.errors import StoreError

_CGROUP = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
_LEAST_MEMORY = 250 * 10**6


@dataclass(frozen=True)
class Resources:
    threads: int
    memory: int
    temp_dir: Path | None = None

    @classmethod
    def allowed(
        cls, threads: int | None = None, memory: str | None = None, temp_dir: Path | None = None
    ) -> "Resources":
        """What was asked for, else what the machine, the container and the batch job all allow."""
        return cls(
            threads or _allowed_threads(),
            parse_size(memory) if memory else _allowed_memory() * 6 // 10,
            temp_dir,
        )


def parse_size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([kmgt])(i?)b?", text.strip().lower())
    size = int(float(match[1]) * (1024 if match[3] else 1000) ** ("kmgt".index(match[2]) + 1)) if match else 0
    if size < _LEAST_MEMORY:
        raise StoreError(f"--memory-limit takes a size from 250MB up, such as 2GB, not {text!r}.")
    return size


def _allowed_threads() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    limits += _numbers_in_environment("SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS")
    quotas = _cgroup_values("cpu.max")
    quotas += map(list.__add__, _cgroup_values("cpu.cfs_quota_us"), _cgroup_values("cpu.cfs_period_us"))
    limits += [math.ceil(int(quota) / int(period)) for quota, period in quotas if quota.isdigit()]
    return max(1, min(limits))


def _allowed_memory() -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits += [megabytes << 20 for megabytes in _numbers_in_environment("SLURM_MEM_PER_NODE")]
    values = _cgroup_values("memory.max") + _cgroup_values("memory.limit_in_bytes")
    return min(limits + [int(value) for (value,) in values if value.isdigit()])


def _numbers_in_environment(*names: str) -> list[int]:
    values = [os.environ.get(name, "") for name in names]
    return [int(value) for value in values if value.isdigit() and int(value)]


def _cgroup_values(filename: str) -> list[list[str]]:
    """The words of `filename` in this process's control groups and in those above them."""
    values = []
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []:
        _, controller, group = line.split(":", 2)
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError):
                values.append((_CGROUP / controller / folder / filename).read_text().split())
    return values
