"""The table of what can be exported. Each kind is a module here, with a `KIND`."""

from importlib import import_module

from pinf_tui.model.errors import PinfError
from pinf_tui.workflows.exports.kind import ExportKind

_NAMES = (
    "lifetime",
    "curves",
    "summary",
    "uniqueness",
    "weights",
    "groups",
    "forecast",
    "similarity",
    "distances",
    "clusters",
    "predictions",
    "snapshots",
    "matrix",
    "networks",
)
KINDS: dict[str, ExportKind] = {name: import_module(f"{__name__}.{name}").KIND for name in _NAMES}


def kind_named(name: str) -> ExportKind:
    if name not in KINDS:
        raise PinfError(f"There is no export {name!r}. Choose from {', '.join(KINDS)}.")
    return KINDS[name]
