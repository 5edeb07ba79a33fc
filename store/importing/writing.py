"""Writing a network's DuckDB file, attached as `network`."""

import re

from store.engine import Engine
from store.errors import AmbiguousInput
from store.options import ReadOptions
from store.readers.cells import MISSING_SQL


def write_integer_ids(engine: Engine, ordered: str, staged: str) -> None:
    engine.run(f"create table network.edges as {ordered}", "storing edges")
    engine.run(f"drop table {staged}")
    edges = engine.value("select count(*) from network.edges")
    # Ids in a small range can index an array directly, at about 16 bytes for each on every thread.
    bits = min((engine.resources.memory // engine.resources.threads // 256).bit_length(), 24)
    engine.run(f"set perfect_ht_threshold = {min(bits, (4 * edges).bit_length())}")
    engine.run(
        """create table network.participants as
        select id, null::varchar as name, min(position) as first_edge from (
            select source as id, rowid::integer as position from network.edges union all
            select target, rowid::integer from network.edges)
        group by id""",
        "finding participants",
    )


def write_text_ids(engine: Engine, ordered: str | None, staged: str) -> None:
    """`ordered` is None where the staged table is already that, which saves a copy."""
    if ordered:
        engine.run(f"create temp table named as {ordered}", "sorting")
        engine.run(f"drop table {staged}")
        staged = "named"
    # An id is the place of the name's first mention, so it is the same on any number of threads.
    engine.run(
        f"""create temp table names as select min(place) as id, name from (
            select source as name, 2 * rowid::integer as place from {staged} union all
            select target, 2 * rowid::integer + 1 from {staged})
        group by name""",
        "finding participants",
    )
    # A join loses the order. Sorting afterwards, not in one query, lets the text be freed first.
    engine.run(
        f"""create temp table numbered as
        select edge.rowid::integer as position, sources.id as source, targets.id as target, time
        from {staged} as edge
        join names as sources on sources.name = edge.source join names as targets on targets.name = edge.target""",
        "numbering participants",
    )
    engine.run(f"drop table {staged}")
    engine.run("create table network.participants as select id, name, id // 2 as first_edge from names")
    engine.run(
        "create table network.edges as select source, target, time from numbered order by position", "storing edges"
    )
    engine.run("drop table numbered; drop table names")


def ask_about_addresses(engine: Engine, label: str, options: ReadOptions) -> None:
    if options.split_targets is None:
        listed = engine.value("""select min(name) from (
                select name, trim(unnest(string_split(name, ';'))) as piece from network.participants
                where contains(name, ';') and id in (select target from network.edges))
            where piece in (select name from network.participants)""")
        addresses = engine.value(r"""select min(name) from network.participants
            where name like '%@%@%' and regexp_matches(name, '@.*[;,|\s].*@')
            and id in (select target from network.edges)""")
        if several := listed or addresses:
            separator = (
                ";" if listed else next(mark for mark in ";,| \t\n\r\f" if re.search(f"@.*[{mark}].*@", several, re.S))
            )
            raise AmbiguousInput(
                f"{label}: some targets hold several names, such as {several[:80]!r}. Is each a participant?",
                {
                    "yes, make an edge to each": {"split_targets": separator},
                    "no, keep the cell as one name": {"split_targets": ""},
                },
            )
    if options.fold_case is None:
        addresses = "from network.participants where contains(name, '@')"
        if engine.value(f"select count(*) {addresses} and lower(name) <> name"):
            twins = engine.rows(f"""select min(name), max(name) {addresses}
                group by lower(name) having count(*) > 1 order by 1 limit 1""")
            if twins:
                raise AmbiguousInput(
                    f"{label}: some addresses differ only in case, such as {twins[0][0]!r} and "
                    f"{twins[0][1]!r}. Are they one participant?",
                    {"yes, ignore case": {"fold_case": True}, "no, keep them apart": {"fold_case": False}},
                )


def ask_about_shared_ids(engine: Engine, label: str) -> None:
    if engine.value("select count(*) from network.edges where source in (select target from network.edges)"):
        raise AmbiguousInput(
            f"{label}: the user and item columns share ids. Are user 1 and item 1 different participants?",
            {"yes, keep the columns apart": {"bipartite": True}, "no, one set of ids": {"bipartite": False}},
        )


def doubtful_names(engine: Engine) -> list[str]:
    """Names are kept exactly, but some are more likely an accident."""
    found = engine.rows(rf"""select name from network.participants
        where strlen(name) < 13 and (lower(name) in {MISSING_SQL} or regexp_full_match(name, '\d\.\d+E\+\d\d'))
        order by id limit 3""")
    names = ", ".join(repr(name) for (name,) in found)
    return [f"Kept as participants: {names}. If they stand for missing or rounded ids, use --exclude."] * bool(found)
