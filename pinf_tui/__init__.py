"""How influence ages in a temporal network. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pinf_tui.api import Result, analyze, compare
    from pinf_tui.model.errors import PinfError, Question

__version__ = "1.0.0"
__all__ = ["PinfError", "Question", "Result", "analyze", "compare"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'pinf_tui' has no attribute {name!r}")
    return getattr(import_module("pinf_tui.model.errors" if name in __all__[:2] else "pinf_tui.api"), name)
