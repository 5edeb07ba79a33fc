"""What cohorts are cut from: the times of birth, and the user's dates. Both count from the first edge."""

import numpy as np

from store import timeline
from store.engine import Engine
from store.errors import Impossible
from store.queries.reading import Reading
from store.queries.spool import Array
from store.queries.window import read_window


def birth_times(engine: Engine, reading: Reading) -> Array:
    """The earliest first."""
    return np.sort(engine.arrays(f"select {reading.edges.since_first('birth')} from {reading.relation}")[0])


def time_of(reading: Reading, text: str) -> float:
    """Of a date for --cohorts, which is read as --since reads it."""
    edges = reading.edges
    try:
        since = read_window(text, None, edges.unit, edges.first, edges.last).since
    except Impossible as error:
        raise Impossible(str(error).replace("--since", "--cohorts"), options=("cohorts",)) from None
    assert since
    date = timeline.to_date(since.start, edges.unit)
    return reading.elapsed_at(date) if date else edges.elapsed(since.start)
