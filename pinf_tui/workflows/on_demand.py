"""The seam between reading what is stored, which is quick, and computing, whose libraries are slow to import."""

from importlib import import_module
from typing import Any


class _Module:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


def on_demand(name: str) -> Any:
    """A module that is imported when it is first used. importlib's LazyLoader is not safe on threads in 3.11."""
    return _Module(name)
