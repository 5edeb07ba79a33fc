"""What every workflow starts from: a workspace, limits on resources, and somewhere to report progress."""

import errno
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from pinf_tui.model.errors import Exists, PinfError, Question
from store import files
from store.errors import AmbiguousInput, NameTaken, StoreError
from store.records import Network
from store.resources import Resources
from store.results import Results
from store.workspace import Workspace

if TYPE_CHECKING:
    from store.engine import Engine

_ATTEMPTS = 5
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class ChangedMeanwhile(PinfError):
    """Another process replaced, removed or pruned a network that this one was reading."""


def _quiet(_stage: str, _fraction: float | None) -> None:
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
    memory_limit: str | None = None
    temp_dir: Path | None = None
    # Takes a stage and the fraction of it that is done. Raising from it cancels the work.
    progress: Callable[[str, float | None], None] = _quiet
    # Takes the error of one network among all of them. Returning from it goes on with the rest.
    on_skipped: Callable[[PinfError], None] = _fail

    def __post_init__(self) -> None:
        object.__setattr__(self, "home", Path(self.home).expanduser().absolute())

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.home)

    @cached_property
    def resources(self) -> Resources:
        return Resources.allowed(self.threads, self.memory_limit, self.temp_dir)

    def silent(self) -> "Session":
        return replace(self, progress=_quiet, on_skipped=_fail)

    def for_each(self, names: Sequence[str], work: Callable[[Network], _Result]) -> list[_Result]:
        """No names means all networks, and then a damaged or tiny one need not stop the others."""
        if names:
            return list(map(work, self.workspace.find_all(names)))
        done, errors = [], []
        for network in self.workspace.networks():
            try:
                with _plain_errors():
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
    def engine(self) -> Iterator["Engine"]:
        from store import engine

        parent = self.workspace.temp if self.workspace.is_writable() else Path(tempfile.gettempdir())
        with engine.start(parent, self.resources, self.progress) as started:
            yield started

    @contextmanager
    def reading(self, network: Network) -> Iterator["Engine"]:
        from store.engine import reading

        with self.using([network]), self.engine() as engine, reading(engine, self.workspace, network):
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


def abandon_work() -> None:
    """Delete this process's temporary files, just before it exits on a signal."""
    files.clear_own_scratch()


def workflow(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Marks an entry point: it raises only PinfError, and starts over if its networks change under it."""

    @wraps(function)
    def entry(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        with _plain_errors():
            for _ in range(_ATTEMPTS - 1):
                try:
                    return function(*arguments, **keywords)
                except ChangedMeanwhile:
                    continue
            return function(*arguments, **keywords)

    return entry


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except AmbiguousInput as error:
        raise Question(str(error), error.answers) from None
    except StoreError as error:
        raise (Exists if isinstance(error, NameTaken) else PinfError)(str(error), error.title) from None
    except MemoryError:
        raise PinfError("That needs more memory. Raise --memory-limit, or lower --threads.", "Out of memory") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _explain(error) from None


def _explain(error: OSError) -> PinfError:
    path = str(error.filename or "").partition("/.pinf-tui-job-")[0]
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return PinfError(
            "The disk is full. Nothing stored was changed. Free some space (`pinf-tui prune` may help), "
            "or use --temp-dir or --home on a larger disk.",
            "Disk full",
        )
    cure = "Check the path."
    if error.errno in (errno.EACCES, errno.EROFS, errno.EPERM):
        cure = "Check its permissions, or choose another place (--home moves the workspace)."
    return PinfError(f"{path}{': ' * bool(path)}{error.strerror or error}. {cure}", "File problem")
