"""The seam between reading what is stored, which is quick, and computing, whose libraries are slow to import.

Each module here is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any


class _Module:
    """importlib's LazyLoader is not safe on threads in Python 3.11."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


if TYPE_CHECKING:
    from pinf_tui import figures
    from pinf_tui.method import synthetic
    from pinf_tui.workflows import downloading
    from pinf_tui.workflows.numeric import atlas_building, comparing, forecasts, groups, measuring, storing, voting
    from store import engine
    from store.attributes import matching, reading
    from store.importing import pipeline
    from store.importing import source as sources
else:
    figures = _Module("pinf_tui.figures")
    synthetic = _Module("pinf_tui.method.synthetic")
    downloading = _Module("pinf_tui.workflows.downloading")
    atlas_building = _Module("pinf_tui.workflows.numeric.atlas_building")
    comparing = _Module("pinf_tui.workflows.numeric.comparing")
    forecasts = _Module("pinf_tui.workflows.numeric.forecasts")
    groups = _Module("pinf_tui.workflows.numeric.groups")
    measuring = _Module("pinf_tui.workflows.numeric.measuring")
    storing = _Module("pinf_tui.workflows.numeric.storing")
    voting = _Module("pinf_tui.workflows.numeric.voting")
    engine = _Module("store.engine")
    matching = _Module("store.attributes.matching")
    reading = _Module("store.attributes.reading")
    pipeline = _Module("store.importing.pipeline")
    sources = _Module("store.importing.source")

__all__ = [
    "atlas_building",
    "comparing",
    "downloading",
    "engine",
    "figures",
    "forecasts",
    "groups",
    "matching",
    "measuring",
    "pipeline",
    "reading",
    "sources",
    "storing",
    "synthetic",
    "voting",
]
