"""The app's parts that need no screen."""

import asyncio
import os
import subprocess
import sys

import pytest
from app_user import analysed_home, stored_names, three  # noqa: F401
from textual import events

from pinf_tui.datasets import managing
from pinf_tui.ui.input_order import ParserWithoutAlt
from pinf_tui.ui.jobs import Job, JobQueue, JobState, Priority
from pinf_tui.ui.look import Look
from pinf_tui.ui.widgets.chart import Canvas, Chart, Drawing, Scale, Series
from pinf_tui.ui.widgets.file_list import dates_beside, matching_files
from pinf_tui.ui.widgets.heat_map import MatrixLayout
from pinf_tui.ui.worker import Call, WorkerProcess


@pytest.mark.parametrize(
    ("scale", "most", "ticks"),
    [
        (Scale(0, 0.37, is_log=False), 5, [0, 0.1, 0.2, 0.3]),
        (Scale(0, 399, is_log=True), 5, [0, 1, 10, 100]),
        (Scale(0.0016, 0.04, is_log=True), 4, [0.002, 0.005, 0.01, 0.02]),
        (Scale(0.0005, 5, is_log=True), 2, [0.01, 1]),
    ],
)
def test_ticks_are_round(scale, most, ticks):
    assert scale.ticks(most) == pytest.approx(ticks)


def test_a_spike_does_not_flatten_the_rest_and_a_noisy_tail_is_smoothed():
    spiked, level = [0.6] + [0.001] * 399, [0.002, 0.004] * 200
    chart = Chart("", [Series("a", spiked), Series("b", level, 1)], smoothing=4)
    drawing = Drawing(chart, Look(ascii=True), Scale(0, 399, is_log=True), (50, 12), log_y=True)
    column = "".join(drawing.canvas.text(row, None).plain[45] for row in range(12))
    assert column.count("o") == column.count("*") == 1 and column.index("*") - column.index("o") >= 2


@pytest.mark.parametrize("count", [3, 10, 30, 90])
def test_the_matrix_fills_its_width_and_never_merges_rows(count):
    layout = MatrixLayout.fit(["a name"] * count, 120, 40)
    assert layout.xs[-1] == 120 and layout.columns == count
    assert layout.rows == min(count, 39) and len(set(layout.ys)) == len(layout.ys)


@pytest.mark.parametrize("key", ["e", "f", "1", "\r", "/", "\x1b[A"])
def test_escape_is_not_lost_before_a_quick_key(key):
    def keys(*chunks):
        parser = ParserWithoutAlt()
        return [event.key for chunk in chunks for event in parser.feed(chunk) if isinstance(event, events.Key)]

    assert keys(f"s\x1b{key}") == keys("s\x1b", key) == ["s", "escape", *keys(key)]
    assert keys("\x1b", "[A") == ["up"]


def test_lines_that_share_a_cell_keep_their_own_colours():
    canvas = Canvas(1, 1)
    canvas.line((0, 0), (1, 0), "red", None)
    canvas.line((0, 3), (1, 3), "blue", None)
    assert canvas.text(0, None).markup == "[blue]⣀[/blue]"


def test_patterns_and_sibling_dates(tmp_path):
    for name in ("a[1].csv", "a1.csv", "cites.txt.gz", "cites-dates.txt.gz", "other.txt", "timeline.txt"):
        (tmp_path / name).touch()
    assert matching_files("a?.csv") == ["a1.csv"] and matching_files("a[1].csv") == []
    assert dates_beside("cites.txt.gz") == "cites-dates.txt.gz" and dates_beside("other.txt") is None


async def test_the_last_job_gives_way_and_runs_again(session):
    process, ended = WorkerProcess(session), []
    queue, call = JobQueue(process, lambda: None), Call(managing.last_change)
    last = queue.add(Job("last", call, lambda _: ended.append("last"), priority=Priority.LAST))
    serving = asyncio.create_task(queue.serve())
    while last.state is not JobState.RUNNING:
        await asyncio.sleep(0)
    queue.add(Job("asked for", call, lambda _: ended.append("asked for")))
    while queue.active:
        await asyncio.sleep(0.02)
    serving.cancel()
    await process.stop()
    assert ended == ["asked for", "last"]


async def test_stopping_survives_the_refusal_of_macos(session, monkeypatch):
    def kill_and_refuse(group, number):
        os.kill(group, number)
        refused.append(group)
        raise PermissionError

    process, refused = WorkerProcess(session), []
    monkeypatch.setattr("pinf_tui.ui.worker.COMMAND", ["sleep", "60"])
    monkeypatch.setattr(os, "killpg", kill_and_refuse)
    running = asyncio.create_task(process.run(Call(managing.last_change)))
    while process._process is None:
        await asyncio.sleep(0.01)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert refused


async def test_a_call_that_is_cancelled_twice_leaves_no_process_behind(session, monkeypatch):
    process = WorkerProcess(session)
    with monkeypatch.context() as patch:
        patch.setattr("pinf_tui.ui.worker.COMMAND", ["sleep", "60"])
        running = asyncio.create_task(process.run(Call(managing.list_networks)))
        while (deaf := process._process) is None:
            await asyncio.sleep(0.01)
    while not running.done():
        running.cancel()
        await asyncio.sleep(0)
    assert await process.run(Call(managing.list_networks)) == [] and deaf.returncode is not None
    await process.stop()


def test_what_a_killed_app_had_removed_stays_removed_and_is_cleared(session, three):  # noqa: F811
    script = (
        "import os; from pinf_tui.datasets.managing import *; "
        "held = Removals(Session()); held.remove(['beta']); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", script])
    assert stored_names(session) == ["alpha", "gamma"]
    managing.label(session, ["alpha"], "qa", None)
    assert len(list(session.home.rglob("*.duckdb"))) == 2


def test_the_app_imports_neither_numpy_nor_duckdb():
    script = "import sys, pinf_tui.ui.launch; print(*{'numpy', 'duckdb', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
