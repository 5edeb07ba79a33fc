"""Turning the store's and the system's errors into errors for users, at every entry point."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

from pinf_tui.core.errors import ChangedMeanwhile, Exists, PinfError, Question, SystemFault
from store.errors import AmbiguousInput, Damaged, NameTaken, StoreError
from store.workspace.files import SCRATCH_PREFIX

_KINDS: dict[type, type[PinfError]] = {NameTaken: Exists, Damaged: SystemFault}
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ATTEMPTS = 5
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except AmbiguousInput as error:
        raise Question(error.doubts, error.hint, error.options) from None
    except StoreError as error:
        kind = _KINDS.get(type(error), PinfError)
        raise kind(str(error), error.title, error.remedies, error.options) from None
    except MemoryError:
        raise SystemFault(
            "That needs more memory. Raise --memory-limit, or lower --threads.", "Out of memory"
        ) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _explain(error) from None


def _explain(error: OSError) -> SystemFault:
    path = str(error.filename or "").partition(f"/{SCRATCH_PREFIX}")[0]
    if error.errno in DISK_FULL:
        return SystemFault(
            "The disk is full. Nothing stored was changed. Free some space (`pinf-tui prune` may help), "
            "or use --temp-dir or --home on a larger disk.",
            "Disk full",
        )
    if error.errno in (errno.EMFILE, errno.ENFILE):
        return SystemFault("Too many files are open. Raise the limit with `ulimit -n`.", "Too many open files")
    cure = "Check the path."
    if error.errno in (errno.EACCES, errno.EROFS, errno.EPERM):
        cure = "Check its permissions, or choose another place (--home moves the workspace)."
    problem = f"{error.strerror or error}. {cure}"
    return SystemFault(f"{path}: {problem}" if path else problem, "File problem")


def workflow(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Marks an entry point: it raises only PinfError, and starts over if its networks change under it."""

    @wraps(function)
    def entry(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        with plain_errors():
            for _ in range(_ATTEMPTS - 1):
                try:
                    return function(*arguments, **keywords)
                except ChangedMeanwhile:
                    continue
            return function(*arguments, **keywords)

    return entry
