"""Tables as pandas frames, whose participants have the type that they came in with."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pinf_tui.model.errors import PinfError
from pinf_tui.workflows.origin import IdTypes

if TYPE_CHECKING:
    from pandas import DataFrame


def pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise PinfError("Frames need pandas. Install it with `pip install pandas`.", "An extra is missing") from None
    return pandas


def with_own_ids(columns: Mapping[str, Any], types: IdTypes) -> "DataFrame":
    """Under `bipartite`, a column `side` takes over the "source:" or "target:" of each name."""
    frame = pandas().DataFrame(columns)
    names = frame["participant"].tolist()
    if types.has_sides:
        parts = [name.split(":", 1) for name in names]
        frame.insert(frame.columns.get_loc("participant"), "side", [side for side, _ in parts])
        ids = [types.by_side[side](name) for side, name in parts]
    else:
        ids = list(map(types.by_side["source"], names))
    frame["participant"] = pandas().Series(ids, index=frame.index)
    return frame
