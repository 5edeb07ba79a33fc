"""Networks that a table lists with their columns, as requests to import them."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pinf_tui.model.errors import PinfError
from pinf_tui.workflows.importing import ImportRequest
from store.options import ReadOptions


def positional_options(columns: str, node_times: str | None, node_columns: str = "1 2") -> ReadOptions:
    """`columns` is "1 2 4": the source, the target and, unless node times are given, the time."""
    source, target, time, *_ = [*columns.split(), None, None, None]
    return ReadOptions(
        source,
        target,
        time,
        node_times=node_times,
        node_columns=",".join(node_columns.split()) if node_times else None,
    )


def listed_networks(folder: Path) -> Iterator[tuple[ImportRequest, str]]:
    """Each row of `networks.csv` in a folder, as an import and its credit."""
    with (folder / "networks.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    try:
        for row in rows:
            node_times = str(folder / "networks" / row["node_times"]) if row["node_times"] else None
            options = positional_options(row["source_target_time"], node_times, row["node_time_columns"])
            # A table gives its networks as published, with ids that differ only in case kept apart.
            options = replace(options, fold_case=False)
            paths = [str(folder / "networks" / row["file"])]
            yield ImportRequest(paths, options, row["name"], row["domain"], row["family"]), row["credit"]
    except KeyError as column:
        raise PinfError(f"{folder / 'networks.csv'} has no column {column}.") from None
