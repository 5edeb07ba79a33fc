"""The real app on a pseudo-terminal: time to the first paint, and from a key to its paint."""

import os
import pty
import re
import select
import statistics
import subprocess
import termios
import time
from collections import defaultdict
from itertools import cycle

from measure import COMMAND

JOBS = {
    b"Importing": "an import",
    b"Analysing": "an analysis",
    b"Comparing": "a DTW matrix",
    b"Predicting": "a prediction",
}
DOWN, UP = b"\x1b[B", b"\x1b[A"


class Terminal:
    def __init__(self, *arguments):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (36, 120))
        env = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "120", "LINES": "36"}
        self.started = time.perf_counter()
        self._process = subprocess.Popen([COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        self.job, self._output = None, b""

    def wait_for(self, text, seconds=30):
        deadline = time.perf_counter() + seconds
        while (
            text not in self._output and select.select([self._ours], [], [], max(deadline - time.perf_counter(), 0))[0]
        ):
            self._output += os.read(self._ours, 1 << 16)
        self.job = ([self.job, *re.findall(b"|".join(JOBS), self._output)])[-1]
        return text in self._output

    def press(self, key):
        self._output = b""
        os.write(self._ours, key)

    def close(self):
        self._process.terminate()
        self.wait_for(b"\x1b[?1049l")
        self._process.wait()


def first_paint(home, first_name):
    """Seconds until the panes show, and until the list is in them."""
    terminal = Terminal("--home", home)
    times = []
    for text in (b"1 Networks", first_name.encode()):
        assert terminal.wait_for(text)
        times.append(time.perf_counter() - terminal.started)
    terminal.close()
    return times


def key_to_paint(home, large_file):
    """Milliseconds at the 95th percentile, and the number of keys, for each kind of job.

    A key counts as painted when the curve pane shows the next network.
    """
    terminal = Terminal("--home", home, large_file, "--name", "net-050b", "--replace")
    assert terminal.wait_for(b"net-000")
    samples, keys = defaultdict(list), cycle([DOWN, UP])

    def sample():
        job, pressed = terminal.job, time.perf_counter()
        terminal.press(next(keys))
        assert terminal.wait_for(b"2 Curve", 5)
        if job:
            samples[JOBS[job]].append(1000 * (time.perf_counter() - pressed))
        terminal.wait_for(b"(a pause)", 0.02)

    while not (samples["an analysis"] and terminal.job in (b"Comparing", b"Predicting")):
        sample()
    terminal.press(b"m")
    terminal.wait_for(b"(a pause)", 0.5)
    for _ in range(60):
        sample()
    terminal.close()
    return {
        job: (statistics.quantiles(times, n=20, method="inclusive")[-1], len(times)) for job, times in samples.items()
    }
