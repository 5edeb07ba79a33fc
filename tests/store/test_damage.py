"""Damage names its network and stops no other, and nothing else is called damage."""

import errno
import os
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest
from helpers import add, exported, random_edges

from pinf_tui.core.errors import PinfError
from pinf_tui.core.failures import plain_errors
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets import managing

HEADER, BLOCK = 4096, 262_144


def flip(path, offset):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)


def read_everything(session, network):
    with plain_errors(), session.reading(network) as engine:
        return [
            column.tolist() for table in ("edges", "participants") for column in engine.arrays(f"from network.{table}")
        ]


def test_a_flipped_byte_in_any_block_names_the_network(session):
    hurt = add(session, "hurt", [(f"p{a}", f"p{b}", time) for a, b, time in random_edges(1)])
    path = session.workspace.edges_file(hurt)
    whole, named = read_everything(session, hurt), []
    for offset in [0, 9, HEADER + 9, 2 * HEADER + 9, *range(3 * HEADER + 99, path.stat().st_size, BLOCK)]:
        flip(path, offset)
        try:
            # A block may be unused.
            assert read_everything(session, hurt) == whole
        except PinfError as error:
            assert "'hurt'" in str(error) and "damaged" in str(error)
            named.append(offset)
        flip(path, offset)
    assert len(named) >= 6


@pytest.mark.parametrize("damage", ["cut", "flip", "delete"])
def test_damaged_edges_affect_only_their_network(session, damage):
    hurt, _ = add(session, "hurt", random_edges(1)), add(session, "whole", random_edges(2))
    path = session.workspace.edges_file(hurt)
    if damage == "cut":
        os.truncate(path, 9000)
    elif damage == "flip":
        flip(path, 3 * HEADER + BLOCK + 99)
    else:
        path.unlink()
    left_out = []
    for kind in ("curves", "weights"):
        assert {row["network"] for row in exported(replace(session, on_skipped=left_out.append), kind)} == {"whole"}
    assert left_out and all("'hurt'" in str(error) and "--replace" in str(error) for error in left_out)
    add(session, "hurt", random_edges(1), replace=True)
    assert analyse(session, "hurt", Settings()).fit.edges == 600


def test_a_damaged_record_is_reported_and_its_edges_kept(quick_cli, session):
    hurt, _ = add(session, "hurt", random_edges(1)), add(session, "whole", random_edges(2))
    record = session.workspace.edges_file(hurt).with_name("network.json")
    record.write_text(record.read_text().replace(hurt.version, "0" * 16))
    managing.prune(session)
    listed = quick_cli("list")
    assert "whole" in listed.stdout and '"hurt"' in listed.stderr and f"pinf-tui remove {hurt.id}" in listed.stderr
    assert session.workspace.edges_file(hurt).exists()
    partial = quick_cli("export", "curves", status=1)
    assert {row["network"] for row in partial.rows()} == {"whole"} and '"hurt"' in partial.stderr
    managing.remove(session, [hurt.id])
    assert session.workspace.problems() == []


def test_damaged_results_are_computed_again(session):
    network = add(session, "n", random_edges(1))
    before = [exported(session, kind) for kind in ("curves", "weights", "matrix")]
    for path in session.workspace.results_folder(network).iterdir():
        flip(path, path.stat().st_size // 2)
    assert [exported(session, kind) for kind in ("curves", "weights", "matrix")] == before


def test_an_unreadable_record_is_not_damage(session, monkeypatch):
    private, public = add(session, "private", [(1, 2, 3)]), add(session, "public", [(1, 2, 3)])
    read_bytes, code = Path.read_bytes, errno.EACCES

    def refuse_private(path):
        if path.parent.name == private.id:
            raise OSError(code, os.strerror(code))
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", refuse_private)
    (problem,) = session.workspace.problems()
    assert "Permission denied" in problem and "remove" not in problem and managing.list_networks(session) == [public]
    code = errno.EMFILE
    with pytest.raises(PinfError, match="ulimit -n"):
        managing.list_networks(session)


def test_running_out_of_open_files_is_not_damage(session):
    network = add(session, "n", random_edges(1))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with pytest.raises(PinfError, match="ulimit -n"), plain_errors(), session.engine() as engine:
        resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
        try:
            with engine.reading(session.workspace, network):
                pass
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_file_that_another_program_holds_is_not_damage(session):
    network = add(session, "n", random_edges(1))
    hold = "import fcntl, sys; file = open(sys.argv[1], 'r+'); fcntl.lockf(file, fcntl.LOCK_EX); print(); input()"
    command = [sys.executable, "-uc", hold, session.workspace.edges_file(network)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(PinfError, match=r"'n'.*another program"):
            read_everything(session, network)
        holder.communicate(b"\n")


def test_a_failed_query_of_a_whole_file_is_not_damage(session):
    with pytest.raises(duckdb.InvalidInputException), session.reading(add(session, "n", [(1, 2, 3)])) as engine:
        engine.rows("select error('corrupt checksum') from network.edges")
