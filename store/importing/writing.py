"""Writing a network's DuckDB file, attached as `network`."""

import re

from store.engine import Engine
from store.errors import AmbiguousInput
from store.options import ReadOptions


def write_integer_ids(engine: Engine, ordered: str) -> None:
    engine.run(f"create table network.edges as {ordered}", "storing edges")
    engine.run(
        """create table network.participants as
        select id, null::varchar as name, min(position)::integer as first_edge from (
            select source as id, rowid as position from network.edges union all
            select target, rowid from network.edges)
        group by id""",
        "finding participants",
    )


def write_text_ids(engine: Engine, ordered: str, staged: str | None) -> None:
    """`staged` names a table that already is `ordered`, which saves a copy."""
    if staged is None:
        engine.run(f"create temp table named as {ordered}", "sorting")
    # An id is the place of the name's first mention, so it is the same on any number of threads.
    engine.run(
        f"""create table network.participants as
        select min(place)::integer as id, name, (min(place) // 2)::integer as first_edge from (
            select source as name, 2 * rowid as place from {staged or "named"} union all
            select target, 2 * rowid + 1 from {staged or "named"})
        group by name""",
        "finding participants",
    )
    engine.run(
        f"""create table network.edges as
        select sources.id as source, targets.id as target, time from {staged or "named"} as edge
        join network.participants as sources on sources.name = edge.source
        join network.participants as targets on targets.name = edge.target
        order by edge.rowid""",
        "storing edges",
    )


def ask_about_addresses(engine: Engine, label: str, options: ReadOptions) -> None:
    if options.split_targets is None:
        several = engine.value(r"""select min(name) from network.participants
            where name like '%@%@%' and regexp_matches(name, '@.*[;,|\s].*@')
            and id in (select target from network.edges)""")
        if several:
            separator = next(mark for mark in ";,| \t\n" if re.search(f"@.*[{mark}].*@", several, re.S))
            raise AmbiguousInput(
                f"{label}: some targets hold several addresses, such as {several[:80]!r}. "
                "Is each address a participant?",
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
