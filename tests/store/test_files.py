"""Writing and locking on the file systems of clusters."""

import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from helpers import add, random_edges

from pinf_tui.datasets import managing
from store.workspace import files


def refusing(code):
    def refuse(*_arguments):
        raise OSError(code, os.strerror(code))

    return refuse


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_a_file_that_appears_meanwhile_is_kept(tmp_path, monkeypatch, has_hard_links):
    if not has_hard_links:
        monkeypatch.setattr(Path, "hardlink_to", refusing(errno.EPERM))
    with files.replacing(tmp_path / "free", overwrite=False) as draft:
        draft.write_text("ours")
    with pytest.raises(FileExistsError), files.replacing(tmp_path / "taken", overwrite=False) as draft:
        draft.write_text("ours")
        (tmp_path / "taken").write_text("theirs")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"free": "ours", "taken": "theirs"}


def test_without_flock_two_files_are_written_side_by_side(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "flock", refusing(errno.ENOSYS))
    with files.replacing(tmp_path / "a") as first:
        first.write_text("a")
        with files.replacing(tmp_path / "b") as second:
            second.write_text("b")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "a", "b": "b"}


def test_another_machines_job_stays_until_it_has_long_been_silent(tmp_path, monkeypatch):
    # As seen from another machine, a local lock is always free.
    monkeypatch.setattr(files, "flock", lambda *_: None)
    with files.scratch(tmp_path) as running:
        monkeypatch.setattr(files, "machine", lambda: "another")
        long_ago = (time.time() - 8 * 24 * 3600,) * 2
        os.utime(running, long_ago)
        files.clear_abandoned(tmp_path)
        assert running.exists()
        os.utime(running / "lock", long_ago)
        files.clear_abandoned(tmp_path)
        assert not running.exists()


def just_before_the_next_lock(monkeypatch, action):
    flock = files.flock

    def delayed(*arguments):
        monkeypatch.setattr(files, "flock", flock)
        action()
        flock(*arguments)

    monkeypatch.setattr(files, "flock", delayed)


def test_a_lock_on_a_deleted_file_does_not_clear_a_living_job(tmp_path, monkeypatch):
    (folder := tmp_path / f"{files._own_prefix()}starting").mkdir()
    with ExitStack() as job:

        def start_after_another_clearer():
            (folder / "lock").unlink()
            job.enter_context(files.locked(folder))

        just_before_the_next_lock(monkeypatch, start_after_another_clearer)
        files.clear_abandoned(tmp_path)
        assert folder.exists()


def test_a_job_whose_lock_file_was_replaced_starts_again_in_a_safe_folder(tmp_path, monkeypatch):
    def replace_the_lock_file():
        (lock,) = tmp_path.glob("*/lock")
        lock.unlink()
        lock.touch()

    just_before_the_next_lock(monkeypatch, replace_the_lock_file)
    with files.scratch(tmp_path) as folder:
        files.clear_abandoned(tmp_path)
        assert list(tmp_path.iterdir()) == [folder]


def test_what_is_being_cleared_on_a_signal_can_no_longer_be_published(tmp_path, monkeypatch):
    def publish_meanwhile(*_arguments, **_options):
        with pytest.raises(FileNotFoundError):
            (folder / "network").rename(tmp_path / "published")
        tries.append(True)

    tries = []
    with files.scratch(tmp_path) as folder, monkeypatch.context() as patched:
        (folder / "network").mkdir()
        patched.setattr(files.shutil, "rmtree", publish_meanwhile)
        files.clear_own_scratch()
    files.clear_abandoned(tmp_path)
    assert tries and not list(tmp_path.iterdir())


def test_a_prune_just_after_a_folder_was_found_does_not_fail_a_writer(session, monkeypatch):
    def mkdir_and_prune(path, *arguments, **options):
        if path != session.workspace.cache:
            return mkdir(path, *arguments, **options)
        pruned.append(path)
        raise FileExistsError(errno.EEXIST, "File exists")

    mkdir, pruned = Path.mkdir, []
    session.workspace.create()
    monkeypatch.setattr(Path, "mkdir", mkdir_and_prune)
    session.cache().put_if_possible("key", 1)
    assert pruned and session.cache().get("key") is None


def test_changes_take_turns_without_flock(session, monkeypatch):
    monkeypatch.setattr(files, "flock", refusing(errno.ENOLCK))
    add(session, "n", random_edges(1))
    write_record = session.workspace._write_record
    monkeypatch.setattr(session.workspace, "_write_record", lambda record: time.sleep(0.1) or write_record(record))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda labels: managing.label(session, ["n"], *labels), [("d", None), (None, "f")]))
    assert [(each.domain, each.family) for each in managing.list_networks(session)] == [("d", "f")]


@pytest.mark.parametrize(
    ("holder", "patience"), [(files.machine, 3600), (lambda: "another", 0.05)], ids=["here", "far"]
)
def test_a_dead_holders_turn_is_taken_over(tmp_path, monkeypatch, holder, patience):
    monkeypatch.setattr(files, "_LONGEST_TURN_SECONDS", patience)
    (tmp_path / "turn").mkdir()
    (dead := tmp_path / "turn" / f"{holder()}-1").touch()
    with files.scratch(tmp_path) as folder, files.exclusive(tmp_path, folder):
        assert not dead.exists()
