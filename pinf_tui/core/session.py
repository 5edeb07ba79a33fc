"""What every workflow starts from: a workspace, limits on resources, and somewhere to report progress."""

import os
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pinf_tui.core.errors import ChangedMeanwhile, PinfError
from pinf_tui.core.failures import plain_errors
from pinf_tui.version import __version__
from store.errors import StoreError
from store.resources import BYTES_FOR_A_PARTICIPANT, LEAST_BYTES_FOR_A_PARTICIPANT, Resources
from store.workspace import files
from store.workspace.folder import Workspace
from store.workspace.records import Network
from store.workspace.results import Results

if TYPE_CHECKING:
    from store.engine import Engine

_Result = TypeVar("_Result")
_LONGEST_CAUSE = 200
_SECONDS_BETWEEN_UPDATES = 0.2
_SECONDS_BEFORE_ESTIMATE = 0.5


def _quiet(_stage: str, _fraction: float | None) -> None:
    pass


def _unheard(_line: str) -> None:
    pass


def _fail(error: PinfError) -> None:
    raise error


def default_home() -> Path:
    if given := os.environ.get("PINF_TUI_HOME"):
        return Path(given)
    from platformdirs import user_data_path

    return user_data_path("pinf-tui")


@dataclass(frozen=True)
class Session:
    home: Path = field(default_factory=default_home)
    threads: int | None = None
    memory_limit: str | int | None = None
    temp_dir: Path | None = None
    # Takes a stage and the fraction of it that is done. Raising from it cancels the work.
    progress: Callable[[str, float | None], None] = _quiet
    # Takes the error of one network among all of them. Returning from it goes on with the rest.
    on_skipped: Callable[[PinfError], None] = _fail
    # Takes a line that the user should read beside the result, such as the window that was used.
    notify: Callable[[str], None] = _unheard

    def __post_init__(self) -> None:
        object.__setattr__(self, "home", Path(self.home).expanduser().absolute())

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.home)

    @cached_property
    def resources(self) -> Resources:
        resources = Resources.allowed(self.threads, self.memory_limit, self.temp_dir)
        if self.threads and resources.threads < self.threads:
            self.notify(f"The memory limit has room for {resources.threads} of the {self.threads} threads.")
        return resources

    def silent(self) -> "Session":
        return replace(self, progress=_quiet, on_skipped=_fail, notify=_unheard)

    def report_scope(self, network: Network, lines: Sequence[str]) -> None:
        for line in lines:
            self.notify(f"{network.name}: {line}")

    def for_each(self, names: Sequence[str], work: Callable[[Network], _Result]) -> list[_Result]:
        """No names means all networks, and then a damaged or tiny one need not stop the others."""
        if names:
            return list(map(work, self.workspace.find_all(names)))
        done, errors = [], [PinfError(problem) for problem in self.workspace.problems()]
        for network in self.workspace.networks():
            try:
                with plain_errors():
                    done.append(work(network))
            except ChangedMeanwhile:
                raise
            except PinfError as error:
                errors.append(error)
        for each in errors:
            (self.on_skipped if done else _fail)(each)
        return done

    def results(self, network: Network) -> Results:
        return Results(self.workspace, self.workspace.results_folder(network))

    def cache(self) -> Results:
        """For results whose key is their input's content, and so belong to no one network."""
        return Results(self.workspace, self.workspace.cache)

    @contextmanager
    def engine(self, resources: Resources | None = None) -> Iterator["Engine"]:
        from store.engine import start

        parent = self.workspace.temp if self.workspace.is_writable() else Path(tempfile.gettempdir())
        with start(parent, resources or self.resources, self.progress) as started:
            yield started

    @contextmanager
    def reading(self, network: Network, *, holds_little: bool = False) -> Iterator["Engine"]:
        nodes = network.report.nodes
        each = LEAST_BYTES_FOR_A_PARTICIPANT if holds_little and network.report.integer_ids else BYTES_FOR_A_PARTICIPANT
        left = self.resources.beside(nodes * each, f"the {nodes:,} participants of {network.name!r}")
        with (
            self.using([network]),
            self.engine(left) as engine,
            engine.reading(self.workspace, network),
        ):
            yield engine

    @contextmanager
    def using(self, networks: list[Network]) -> Iterator[None]:
        """A file that vanishes is damage only if nobody changed the workspace."""
        before = self.workspace.last_change()
        try:
            yield
        except (StoreError, FileNotFoundError) as error:
            versions = {network.version for network in self.workspace.networks()}
            vanished = isinstance(error, FileNotFoundError) and str(self.home) in str(error.filename)
            if (
                vanished
                or self.workspace.last_change() != before
                or any(each.version not in versions for each in networks)
            ):
                raise ChangedMeanwhile("Another process changed this network meanwhile. Try again.") from None
            raise


def check_memory_limit(limit: str) -> None:
    with plain_errors():
        Resources.allowed(memory=limit)


def abandon_work() -> None:
    """Delete this process's temporary files, just before it exits on a signal."""
    files.clear_own_scratch()


def log_unexpected(session: Session, error: BaseException) -> PinfError:
    """Write the traceback to the log, and give the one line for the user."""
    where = f"The details are in {log_file(session)}."
    try:
        log_file(session).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with log_file(session).open("a", encoding="utf-8", errors="replace") as log:
            print(datetime.now(UTC).isoformat(), __version__, file=log)
            traceback.print_exception(error, file=log)
    except OSError:
        where = "The log could not be written."
    cause = "".join(str(error).splitlines()[:1])[:_LONGEST_CAUSE]
    return PinfError(f"Unexpected {type(error).__name__}: {cause} {where}", "Unexpected error")


def log_file(session: Session) -> Path:
    return session.home / "errors.log"


class ProgressClock:
    """A job's stage, how far it is, and the time left."""

    def __init__(self) -> None:
        self.stage = ""
        self.fraction: float | None = None
        self._stage_started = self._last_shown = 0.0

    def update(self, stage: str, fraction: float | None) -> bool:
        """Whether it is time to show this. Slow links should not carry every step."""
        now = time.monotonic()
        if stage != self.stage:
            self._stage_started = now
        self.stage, self.fraction = stage, fraction
        due = now - self._last_shown >= _SECONDS_BETWEEN_UPDATES
        if due:
            self._last_shown = now
        return due

    def describe(self) -> str:
        if self.fraction is None:
            return f"{self.stage}…"
        elapsed = time.monotonic() - self._stage_started
        if elapsed < _SECONDS_BEFORE_ESTIMATE or not self.fraction:
            return f"{self.stage} {self.fraction:.0%}"
        left = elapsed * (1 - self.fraction) / self.fraction
        return f"{self.stage} {self.fraction:.0%}, {_time_left(left)} left"


def _time_left(seconds: float) -> str:
    """In the smallest unit that needs at most two digits."""
    minutes = seconds / 60
    if seconds < 100:
        return f"{seconds:.0f} s"
    if minutes < 100:
        return f"{minutes:.0f} min"
    return f"{minutes / 60:.1f} h"
