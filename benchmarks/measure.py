"""Timing whole processes, side by side."""

import os
import shutil
import statistics
import subprocess
import sys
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


# A child's peak memory starts at its parent's, so a small parent stands between.
LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6)
sys.exit(bool(status))
"""


def run(*command):
    done = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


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
    ratio = f"{their_cost.seconds / our_cost.seconds:.2f}x" if their_cost else ""
    print(f"| {work} | {our_cost} | {their_cost or ''} | {ratio} | {note} |", flush=True)
