"""What every workflow's entry point does: it retries, and raises only our errors."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from pinf_tui.model.errors import ChangedMeanwhile
from pinf_tui.workflows.translation import plain_errors

_ATTEMPTS = 5
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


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
