"""A network's edges in the form that its statistics are taken from: bounded in size, and free of row order."""

from typing import Any

from store import timeline
from store.engine import Engine
from store.records import Network

# A larger network is judged by its beginning. Unlike a sample of edges, that keeps triangles and repeats whole.
MOST_EVENTS = 600_000
_SECONDS_IN_A_YEAR = 365.25 * 86_400


def first_events(engine: Engine, network: Network) -> dict[str, Any]:
    """The columns of `method.events.Events`. Participants are numbered by name, as ids can follow row order."""
    # Twice as many rows, for a file that lists each edge both ways.
    last_row = min(network.report.edges, 2 * MOST_EVENTS) - 1
    last_time = f"(select time from network.edges where rowid = {last_row})"
    engine.run(
        f"""create or replace table first_events as
        with numbered as materialized (
            select id, row_number() over (order by name, id)::integer as number from network.participants
            where id in (select unnest([source, target]) from network.edges where time <= {last_time})
        )
        select least(a.number, b.number) as low, greatest(a.number, b.number) as high, time, count(*) as edges,
            bool_or(a.number < b.number) as upward, bool_or(a.number > b.number) as downward
        from network.edges join numbered as a on a.id = source join numbered as b on b.id = target
        where time <= {last_time} group by low, high, time order by time, low, high limit {MOST_EVENTS}""",
        "edge statistics",
    )
    return engine.columns("from first_events")


def time_span(engine: Engine) -> float:
    return engine.value("select max(time)::double - min(time)::double from network.edges")


def seconds_in(unit: str | None) -> float | None:
    if unit in timeline.MICROSECONDS:
        return float(timeline.MICROSECONDS[unit] / 10**6)
    return _SECONDS_IN_A_YEAR if unit == timeline.YEAR else None
