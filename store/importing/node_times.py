"""Dating each edge by its source, from a second table."""

from dataclasses import replace

from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing import names
from store.importing.parts import Part, Status
from store.importing.staging import Reading, Staged, stage
from store.importing.time_columns import find_time_columns, joined_pieces
from store.importing.time_units import settle_unit
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.table import Table

_MOST_ANSWERS = 6


def date_edges(engine: Engine, edges: Staged, tables: list[Table], options: ReadOptions) -> str | None:
    """Fills in the times of `edges`, and gives their unit. The table `node_dates` stays for `write_dates`."""
    parts = [_part(table, options) for table in tables]
    dates = stage(engine, parts, options, Reading(text_ids=True))
    unit = settle_unit(engine, dates, parts[0], tables[0].label)
    dates.forget_unused_names(engine)
    edges.forget_unused_names(engine)
    sources = f"from {edges.spellings} where code in (select source from {edges.name})"
    both = f"select name, code, true as is_edge {sources} union all select name, code, false from {dates.spellings}"
    keyed = _keyed(engine, both, options, by_value=True)
    engine.run(f"create temp table keys as {keyed}", "dating edges")
    engine.run(
        f"""create temp table node_dates as select key, min(time) as earliest
        from (select source as code, time {dates.kept}) join keys using (code) where not is_edge group by key""",
        "dating edges",
    )
    status = f"if(status = {Status.KEPT} and earliest is null, {Status.MISSING_TIME}, status)::utinyint"
    edges.rewrite(
        engine,
        f"""select edges.* replace (earliest as time, {status} as status) from {edges.name} as edges
        left join (select code, earliest from keys join node_dates using (key) where is_edge) on code = source
        order by edges.rowid""",
        "dating edges",
    )
    engine.run(f"drop table keys; drop table {dates.name}; drop table {dates.spellings}")
    edges.time = replace(dates.time, finer=None)
    if edges.statuses[Status.MISSING_TIME] and not edges.statuses[Status.KEPT]:
        message = f"No source of an edge has a time in {tables[0].label}. Check --node-columns."
        raise ReadError(message, options=("node_columns", "source"))
    return unit


def write_dates(engine: Engine, options: ReadOptions) -> list[str]:
    """Keeps each date of the table, with a null id where it is no participant's. Returns notes for the report.

    With two sides, the table lists only the sources.
    """
    known = "select id, name from network.participants"
    if options.bipartite:
        known = "select id, name[len('source:') + 1:] as name from network.participants where prefix(name, 'source:')"
    keyed = _keyed(engine, known, options, by_value=names.all_numbers(engine, "select key as name from node_dates"))
    time_type = engine.value("select typeof(time) from network.edges limit 1")
    engine.run(
        f"""create table network.dates as
        select id, earliest::{time_type} as time from ({keyed}) right join node_dates using (key) order by id, time""",
        "dating participants",
    )
    total, linked = engine.row("select count(*), count(id) from network.dates")
    return [f"{total - linked:,} of the {total:,} ids in the table of dates have no edge."] if linked < total else []


def _keyed(engine: Engine, query: str, options: ReadOptions, *, by_value: bool) -> str:
    merge = options.merge_names is not False
    return names.keyed(engine, query, fold_case=bool(options.fold_case), merge=merge, by_value=by_value)


def _part(table: Table, options: ReadOptions) -> Part:
    given = options.node_columns
    id_, time = table.find_two(given, "node_columns", "id,year") if given else _plain_columns(table)
    return Part(table, id_, id_, find_time_columns(table, time, options))


def _plain_columns(table: Table) -> tuple[int, int]:
    id_ = 1 if table.header and not table.header[0] and table.width > 2 else 0
    timed = [index for index in range(id_ + 1, table.width) if cell_types.holds_times(table.column(index))]
    finer = {index for first in timed for _, index in joined_pieces(table, first)[1:]}
    named = [index for index in headings.named(table.header or [], "time", exactly=False) if index in timed]
    candidates = [index for index in named or timed if index not in finer]
    has_two_columns = table.width == id_ + 2
    first_is_id = not table.header or table.header[id_].lower().endswith("id") or has_two_columns
    if first_is_id and len(candidates) == 1 and (named or has_two_columns):
        return id_, candidates[0]
    raise AmbiguousInput(
        f"{table.label}: which columns hold the participant and its time?",
        {
            f"{table.column_name(id_)} and {table.column_name(time)}": {"node_columns": f"{id_ + 1},{time + 1}"}
            for time in candidates[:_MOST_ANSWERS]
        },
        ("node_columns",),
        hint=f"--node-columns ID,TIME names any columns.\n{table.describe()}",
    )
