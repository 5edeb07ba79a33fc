"""How influence ages in a temporal network. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pinf_tui.version import __version__ as __version__

if TYPE_CHECKING:
    from pinf_tui.api import Distances, Findings, Result, analyze, compare, networks, report
    from pinf_tui.api import open as open
    from pinf_tui.core.errors import PinfError, Question


# Without `open`, which under `import *` would hide the built-in one.
__all__ = ["Distances", "Findings", "PinfError", "Question", "Result", "analyze", "compare", "networks", "report"]
_ERRORS = ("PinfError", "Question")


def __dir__() -> list[str]:
    return [*__all__, "open", "__version__"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that the command starts quickly."""
    if name not in __dir__():
        raise AttributeError(f"module 'pinf_tui' has no attribute {name!r}")
    return getattr(import_module("pinf_tui.core.errors" if name in _ERRORS else "pinf_tui.api"), name)
