"""Text ids, each kept once.

A staged row holds a code for each end, and the table of spellings holds each code's text. So edges stay small, and
every check of the names looks at each only once.
"""

from functools import partial

from store.engine import Engine
from store.importing.judging import Staged, trimmed
from store.importing.parts import Part, Status, with_repairs

# DuckDB's own hash is several times quicker, but gives some similar texts one code.
SAFE_CODE = "md5_number_lower({})"


def collect(engine: Engine, staged: Staged, parts: list[Part]) -> None:
    """Makes the table of spellings (name, code), and with that gives `staged` text ids."""
    table = f"spellings_{engine.new_path().name}"
    engine.run(f"create temp table {table} (name varchar, code ubigint)")

    def insert(part: Part) -> None:
        texts = f"select distinct unnest([c{part.source}, {part.target_text}]) as text from ({part.rows})"
        engine.run(
            f"""insert into {table} select name, {staged.code.format("name")}
            from (select {trimmed("text")} as name from ({texts})) where name <> ''""",
            "finding participants",
        )

    for part in parts:
        if not part.table.is_quick and not part.copy:
            part.keep_copy(engine)
        with_repairs(part.table, partial(insert, part))
    if _repeats_a_code(engine, table):
        engine.run(f"create or replace temp table {table} as select distinct * from {table}", "finding participants")
        if _repeats_a_code(engine, table):
            staged.code = SAFE_CODE
            engine.run(f"update {table} set code = {SAFE_CODE.format('name')}", "finding participants")
    staged.spellings = table


def _repeats_a_code(engine: Engine, table: str) -> bool:
    return engine.value(f"select count(distinct code) < count(*) from {table}")


def forget_unused(engine: Engine, staged: Staged) -> None:
    """Leaves only the spellings of rows that are kept."""
    if set(staged.statuses) == {Status.KEPT}:
        return
    ends = "select unnest([source, target]) as code"
    dropped = f"{ends} from {staged.name} where status <> {Status.KEPT}"
    still_used = f"from ({ends} {staged.kept}) where code in ({dropped})"
    engine.run(
        f"""create or replace temp table {staged.spellings} as
        from {staged.spellings} anti join ({dropped} except {still_used}) using (code)""",
        "finding participants",
    )


def drop_rows_with(engine: Engine, staged: Staged, names: str, status: Status) -> None:
    """`names` is a test of a spelling's `name`."""
    codes = f"(select code from {staged.spellings} where {names})"
    if engine.rows(f"from {codes} limit 1"):
        engine.run(
            f"""update {staged.name} set status = {status}
            where status = {Status.KEPT} and (source in {codes} or target in {codes})""",
            "finding participants",
        )
        staged.recount(engine)
        forget_unused(engine, staged)
