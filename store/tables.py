"""The per-participant result tables (weights, cells, changes): writing them, and paging through them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from store.quoting import literal, parquet
from store.records import Network, Ranked

if TYPE_CHECKING:
    from store.engine import Engine


def write_table(engine: "Engine", pieces: Iterable[Mapping[str, Any]], path: Path) -> None:
    """Write pieces of columns as one Parquet file, holding one piece in memory at a time."""
    parts = []
    for piece in pieces:
        parts.append(engine.new_path(".parquet"))
        engine.connection.register("piece", dict(piece))
        engine.run(f"copy piece to {literal(parts[-1])} (format parquet)")
        engine.connection.unregister("piece")
    if len(parts) == 1 and parts[0].stat().st_dev == path.parent.stat().st_dev:
        parts[0].replace(path)
        return
    rows = " union all ".join(f"from {parquet(part)}" for part in parts)
    engine.run(f"copy ({rows}) to {literal(path)} (format parquet)", "storing results")


def with_names(table: Path, network: Network, alias: str, order: str = "order by id") -> str:
    """A stored table with a `participant` column. A join loses the order, so `order` restores it."""
    if network.report.integer_ids:
        return f"(select *, id::varchar as participant from {parquet(table)})"
    return f"""(from {parquet(table)}
        join (select id, name as participant from {alias}.participants) using (id) {order})"""


def ranking(
    engine: "Engine", table: Path, network: Network, columns: list[str], search: str, start: int, count: int
) -> tuple[list[Ranked], int]:
    """One page by total weight, and the number of matches. A match keeps its rank among everyone."""
    total = " + ".join(columns)
    named = with_names(table, network, "network", order="")
    matches = f"contains(lower(participant), lower({literal(search)}))"
    listed = f"id, participant, arrival, [{', '.join(columns)}]"
    page = f"limit {count} offset {start}"
    if not search:
        rows = engine.rows(f"select {listed} from {named} order by {total} desc, id {page}")
        found = engine.value(f"select count(*) from {parquet(table)}")
        return [Ranked(start + index + 1, *row) for index, row in enumerate(rows)], found
    rows = engine.rows(f"""select row_number() over (order by {total} desc, id) as rank, {listed} from {named}
        qualify {matches} order by participant = {literal(search)} desc, rank {page}""")
    return [Ranked(*row) for row in rows], engine.value(f"select count(*) from {named} where {matches}")


def trajectory(engine: "Engine", cells: Path, id_: int) -> list[tuple[int, float, float]]:
    """A participant's non-zero cells, as (age, gain, value)."""
    return engine.rows(f"select age, gain, value from {parquet(cells)} where id = {id_} order by age")


def share_of_rises(engine: "Engine", changes: Path) -> float:
    """Rounded, because a parallel sum differs in its last digits from run to run."""
    rises, movement = engine.row(f"""select fsum(greatest(change, 0)), fsum(abs(change)) from {parquet(changes)}""")
    return round(rises / movement, 10) if movement else 0.0
