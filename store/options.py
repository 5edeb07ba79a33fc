"""How to read a file. Every field is optional: what is left out is found from the data, or asked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    source: str | None = None
    target: str | None = None
    time: str | None = None
    time_format: str | None = None
    node_times: str | None = None
    node_columns: str | None = None
    count: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    # For these three, None means "ask if it matters", and False or "" means "no".
    bipartite: bool | None = None
    fold_case: bool | None = None
    split_targets: str | None = None
