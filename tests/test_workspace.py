"""Faults, damage and other processes."""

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
from helpers import add, exported, random_edges, stored_edges, write_edges
from stress import stress

from pinf_tui.model.errors import PinfError
from pinf_tui.model.settings import Settings
from pinf_tui.workflows import comparison, networks
from pinf_tui.workflows.analysis import analyse, stored_analysis
from store import files, resources

FROZEN = Path(__file__).with_name("frozen") / "format-1"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_short_stress_run_loses_nothing(tmp_path):
    assert stress(tmp_path, kills=6, processes=3, seed=1)[0] >= 6


def test_concurrent_changes_are_all_kept(session):
    names = [add(session, f"n{index}", [(1, 2, index)]).name for index in range(6)]
    with ThreadPoolExecutor(12) as pool:
        domains = pool.map(lambda name: networks.label(session, [name], "d", None), names)
        families = pool.map(lambda name: networks.label(session, [name], None, "f"), names)
        list(domains), list(families)
    assert {(each.domain, each.family) for each in networks.list_networks(session)} == {("d", "f")}


def test_a_network_replaced_during_its_analysis_gives_the_new_result(session):
    add(session, "n", random_edges(1))
    pending = [random_edges(2, 700)]

    def replace_once(stage, _fraction):
        if stage == "fitting" and pending:
            add(session, "n", pending.pop(), replace=True)

    analyse(replace(session, progress=replace_once), "n", Settings())
    assert analyse(session, "n", Settings()).fit.edges == 700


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
    with subprocess.Popen([COMMAND, "import", "-"], stdin=subprocess.PIPE) as waiting:
        while not (running := list(session.workspace.temp.glob("*/1"))):
            time.sleep(0.02)
        networks.label(session, ["kept"], "x", None)
        assert running[0].exists()
        waiting.send_signal(number)
        assert waiting.wait() == (-number if number == signal.SIGKILL else 128 + number)
    networks.label(session, ["kept"], "y", None)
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


@pytest.mark.parametrize("damage", ["cut", "flip", "delete"])
def test_damaged_edges_affect_only_their_network(session, damage):
    hurt, _ = add(session, "hurt", random_edges(1)), add(session, "whole", random_edges(2))
    path = session.workspace.edges_file(hurt)
    content = path.read_bytes()
    path.write_bytes(
        content[:9000] if damage == "cut" else content[:13_000] + b"x" * 9 + content[13_009:-99] + b"y" * 99
    )
    if damage == "delete":
        path.unlink()
    with pytest.raises(PinfError, match=r"'hurt'.*--replace"):
        analyse(session, "hurt", Settings())
    assert analyse(session, "whole", Settings()).fit.edges == 600
    add(session, "hurt", random_edges(1), replace=True)
    assert analyse(session, "hurt", Settings()).fit.edges == 600


def test_a_damaged_record_is_reported_and_its_edges_kept(cli, session):
    hurt, _ = add(session, "hurt", random_edges(1)), add(session, "whole", random_edges(2))
    record = session.workspace.edges_file(hurt).with_name("network.json")
    record.write_text(record.read_text().replace(hurt.version, "0" * 16))
    cli("prune")
    listed = cli("list")
    assert "whole" in listed.stdout and f"pinf-tui remove {hurt.id}" in listed.stderr
    assert session.workspace.edges_file(hurt).exists()
    cli("remove", hurt.id)
    assert not cli("list").stderr


def test_damaged_results_are_computed_again(session):
    network = add(session, "n", random_edges(1))
    before = [exported(session, kind) for kind in ("curves", "weights", "matrix")]
    for path in session.workspace.results_folder(network).iterdir():
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
    assert [exported(session, kind) for kind in ("curves", "weights", "matrix")] == before


def test_each_setting_has_its_own_result(session):
    network = add(session, "n", random_edges(1))
    analyse(session, "n", Settings())
    changes = {"snapshots": 50, "split": "time", "ties": "together", "since": "3", "until": "9", "exclude": ["1"]}
    for name, value in {**changes, "burn_in": 1, "roles": 2, "influence": "pagerank"}.items():
        assert stored_analysis(session, network, Settings(**{name: value})) is None
    for name, value in {"seed": 1, "rho": [4], "resample": "bootstrap"}.items():
        assert stored_analysis(session, network, Settings(**{name: value})).stability == {}


def test_a_new_network_costs_one_row_of_distances(session, monkeypatch):
    for seed in range(4):
        add(session, f"n{seed}", random_edges(seed))
    comparison.compare(session, [], Settings())
    add(session, "a new one", random_edges(9))
    computed, real = [], comparison.similarity.distance
    monkeypatch.setattr(comparison.similarity, "distance", lambda *pair: computed.append(1) or real(*pair))
    comparison.compare(session, [], Settings())
    assert len(computed) == 4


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
    found = networks.list_networks(session)
    assert [[each.name, each.domain, each.family] for each in found] == [each["labels"] for each in expected]
    for network, each in zip(found, expected, strict=True):
        assert files.text_digest(repr(stored_edges(session, network))) == each["edges"]
        for _ in ("as stored", "computed again"):
            assert analyse(session, network.name, Settings(20)).h[0] == pytest.approx(each["h"])
            networks.prune(session, [network.name])


def test_defaults_respect_a_container_and_a_batch_job(tmp_path, monkeypatch):
    (tmp_path / "job").mkdir()
    (tmp_path / "own").write_text("0::/job\n")
    (tmp_path / "cpu.max").write_text("100000 100000\n")
    (tmp_path / "job" / "memory.max").write_text("1000000000\n")
    monkeypatch.setattr(resources, "_CGROUP", tmp_path)
    monkeypatch.setattr(resources, "_OWN_CGROUPS", tmp_path / "own")
    assert resources.Resources.allowed() == resources.Resources(1, 600_000_000)
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "500")
    assert resources.Resources.allowed().memory == 300 << 20
