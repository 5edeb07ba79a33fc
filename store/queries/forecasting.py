"""What a forecast needs beside the gains: the recent pace, and everyone who is present."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from store import timeline
from store.queries.selection import Edges
from store.queries.snapshots import Snapshots
from store.quoting import literal

if TYPE_CHECKING:
    from store.engine import Engine


def time_to_double(engine: "Engine", edges: Edges, share: float) -> float:
    """How long as many edges again take, in the unit of age, at the pace of that last share of them.

    The pace runs from one distinct time to another, so that times as coarse as years give the right one too.
    There must be two.
    """
    earlier = edges.between(0, math.ceil(edges.count * (1 - share)))
    start = engine.value(f"select max(time) from {earlier} where time < {literal(edges.last)}")
    since_then = engine.value(f"select count(*) from {edges.relation} where time > {literal(start)}")
    _, unit_length = timeline.age_unit(edges.unit)
    return float((edges.last - start) / unit_length) * edges.count / since_then


def with_veterans(snapshots: Snapshots) -> Snapshots:
    """Those who had an edge before the window count as arriving with their first edge in it."""
    return replace(snapshots, participants=f"(select id, arrival, false as is_veteran from {snapshots.participants})")
