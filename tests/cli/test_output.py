"""Tables, progress, and streams that are closed or full."""

import os
import subprocess
from unittest.mock import Mock

import pytest
from conftest import COMMAND
from helpers import add, random_edges
from rich.cells import cell_len

from pinf_tui.cli import main, output
from pinf_tui.core.session import ProgressClock
from pinf_tui.datasets import managing

ROWS = [["network", "edges"], ["[/b] :smile: 网络\x1b[2J", "7"], ["x" * 100, "1,000"]]


def test_a_pipe_gets_whole_lines_of_plain_text(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("FORCE_COLOR", "1")
    output.say_table(ROWS, right_from=1)
    lines = capsys.readouterr().out.splitlines()
    assert [cell_len(line) for line in lines] == [107] * 3
    assert lines[1].split() == ["[/b]", ":smile:", "网络\\x1b[2J", "7"]


def test_a_terminal_wraps_long_cells_and_loses_nothing(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    lines = output.table_lines(ROWS, right_from=1, indent=2)
    assert {cell_len(line) for line in lines} == {38}
    assert "".join(lines).count("x") == 101 and lines[1].split() == ["[/b]", ":smile:", "网络\\x1b[2J", "7"]
    assert output.table_lines([["0.123"] * 9], 0, 0) == ["  ".join(["0.123"] * 9)]


@pytest.mark.parametrize("fraction", [None, 0.5])
def test_progress_stays_on_one_line(monkeypatch, fraction):
    monkeypatch.setenv("COLUMNS", "40")
    clock = ProgressClock()
    clock.update("[/b] reading\n" + "a long name " * 9, fraction)
    line = output.progress_line(clock)
    assert "[/b] reading" in line and "\n" not in line and cell_len(line) < 40


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("list >&-", 1, "Error: Cannot write to standard output: Bad file descriptor.\n"),
        ("list >/dev/full", 1, "Error: Cannot write to standard output: No space left on device.\n"),
        ("--help >/dev/full", 1, "Error: Cannot write to standard output: No space left on device.\n"),
        ("export networks >/dev/full", 1, "Error: Cannot write to standard output: No space left on device.\n"),
        ("label n --domain d >&- 2>&-", 0, ""),
    ],
)
def test_closed_and_full_streams(session, command, status, message):
    if "/dev/full" in command and not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    add(session, "n", [(1, 2, 3)])
    done = subprocess.run(f"'{COMMAND}' {command}", shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (status, message)


@pytest.mark.parametrize("variable", ["LC_ALL=C", "PYTHONIOENCODING=latin-1"])
def test_sparklines_are_ascii_where_the_terminal_is_not_utf8(session, cli, variable):
    add(
        session,
        "n",
        [(a, b, f"{2000 + time // 50}-01-{time % 25 + 1:02}") for a, b, time in random_edges(1, 4000, 400)],
    )
    environment = os.environ | dict([variable.split("=")])
    shown = cli("groups", "n", "--cohorts", "year", "--snapshots", 20, env=environment).stdout
    assert shown.isascii() and "#" in shown and "?" not in shown


def test_figures_need_no_backend_of_the_calling_kernel(session, cli):
    add(session, "n", random_edges(1))
    # A kernel's own is "module://matplotlib_inline.backend_inline", which is as unknown outside its environment.
    cli("export", "curves", "--snapshots", 5, "-o", "h.svg", env=os.environ | {"MPLBACKEND": "inline_of_a_kernel"})
    assert os.path.getsize("h.svg")


@pytest.mark.parametrize(("error", "status"), [(EOFError, 1), (KeyboardInterrupt, 130)])
def test_only_an_interrupt_exits_with_130(monkeypatch, capsys, error, status):
    monkeypatch.setattr(managing, "prune", Mock(side_effect=error))
    assert main.run(["prune"]) == status
    assert ("Unexpected EOFError" in capsys.readouterr().err) == (status == 1)
