"""How to read a file. Every field is optional: what is left out is found from the data, or asked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

_FLAGS = ("skip_bad_rows", "bipartite", "fold_case", "keep_ids", "merge_files")
_REPEATABLE = ("where", "missing_ids")
_COLUMN_LISTS = ("time", "node_columns", "replies")


@dataclass(frozen=True)
class ReadOptions:
    source: str | None = None
    target: str | None = None
    # One column, or several with commas between them.
    time: str | None = None
    time_format: str | None = None
    # A path, or a table in memory.
    node_times: Any = None
    node_columns: str | None = None
    count: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    # For these four, None means "ask if it matters", and False or "" means "no".
    bipartite: bool | None = None
    fold_case: bool | None = None
    split_sources: str | None = None
    split_targets: str | None = None
    # "ID,PARENT": the rows are posts, and each reply is an edge to the author of its parent.
    replies: str | None = None
    # Each is "COL=VALUE" or "COL!=VALUE".
    where: tuple[str, ...] = ()
    # Ids that stand for nobody.
    missing_ids: tuple[str, ...] = ()
    # Take ids that look like placeholders, or rounded, for participants.
    keep_ids: bool = False
    # Join files whose layouts or time units disagree.
    merge_files: bool = False

    def __post_init__(self) -> None:
        for name in _REPEATABLE:
            object.__setattr__(self, name, _as_texts(getattr(self, name)))
        if isinstance(self.node_times, str | PathLike):
            object.__setattr__(self, "node_times", str(self.node_times) or None)

    @property
    def has_node_times(self) -> bool:
        return self.node_times is not None

    @property
    def separators(self) -> dict[str, str | None]:
        """What stands between several names in a cell, for each end."""
        return {"source": self.split_sources, "target": self.split_targets}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "ReadOptions":
        """Takes its own fields from `values`, as a program may give them: `time=3`, `replies=("id", "parent")`."""
        given = {each.name: values[each.name] for each in fields(cls) if values.get(each.name) is not None}
        for name, value in given.items():
            if name in _FLAGS:
                given[name] = bool(value)
            elif name in _COLUMN_LISTS:
                given[name] = ",".join(_as_texts(value))
            elif name not in (*_REPEATABLE, "node_times"):
                given[name] = str(value)
        return cls(**given)


def _as_texts(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else (str(value),)
