"""How to read a file. The command line's options, their help and the API's conversions all come from these fields."""

from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from os import PathLike
from typing import Any


def _option(help_: str, metavar: str | None = None, *, default: Any = None, opposite: str | None = None) -> Any:
    """An option without a `metavar` is a flag. `opposite` is the flag that says no, which gives False or ""."""
    return field(default=default, metadata={"help": help_, "metavar": metavar, "opposite": opposite})


@dataclass(frozen=True)
class ReadOptions:
    """What is left out is found from the data, or asked. Fingerprints depend on the order: add new fields last."""

    source: str | None = _option("A header name, or a position from 1.", "COL")
    target: str | None = _option("The same, for the other end. The source's own column links co-authors.", "COL")
    time: str | None = _option("The same, for the time; or several, as in day,clock.", "COL")
    time_format: str | None = _option(
        "day-first, month-first, a strptime pattern, or s, ms, us, ns, minutes, hours, days, year, "
        "number, thousands, excel.",
        "F",
    )
    # A path, or a table in memory.
    node_times: Any = _option("Date each edge by its source, from this table.", "FILE")  # noqa: RUF009
    node_columns: str | None = _option("The columns of that table.", "ID,TIME")
    count: str | None = _option("Each row stands for this many edges.", "COL")
    delimiter: str | None = _option("One character, or tab or space.", "C")
    encoding: str | None = _option("Such as cp1251.", "E")
    skip_bad_rows: bool = _option("Drop and count unreadable rows.", default=False)
    bipartite: bool | None = _option("Keep the two columns' ids apart.", opposite="--no-bipartite")
    fold_case: bool | None = _option("Ignore letter case in names.", opposite="--no-fold-case")
    split_sources: str | None = _option("A source cell holds several names.", "SEP", opposite="--no-split-sources")
    split_targets: str | None = _option("A target cell holds several names.", "SEP", opposite="--no-split-targets")
    replies: str | None = _option("The rows are posts: link each author to the parent's author.", "ID,PARENT[,WITHIN]")
    where: tuple[str, ...] = _option("Keep only such rows; also with !=. Repeatable.", "COL=VALUE", default=())
    missing_ids: tuple[str, ...] = _option("An id that stands for nobody. Repeatable.", "ID", default=())
    keep_ids: bool = _option("Take placeholders, bots, rounded ids and records for participants.", default=False)
    merge_files: bool = _option("Join files although their layouts or time units differ.", default=False)
    sheet: str | None = _option("The sheet of a spreadsheet, or one of several lists of records in JSON.", "NAME")
    no_target: bool = _option("An activity log: each row is one gain of its source.", default=False)
    merge_names: bool | None = _option(
        "Merge doubtful spellings such as @ann and ann, or keep every spelling apart.", opposite="--no-merge-names"
    )
    drop_repeats: bool | None = _option("Count a row that repeats another once.", opposite="--keep-repeats")

    def __post_init__(self) -> None:
        for option in fields(self):
            object.__setattr__(self, option.name, _converted(option, getattr(self, option.name)))

    @property
    def has_node_times(self) -> bool:
        return self.node_times is not None

    @property
    def separators(self) -> dict[str, str | None]:
        """What stands between several names in a cell, for each end."""
        return {"source": self.split_sources, "target": self.split_targets}

    def changed(self) -> dict[str, Any]:
        """The values that differ from their defaults, by name."""
        values = ((option, getattr(self, option.name)) for option in fields(self))
        return {
            option.name: value
            for option, value in values
            if value is not None and (option.default is None or value != option.default)
        }

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "ReadOptions":
        """Takes its own fields from `values`, and leaves the rest."""
        return cls(**{option.name: values[option.name] for option in fields(cls) if option.name in values})


def _converted(option: Field[Any], value: Any) -> Any:
    """A value as a program may give it, such as `time=3` or `replies=("id", "parent")`, in the field's own type."""
    if value is None:
        return option.default
    if option.type is Any:
        return (str(value) or None) if isinstance(value, str | PathLike) else value
    if option.metadata["metavar"] is None:
        return bool(value)
    if value is False and option.metadata["opposite"]:
        return ""
    if isinstance(value, Mapping):
        value = [f"{column}={wanted}" for column, wanted in value.items()]
    texts = tuple(map(str, value if isinstance(value, Iterable) and not isinstance(value, str) else [value]))
    return texts if option.default == () else ",".join(texts)
