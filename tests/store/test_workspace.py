"""Faults and other processes."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import COMMAND
from helpers import add, exported, heed_signals, random_edges, stored_edges, write_edges
from stress import stress

from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse, stored_analysis
from pinf_tui.datasets import managing
from pinf_tui.datasets.attributes import describe_attributes
from pinf_tui.datasets.origin import import_command
from store.errors import NameTaken
from store.workspace import files

FROZEN = Path(__file__).parents[1] / "frozen" / "format-1"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_short_stress_run_loses_nothing(tmp_path):
    stress(tmp_path, kills=3, processes=2, seed=1)
    assert Session(tmp_path / "home").workspace.find("shared").domain == "survivor"


def test_concurrent_changes_are_all_kept(session):
    names = [add(session, f"n{index}", [(1, 2, index)]).name for index in range(6)]
    with ThreadPoolExecutor(12) as pool:
        domains = pool.map(lambda name: managing.label(session, [name], "d", None), names)
        families = pool.map(lambda name: managing.label(session, [name], None, "f"), names)
        list(domains), list(families)
    assert {(each.domain, each.family) for each in managing.list_networks(session)} == {("d", "f")}


def test_a_network_replaced_during_its_analysis_never_mixes_the_two(session):
    add(session, "n", random_edges(1))
    add(session, "old", random_edges(1))
    add(session, "new", random_edges(2, 700))
    pending = [random_edges(2, 700)]

    def replace_once(stage, _fraction):
        if stage == "fitting" and pending:
            add(session, "n", pending.pop(), replace=True)

    during = analyse(replace(session, progress=replace_once), "n", Settings())
    assert not pending and during.fit == analyse(session, "old", Settings()).fit
    assert analyse(session, "n", Settings()).fit == analyse(session, "new", Settings()).fit


def test_raising_from_progress_cancels_and_leaves_nothing(session):
    network = add(session, "n", random_edges(1))

    def cancel(stage, _fraction):
        if stage == "fitting":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analyse(replace(session, progress=cancel), "n", Settings())
    assert stored_analysis(session, network, Settings()) is None
    assert not list(session.workspace.temp.iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_running_jobs_files_stay_and_a_dead_ones_go(session, number):
    add(session, "kept", [(1, 2, 3)])
    with subprocess.Popen([COMMAND, "import", "-"], stdin=subprocess.PIPE, preexec_fn=heed_signals) as waiting:
        while not (running := list(session.workspace.temp.glob("*/1"))):
            assert waiting.poll() is None
            time.sleep(0.02)
        managing.label(session, ["kept"], "x", None)
        assert running[0].exists()
        waiting.send_signal(number)
        assert waiting.wait(60) == (-number if number == signal.SIGKILL else 128 + number)
    managing.label(session, ["kept"], "y", None)
    assert not list(session.workspace.temp.iterdir())


def test_a_full_disk_changes_nothing(cli, session):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    add(session, "n", random_edges(1, 5000, 500))
    cli("export", "matrix", "-o", "out.csv")
    before, exported_before = snapshot(session.home), Path("out.csv").read_bytes()
    other = write_edges("other.csv", random_edges(2, 5000))
    for command in (["import", other, "--name", "n", "--replace"], ["export", "matrix", "-o", "out.csv", "--force"]):
        assert "disk is full" in cli(*command, status=1, preexec_fn=fill_disk).stderr
    assert (snapshot(session.home), Path("out.csv").read_bytes()) == (before, exported_before)


@pytest.mark.skipif(os.geteuid() == 0, reason="root can write anywhere")
def test_a_read_only_workspace_can_be_read(cli, session, tmp_path):
    add(session, "n", random_edges(1))
    curves = cli("export", "curves").stdout
    subprocess.run(["chmod", "-R", "a-w", session.home], check=True)
    try:
        assert cli("export", "curves").stdout == curves
        for command in (
            ["remove", "n"],
            ["analyze", "--seed", "1"],
            ["export", "curves", "-o", session.home / "c.csv"],
        ):
            assert "permissions" in cli(*command, status=1).stderr
    finally:
        subprocess.run(["chmod", "-R", "u+w", session.home], check=True)


def test_each_setting_has_its_own_result(session):
    network = add(session, "n", random_edges(1))
    analyse(session, "n", Settings())
    changes = {"snapshots": 50, "split": "time", "ties": "together", "since": "3", "until": "9", "exclude": ["1"]}
    for name, value in {**changes, "burn_in": 1, "roles": 2, "influence": "pagerank"}.items():
        assert stored_analysis(session, network, Settings(**{name: value})) is None
    for name, value in {"seed": 1, "rho": [4], "resample": "bootstrap"}.items():
        assert stored_analysis(session, network, Settings(**{name: value})).stability == {}


def test_a_newer_workspace_is_refused_untouched(cli, session):
    add(session, "n", random_edges(1))
    assert session.home.stat().st_mode & 0o077 == 0
    (session.home / "workspace.json").write_text('{"format": 2}')
    before = snapshot(session.home)
    for command in (["list"], ["remove", "n"], ["import", "edges.csv"], ["prune"], ["demo"]):
        assert "newer pinf-tui" in cli(*command, status=1).stderr
    assert snapshot(session.home) == before


def test_the_frozen_workspace_of_format_1_opens_whole(session):
    """Never regenerate it: it stands for the workspaces that users have."""
    shutil.unpack_archive(FROZEN.with_suffix(".tar.xz"), session.home, filter="data")
    expected = json.loads(FROZEN.with_suffix(".json").read_text())
    found = managing.list_networks(session)
    assert [[each.name, each.domain, each.family] for each in found] == [each["labels"] for each in expected]
    for network, each in zip(found, expected, strict=True):
        assert files.text_digest(repr(stored_edges(session, network))) == each["edges"]
        for _ in ("as stored", "computed again"):
            assert analyse(session, network.name, Settings(20, ties="split")).h[0] == pytest.approx(each["h"])
            managing.prune(session, [network.name])


def test_a_workspace_with_dates_and_attributes_opens_whole(session):
    """Format 1 with its optional parts: 100 papers, ten a year, in two fields, and one that is only cited."""
    shutil.unpack_archive(FROZEN.with_name("format-1-optional-parts.tar.xz"), session.home, filter="data")
    (network,) = managing.list_networks(session)
    assert len(stored_edges(session, network)) == network.report.edges == 1720
    assert describe_attributes(session, "papers")[0].startswith("attributes: field (2 groups)")
    assert analyse(session, "papers", Settings(20)).lifetime.newcomers == 91
    assert "--node-times years.csv" in import_command(session, network, with_names=False)


def test_a_workspace_with_each_kind_of_log_opens_whole(session):
    """Format 1 with an activity log, undirected co-authors, and dates of papers that have no edge."""
    shutil.unpack_archive(FROZEN.with_name("format-1-kinds-of-log.tar.xz"), session.home, filter="data")
    edges = {each.name: len(stored_edges(session, each)) for each in managing.list_networks(session)}
    assert edges == {"cites": 39, "coauthors": 150, "events": 300}
    for _ in ("as stored", "computed again"):
        assert "Counts the events" in analyse(session, "events", Settings(10)).lifetime.reading
        assert "5 of 45 dated ids" in analyse(session, "cites", Settings(10)).lifetime.reading
        with pytest.raises(PinfError, match="undirected"):
            analyse(session, "coauthors", Settings(10, influence="in-degree"))
        managing.prune(session, list(edges))


def test_a_removed_network_can_be_put_back_unless_its_name_is_taken(session):
    first, second = add(session, "a", random_edges(1)), add(session, "b", random_edges(2))
    with session.workspace.scratch() as bin_:
        assert session.workspace.set_aside(["a", "b"], bin_) == [first, second]
        newcomer = add(session, "b", random_edges(3))
        with pytest.raises(NameTaken):
            session.workspace.put_back([first, second], bin_)
        assert session.workspace.networks() == [newcomer]
        session.workspace.put_back([first], bin_)
    assert session.workspace.networks() == [first, newcomer] and len(stored_edges(session, first)) == 600


@pytest.mark.parametrize("folder", ["why?", "a*[1]'s {b}", "year=2020"])
def test_marks_in_the_workspaces_path_are_only_text(session, tmp_path, folder):
    marked = replace(session, home=tmp_path / folder)
    for each in (session, marked):
        add(each, "n", [(f"p{a}", f"p{b}", time) for a, b, time in random_edges(1)])
    assert exported(marked, "weights", snapshots=10) == exported(session, "weights", snapshots=10)
