"""The tables of results by participant (weights, cells, changes, forecasts): paging through them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from store.quoting import literal, parquet
from store.workspace.records import Network

if TYPE_CHECKING:
    from store.engine import Engine


@dataclass(frozen=True)
class Page:
    """Of the participants whose name contains `search`, `count` from the place `start` on."""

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


def ranking(
    engine: "Engine", table: Path, network: Network, measure: str, columns: list[str], page: Page
) -> tuple[list[tuple[Any, ...]], int]:
    """Rows of (rank, id, participant, *columns), and the number of matches. A match keeps its rank among everyone."""
    named, order = with_names(table, network, order=""), best_first(network, measure)
    listed = ", ".join(["id", "participant", *columns])
    limit = f"limit {min(page.count, network.report.nodes)} offset {page.start}"
    if not page.search:
        rows = engine.rows(f"select {listed} from {named} {order} {limit}")
        ranked = [(rank, *row) for rank, row in enumerate(rows, page.start + 1)]
        return ranked, engine.value(f"select count(*) from {parquet(table)}")
    matches = f"contains(lower(participant), lower({literal(page.search)}))"
    rows = engine.rows(f"""select row_number() over ({order}) as rank, {listed} from {named}
        qualify {matches} order by participant = {literal(page.search)} desc, rank {limit}""")
    return rows, engine.value(f"select count(*) from {named} where {matches}")


def row_of(engine: "Engine", table: Path, id_: int, columns: list[str]) -> tuple[Any, ...]:
    return engine.row(f"select {', '.join(columns)} from {parquet(table)} where id = {id_}")


def total_gain(engine: "Engine", table: Path) -> float:
    return engine.value(f"select fsum(gain) from {parquet(table)}")


def trajectory(engine: "Engine", cells: Path, id_: int) -> list[tuple[int, float, float]]:
    """A participant's non-zero cells, as (age, gain, value)."""
    return engine.rows(f"select age, gain, value from {parquet(cells)} where id = {id_} order by age")


def share_of_rises(engine: "Engine", changes: Path) -> float:
    """Rounded, because a parallel sum differs in its last digits from run to run."""
    rises, movement = engine.row(f"""select fsum(greatest(change, 0)), fsum(abs(change)) from {parquet(changes)}""")
    return round(rises / movement, 10) if movement else 0.0
