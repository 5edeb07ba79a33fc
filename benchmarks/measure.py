"""Timing whole processes, side by side."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("pinf-tui"))
SHARED = Path(os.environ.get("PINF_TUI_TEST_DATA") or Path(__file__).parents[2] / "shared")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def run(*command):
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{errors.decode()}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6)


def in_turn(repeats, *contenders):
    """The median cost of each. Taking turns spreads the machine's moods over all of them."""
    rounds = [[contender() for contender in contenders] for _ in range(repeats)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.megabytes for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]


def ours(home, *arguments, fresh=False):
    if fresh:
        shutil.rmtree(home, ignore_errors=True)
    return run(COMMAND, "--home", home, *arguments)


def rival(name, *arguments):
    return run(sys.executable, Path(__file__).with_name("rivals.py"), name, *arguments)


def report(work, our_cost, their_cost=None, note=""):
    ratio = f"{their_cost.seconds / our_cost.seconds:.1f}x" if their_cost else ""
    print(f"| {work} | {our_cost} | {their_cost or ''} | {ratio} | {note} |", flush=True)
