"""Where the paper's networks are published."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Download:
    """A row of the paper's Table 1."""

    name: str
    domain: str
    family: str
    nodes: int
    edges: int
    url: str
    columns: str
    node_times_url: str
    # The edge list inside an archive.
    unpacked_name: str
    # Where times are counts of days, the date that 0 stands for.
    day_zero: str
    credit: str


def downloads() -> list[Download]:
    with Path(__file__).with_name("catalogue.csv").open(encoding="utf-8", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    return [Download(**{**row, "nodes": int(row["nodes"]), "edges": int(row["edges"])}) for row in rows]
