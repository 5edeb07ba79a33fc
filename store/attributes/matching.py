"""Stored attributes beside their participants. The engine must be reading the network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from store.attributes.identifying import identify
from store.engine import Engine
from store.errors import ReadError
from store.quoting import identifier, literal, parquet
from store.records import Network
from store.selection import new_table

_EXAMPLES = 3


@dataclass(frozen=True)
class Matched:
    names: list[str]
    # A relation (given, id, v0, v1, ...), with a value for each of the names. A stranger's id is null.
    rows: str
    side: str | None


def match(engine: Engine, network: Network, path: Path) -> Matched:
    id_name, *names = (name for name, *_ in engine.rows(f"describe from {parquet(path)}"))
    values = ", ".join(f"{identifier(name)} as v{place}" for place, name in enumerate(names))
    rows = f"(select {identifier(id_name)} as given, {values} from {parquet(path)})"
    identified = identify(engine, network, rows)
    return Matched(names, identified.relation, identified.side)


def summarise(engine: Engine, network: Network, matched: Matched, label: str) -> dict[str, Any]:
    """How well the rows fit the participants. Rows that disagree about one id are refused."""
    joined = new_table(engine, f"from {matched.rows}", "matching ids")
    rows, with_row = engine.row(f"select count(id), count(distinct id) from {joined}")
    if rows > with_row:
        _refuse_conflicts(engine, f"(from {joined} where id is not null)", "id", matched.names, label)
    strangers = f"(from {joined} where id is null)"
    _refuse_conflicts(engine, strangers, "given", matched.names, label)
    without_row = network.report.nodes - with_row
    columns = {}
    for place, name in enumerate(matched.names):
        values, has_blanks = engine.row(
            f"select count(distinct v{place}), count(v{place}) < count(*) from {joined} where id is not null"
        )
        columns[name] = values + 1 if has_blanks or without_row else values
    unmatched, examples = engine.row(
        f"select count(*), min(given, {_EXAMPLES}) from (select distinct given from {strangers})"
    )
    return {
        "columns": columns,
        "with_row": with_row,
        "without_row": without_row,
        "unmatched": unmatched,
        "examples": examples or [],
        "side": matched.side,
    }


def labels(engine: Engine, matched: Matched, name: str) -> tuple[list[str], Any, Any]:
    """A column's values, and for each participant who has one, its id and the place of its value among those."""
    value = f"v{matched.names.index(name)}"
    query = f"select id, {value} as value from {matched.rows} where id is not null and {value} is not null"
    table = new_table(engine, query, "matching ids")
    values = [value for (value,) in engine.rows(f"select distinct value from {table} order by value")]
    places = f"(select unnest({literal(values)}::varchar[]) as value, unnest(range({len(values)})) as place)"
    ids, codes = engine.arrays(f"select id, place::utinyint from {table} join {places} using (value)")
    engine.run(f"drop table {table}")
    engine.release_memory()
    return values, ids, codes


def _refuse_conflicts(engine: Engine, rows: str, by: str, names: list[str], label: str) -> None:
    repeated = new_table(engine, f"from {rows} where {by} in (select {by} from {rows} group by 1 having count(*) > 1)")
    for place, name in enumerate(names):
        value = f"coalesce(v{place}, '')"
        conflicts = engine.rows(f"""select min(given), min({value}) as one, max({value}) as other, count(*) over ()
            from {repeated} group by {by} having one <> other order by 1 limit 1""")
        for given, one, other, count in conflicts:
            more = f", and {count - 1:,} more ids conflict too" if count > 1 else ""
            raise ReadError(
                f"{label}: the rows of {given[:60]!r} conflict, with {one[:60]!r} and {other[:60]!r} in column "
                f"{name}{more}. Keep one row for each participant, with its id in the first column.",
                options=("attributes",),
            )
