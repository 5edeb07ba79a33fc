"""The tables of results by participant (weights, cells, changes, forecasts): paging through them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from store import timeline
from store.quoting import literal, parquet
from store.workspace.records import Network

if TYPE_CHECKING:
    from store.engine import Engine

# In a log of fewer days, times of day are worth showing.
_SHORT_LOG_DAYS = 30


@dataclass(frozen=True)
class Page:
    """Of the participants whose id or name contains `search`, `count` from the place `start` on."""

    search: str
    start: int
    count: int


def with_names(table: Path, network: Network, order: str = "order by id") -> str:
    """A stored table with a `participant` column. A join loses the order, so `order` restores it."""
    if network.report.integer_ids:
        return f"(select *, id::varchar as participant from {parquet(table)})"
    return f"""(from {parquet(table)}
        join (select id, name as participant from network.participants) using (id) {order})"""


def best_first(network: Network, measure: str) -> str:
    """An order for `with_names` in which equals go by name, so that the order of a file's rows has no effect."""
    return f"order by {measure} desc, {'id' if network.report.integer_ids else 'participant'}"


def with_titles(table: Path, network: Network, titles: Path | None) -> str:
    """`with_names` in no order, and a column `name` from a table of (id, name), or null."""
    named = with_names(table, network, order="")
    if titles is None:
        return f"(select *, null::varchar as name from {named})"
    return f"(from {named} left join {parquet(titles)} using (id))"


def ranking(
    engine: "Engine", named: str, network: Network, measure: str, page: Page
) -> tuple[list[dict[str, Any]], int]:
    """Rows of `with_titles` with their `rank`, and the number of matches. A match keeps its rank among everyone."""
    order = best_first(network, measure)
    limit = f"limit {min(page.count, network.report.nodes)} offset {page.start}"
    if page.search:
        text = literal(page.search)
        matches = f"contains(lower(participant), lower({text})) or contains(lower(name), lower({text}))"
        query = f"""select row_number() over ({order}) as rank, * from {named}
            qualify {matches} order by participant = {text} desc, name = {text} desc, rank {limit}"""
    else:
        matches = "true"
        query = f"""select {page.start} + row_number() over ({order}) as rank, *
            from (from {named} {order} {limit}) order by rank"""
    columns = [name for name, *_ in engine.rows(f"describe {query}")]
    rows = [dict(zip(columns, row, strict=True)) for row in engine.rows(query)]
    return rows, engine.value(f"select count(*) from {named} where {matches}")


def show_time(network: Network, span: float, time: float) -> str:
    """As finely as a log of that span needs."""
    unit = network.report.time_unit
    is_short = span < _SHORT_LOG_DAYS * timeline.age_unit(unit)[1]
    return to_the_minute(timeline.show(time, unit)) if is_short else timeline.show_day(time, unit)


def to_the_minute(shown: str) -> str:
    day, _, clock = shown.partition("T")
    return f"{day} {clock[:5]}".rstrip()


def row_of(engine: "Engine", table: Path, id_: int, columns: list[str]) -> tuple[Any, ...]:
    return engine.row(f"select {', '.join(columns)} from {parquet(table)} where id = {id_}")


def trajectory(engine: "Engine", cells: Path, id_: int) -> list[tuple[int, float, float]]:
    """A participant's non-zero cells, as (age, gain, value)."""
    return engine.rows(f"select age, gain, value from {parquet(cells)} where id = {id_} order by age")


def share_of_rises(engine: "Engine", changes: Path) -> float:
    """Rounded, because a parallel sum differs in its last digits from run to run."""
    rises, movement = engine.row(f"""select fsum(greatest(change, 0)), fsum(abs(change)) from {parquet(changes)}""")
    return round(rises / movement, 10) if movement else 0.0
