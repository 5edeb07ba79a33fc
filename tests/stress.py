"""Several processes work on one workspace while being killed at random. Nothing may be lost.

python tests/stress.py FOLDER [KILLS] [PROCESSES] [SEED]
"""

import random
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from helpers import random_edges, write_edges

COMMAND = str(Path(sys.executable).with_name("pinf-tui"))
SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT]
# In Unix seconds, since cohorts need dates.
START, WEEK = 1_500_000_000, 7 * 86_400
# Each must always say the same of the same edges, whatever was killed before.
QUESTIONS = [["lifetime"], ["forecast"], ["groups", "--cohorts", "year"]]


class Actor:
    """Owns one network, so it always knows the two states that the network may be in."""

    def __init__(self, folder, number, seed, known):
        self.folder, self.name, self.known = folder, f"n{number}", known
        self.rng = random.Random(f"{seed} {number}")
        self.output = folder / f"{self.name}.csv"
        self.report = folder / f"{self.name}.html"
        self.state = None
        self.kills = 0
        # How long each command takes under this load, so that kills fall all over its run.
        self.seconds = defaultdict(lambda: 1.0)
        self.finished = Counter()

    def run(self, *arguments, may_kill=False):
        """The output, or None if it was killed."""
        process = subprocess.Popen(
            [COMMAND, "--home", self.folder / "home", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        started = time.monotonic()
        try:
            output, errors = process.communicate(
                timeout=self.rng.uniform(0.3, 1.2) * self.seconds[arguments[0]] if may_kill else 300
            )
        except subprocess.TimeoutExpired:
            assert may_kill, f"{arguments} hangs"
            process.send_signal(self.rng.choice(SIGNALS))
            process.communicate(timeout=30)
            self.kills += bool(process.returncode)
            self.seconds[arguments[0]] *= 1.25 if self.finished[arguments[0]] else 4
            return None
        assert process.returncode == 0, (arguments, errors)
        if may_kill:
            self.seconds[arguments[0]] = time.monotonic() - started
            self.finished[arguments[0]] += 1
        return output

    def step(self):
        version = self.rng.randrange(2)
        actions = [(["import", self.folder / f"{version}.csv", "--name", self.name, "--replace"], (self.name, version))]
        if self.state:
            name, current = self.state
            other = self.name if name != self.name else self.name + "-renamed"
            actions = [
                (["import", self.folder / f"{version}.csv", "--name", name, "--replace"], (name, version)),
                (["rename", name, other], (other, current)),
                (["remove", name], None),
                (["prune", name], self.state),
                (["analyze", name, "--seed", str(self.rng.randrange(99))], self.state),
                (["analyze", "shared", "--seed", str(self.rng.randrange(99))], self.state),
                (["export", "weights", "shared", "-o", self.output, "--force"], self.state),
                (["export", "summary"], self.state),
                (["report", name, "-o", self.report, "--force"], self.state),
                *(([command, name, *options], self.state) for command, *options in QUESTIONS),
            ]
        arguments, after = self.rng.choice(actions)
        output = self.run(*arguments, may_kill=True)
        finished = output is not None
        if finished and any(arguments[0] == command for command, *_ in QUESTIONS):
            self.check_answer(arguments[0], output)
        found = self.observe()
        assert found == after or (not finished and found == self.state), (arguments, self.state, found)
        assert not self.output.exists() or self.output.read_text() == self.known["shared"]
        assert not self.report.exists() or self.report.read_text().rstrip().endswith("</html>")
        self.state = found

    def check_answer(self, command, output):
        name, version = self.state
        words = output.replace(name, "").split()
        assert words and words == self.known.setdefault((command, version), words), (command, self.state)

    def observe(self):
        names = [line.split()[0] for line in self.run("list").splitlines()[1:]]
        own = [name for name in names if name.partition("-")[0] == self.name]
        assert "shared" in names and len(own) <= 1, names
        return (own[0], self.known[self.run("export", "weights", own[0]).replace(own[0] + ",", "")]) if own else None


def stress(folder, kills, processes, seed):
    known = {}
    setup = Actor(folder, "", seed, known)
    for version in range(2):
        edges = [(a, b, START + week * WEEK) for a, b, week in random_edges(version, 20_000, 2000)]
        path = write_edges(folder / f"{version}.csv", edges)
        setup.run("import", path, "--name", "shared", "--replace")
        known["shared"] = setup.run("export", "weights", "shared")
        known[known["shared"].replace("shared,", "")] = version
    actors = [Actor(folder, number, seed, known) for number in range(processes)]
    failed = []

    for actor in actors:
        actor.run("import", folder / "0.csv", "--name", actor.name)
        actor.state = (actor.name, 0)

    def act(actor):
        while sum(each.kills for each in actors) < kills and not failed:
            try:
                actor.step()
            except BaseException as error:
                failed.append(error)
                raise

    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(act, actors))
    setup.run("label", "shared", "--domain", "survivor")
    assert not list((folder / "home" / "tmp").iterdir())
    return sum(actor.kills for actor in actors), sum((actor.finished for actor in actors), Counter())


if __name__ == "__main__":
    numbers = [int(number) for number in sys.argv[2:]] + [200, 8, 0][len(sys.argv) - 2 :]
    Path(sys.argv[1]).mkdir()
    kills, finished = stress(Path(sys.argv[1]), *numbers)
    print(f"Nothing was lost: {numbers[1]} processes, {kills} commands killed and {finished.total()} finished.")
    print("Finished:", ", ".join(f"{command} {count}" for command, count in sorted(finished.items())))
