"""Threads and memory: the defaults, and what may be asked for."""

import os
import subprocess
import sys

import pytest
from helpers import add, random_edges

from pinf_tui.core import session
from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves import centralities
from pinf_tui.curves.stored import analyse
from store import resources
from store.resources import Resources

MEBIBYTE = 2**20


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Its limit of 3 GB is on the control group above our own."""
    (tmp_path / "job" / "step").mkdir(parents=True)
    (tmp_path / "own").write_text("0::/job/step\n")
    (tmp_path / "job" / "memory.max").write_text("3000000000\n")
    (tmp_path / "job" / "step" / "memory.max").write_text("max\n")
    monkeypatch.setattr(resources, "_CGROUP", tmp_path)
    monkeypatch.setattr(resources, "_OWN_CGROUPS", tmp_path / "own")


@pytest.mark.parametrize(
    ("environment", "memory"),
    [
        ({}, 1_800_000_000),
        ({"SLURM_MEM_PER_NODE": "0"}, 1_800_000_000),
        ({"SLURM_MEM_PER_NODE": "2000"}, 1200 * MEBIBYTE),
        ({"SLURM_MEM_PER_CPU": "2000"}, 1200 * MEBIBYTE),
        ({"SLURM_MEM_PER_CPU": "500", "SLURM_CPUS_ON_NODE": "5"}, 1500 * MEBIBYTE),
        ({"SLURM_MEM_PER_CPU": "500", "SLURM_CPUS_ON_NODE": "8", "SLURM_CPUS_PER_TASK": "4"}, 1200 * MEBIBYTE),
    ],
)
def test_default_memory_is_60_percent_of_the_tightest_limit(container, monkeypatch, environment, memory):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert Resources.allowed().memory == memory


def test_default_threads_respect_quotas_and_a_batch_job(container, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _process: range(16), raising=False)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    (tmp_path / "cpu.cfs_quota_us").write_text("-1\n")
    (tmp_path / "cpu.cfs_period_us").write_text("100000\n")
    assert Resources.allowed(memory="9GB").threads == 16
    (tmp_path / "cpu.cfs_quota_us").write_text("800000\n")
    assert Resources.allowed(memory="9GB").threads == 8
    (tmp_path / "job" / "cpu.max").write_text("250000 100000\n")
    assert Resources.allowed(memory="9GB").threads == 3
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "2")
    assert Resources.allowed(memory="9GB").threads == 2


@pytest.mark.parametrize("limit", [2 * 10**9, 2e9, "2GB", " 2000 mb", "1953125KiB"])
def test_a_memory_limit_is_bytes_or_text(limit):
    assert Session(memory_limit=limit).resources.memory == 2 * 10**9


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("threads", value) for value in (-1, 0, 1.5, "2", True)),
        *(("memory_limit", value) for value in (0, 2000, float("nan"), float("inf"), "2", "749MB", ["2GB"])),
        *(("temp_dir", value) for value in ("absent", 3)),
    ],
)
def test_other_values_get_our_own_error(tmp_path, name, value):
    with pytest.raises(PinfError, match=f"--{name.replace('_', '-')} takes"):
        add(Session(tmp_path / "home", **{name: value}), "n", [(1, 2, 3)])


def test_threads_are_cut_to_what_the_memory_holds_and_the_user_is_told():
    told = []
    assert Session(threads=16, memory_limit="1.5GB", notify=told.append).resources.threads == 4
    assert told == ["The memory limit has room for 4 of the 16 threads."]


def test_what_cannot_spill_comes_off_the_limit():
    asked = Resources.allowed(16, "3GB")
    assert asked.beside(1150 * 10**6, "it") == Resources(6, 2 * 10**9, is_strict=True)
    assert asked.beside(650 * 10**6, "it", per_thread=500 * 10**6) == Resources(3, 2 * 10**9, is_strict=True)
    assert Resources(16, 10**9).beside(10**10, "it") == Resources(1, 750 * 10**6)


@pytest.mark.parametrize(
    ("module", "cost", "influence"),
    [(session, "LEAST_BYTES_FOR_A_PARTICIPANT", "degree"), (centralities, "_BYTES_FOR_A_LINK", "pagerank")],
    ids=["participants", "links"],
)
def test_a_limit_that_cannot_hold_is_refused_with_one_that_can(session, monkeypatch, module, cost, influence):
    add(session, "n", random_edges(1))
    monkeypatch.setattr(module, cost, 10**7)
    with pytest.raises(PinfError, match=r"'n', --memory-limit must be at least \d+MB") as refusal:
        analyse(Session(session.home, memory_limit="750MB"), "n", Settings(10, influence=influence))
    enough = str(refusal.value).split()[-1].rstrip(".")
    assert analyse(Session(session.home, memory_limit=enough), "n", Settings(10, influence=influence)).fit.edges == 600


@pytest.mark.thorough
def test_fitting_roles_gives_blas_its_threads_back(session):
    add(session, "n", random_edges(1))
    script = """
import pinf_tui, threadpoolctl
pinf_tui.open("n").using(snapshots=5, roles=2).h
print(*{each["num_threads"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"})"""
    env = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    threads = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, check=True).stdout
    assert len(threads.split()) == 1
