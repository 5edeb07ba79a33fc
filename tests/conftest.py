import csv
import gc
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pinf_tui.cli import main, options, output
from pinf_tui.core.session import Session
from pinf_tui.ui import worker

SHARED = Path(os.environ.get("PINF_TUI_TEST_DATA") or Path(__file__).parents[2] / "shared")
COMMAND = str(Path(sys.executable).with_name("pinf-tui"))


# The tests already run side by side, and BLAS's idle threads would spin against them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# As in the command: the collector would walk every imported module again and again.
gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def own_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("PINF_TUI_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def workers_at_normal_priority(monkeypatch):
    """At the lowest, other tests would starve them."""
    monkeypatch.setattr(worker, "COMMAND", [part.replace("nice(19)", "nice(0)") for part in worker.COMMAND])


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path / "home", threads=2)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data" / "networks.csv").exists():
        pytest.skip("the public networks are absent; PINF_TUI_TEST_DATA names their folder")
    return SHARED


@pytest.fixture
def cli():
    """Runs the real command, and checks its exit status."""

    def run(*arguments, status=0, **options):
        done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
        return checked(done, status)

    return run


@pytest.fixture
def quick_cli(capfd, monkeypatch):
    """The same in this process, for commands that would spend most of their time importing libraries."""

    def run(*arguments, status=0):
        output.skipped.clear()
        monkeypatch.setattr(options, "_machine", {})
        capfd.readouterr()
        code = main.run(list(map(str, arguments)))
        return checked(subprocess.CompletedProcess(arguments, code, *capfd.readouterr()), status)

    yield run
    output.skipped.clear()


def checked(done, status):
    assert "Traceback" not in done.stderr and "Unexpected" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    done.rows = lambda: list(csv.DictReader(io.StringIO(done.stdout)))
    return done
