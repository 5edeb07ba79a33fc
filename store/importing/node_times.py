"""Dating each edge by its source, from a second table."""

from dataclasses import replace

from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing import columns
from store.importing.rows import Part, Staged, Status
from store.importing.staging import stage
from store.importing.units import settle_unit
from store.options import ReadOptions
from store.readers import cells, headings
from store.readers.table import Table


def date_edges(engine: Engine, edges: Staged, tables: list[Table], options: ReadOptions) -> str | None:
    """Fills in the times of `edges`, and gives their unit."""
    parts = [_part(table, options.node_columns) for table in tables]
    dates = stage(engine, "node_times", parts, options, text_ids=True)
    unit = settle_unit(engine, dates, tables[0].label, options.time_format)
    all_digits = engine.value(f"""select bool_and(regexp_full_match(source, '[0-9]+')) from (
        select source from {edges.name} where status = {Status.KEPT} union all
        select source from node_times where status = {Status.KEPT})""")
    key = "ltrim(name, '0')" if all_digits else "lower(name)" if options.fold_case else "name"
    engine.run(f"create temp macro node_key(name) as {key}")
    engine.run(f"""create temp table node_dates as select node_key(source) as key, min(time) as earliest
        from node_times where status = {Status.KEPT} group by 1""")
    engine.run(
        f"""create temp table dated as
        select source, target, earliest as time,
            if(status = {Status.KEPT} and earliest is null, {Status.MISSING_TIME}, status)::utinyint as status
            {", copies" * edges.has_copies}
        from (select *, rowid as position, node_key(source) as key from {edges.name})
        left join node_dates using (key)
        order by position""",
        "dating edges",
    )
    engine.run(f"drop table {edges.name}; drop table node_times")
    edges.name, edges.time = "dated", replace(dates.time, finer=None)
    edges.recount(engine)
    if edges.statuses[Status.MISSING_TIME] and not edges.statuses[Status.KEPT]:
        raise ReadError(f"No source of an edge has a time in {tables[0].label}. Check --node-columns.")
    return unit


def write_dates(engine: Engine, options: ReadOptions) -> None:
    """Keeps the table's date of every participant that has one. With two sides, it lists only the sources."""
    name = "if(prefix(name, 'source:'), name[8:], null)" if options.bipartite else "name"
    time_type = engine.value("select typeof(time) from network.edges limit 1")
    engine.run(f"""create table network.dates as select id::integer as id, earliest::{time_type} as time
        from network.participants join node_dates on key = node_key({name}) order by id""")


def _part(table: Table, given: str | None) -> Part:
    if given:
        names = given.split(",")
        if len(names) != 2:
            raise ReadError(f"--node-columns takes two columns, as in id,year or 1,4, not {given!r}.")
        id_, time = (columns.resolve(table, name, "--node-columns") for name in names)
        return Part(table, id_, id_, time)
    id_ = 1 if table.header and not table.header[0] and table.width > 2 else 0
    timed = [index for index in range(id_ + 1, table.width) if cells.holds_times(table.column(index))]
    named = [index for index in headings.named(table.header or [], "time", exactly=False) if index in timed]
    first_is_id = not table.header or table.header[id_].lower().endswith("id") or table.width == id_ + 2
    if first_is_id and len(named or timed) == 1 and (named or table.width == id_ + 2):
        return Part(table, id_, id_, (named or timed)[0])
    raise AmbiguousInput(
        f"{table.label}: which columns hold the participant and its time? "
        f"Name them with --node-columns ID,TIME.\n{columns.describe(table)}",
        {
            f"{table.column_name(id_)} and {table.column_name(time)}": {"node_columns": f"{id_ + 1},{time + 1}"}
            for time in (named or timed)[:6]
        },
    )
