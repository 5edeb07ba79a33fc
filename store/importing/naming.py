"""From the spellings of text ids to participants."""

from store.engine import Engine
from store.importing import list_cells, name_checks, name_keys, spellings
from store.importing.judging import Staged
from store.importing.parts import Status
from store.options import ReadOptions
from store.quoting import literal
from store.readers import cell_types


def settle_names(engine: Engine, staged: Staged, label: str, options: ReadOptions) -> list[str]:
    """Splits lists, drops the edges of nobody, and gives each spelling its `owner`. Returns notes for the report."""
    nobody = Status.NO_AUTHOR if options.replies else Status.EMPTY_ENDPOINT
    all_names = f"select name, code from {staged.spellings}"
    is_missing_word = f"lower(name) in {cell_types.MISSING_SQL}"
    spellings.forget_unused(engine, staged)
    list_cells.split_cells(engine, staged, options.separators)
    if options.missing_ids:
        keyed = name_keys.keyed(engine, all_names, fold_case=bool(options.fold_case))
        listed = f"select code from ({keyed}) where list_has_any({literal(options.missing_ids)}, [name, key])"
        spellings.drop_rows_with(engine, staged, f"code in ({listed})", nobody)
    for end, separator in options.separators.items():
        if separator is None:
            list_cells.ask_about_several_names(engine, staged, end, label)
    if not options.keep_ids:
        name_checks.refuse_rounded_ids(engine, str(staged.spellings), label)
        name_checks.refuse_records(engine, staged, label)
    are_numbers = name_keys.all_numbers(engine, all_names)
    if are_numbers:
        spellings.drop_rows_with(engine, staged, is_missing_word, nobody)
    if not options.keep_ids:
        name_checks.ask_about_placeholders(engine, staged, label, options.missing_ids)
    notes = name_checks.doubtful_names(engine, staged)

    keyed = name_keys.keyed(engine, all_names, fold_case=bool(options.fold_case))
    if options.fold_case is None and not are_numbers:
        name_checks.ask_about_case(engine, keyed, label)
    shown = "key" if are_numbers else "lower(name)" if options.fold_case else "name"
    if twins := _choose_owners(engine, staged, keyed, shown):
        notes.append(f"{twins:,} name(s) were other spellings of a participant, and count as that participant.")
    return notes


def _choose_owners(engine: Engine, staged: Staged, keyed: str, shown: str) -> int:
    """Of the spellings with one key, the one that equals the key owns the rest, else the first in the alphabet."""
    if not engine.rows(f"from ({keyed}) where key <> name limit 1"):
        engine.run(f"create temp view owned as select name, code, code as owner from {staged.spellings}")
    else:
        engine.run(
            f"""create temp table owned as
            select {shown} as name, code, first(code) over (partition by key order by name <> key, name) as owner
            from ({keyed})""",
            "finding participants",
        )
        engine.run(f"drop table {staged.spellings}")
    staged.spellings = "owned"
    return engine.value("select count(*) from owned where owner <> code")
