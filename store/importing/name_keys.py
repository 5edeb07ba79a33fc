"""When two spellings are one participant: when they have one key."""

import unicodedata
from collections.abc import Iterator

from store.engine import Engine
from store.readers import cell_types
from store.readers.table import spooled_query

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"))
# Spellings whose first group is the id, each under a quick test that spares most names the pattern.
_DRESSED_IDS = {
    # Ann Oak <ann@example.org>, whose display name may repeat the address.
    "suffix({}, '>')": r"^(?:[^<>@]*|[^<>@,;]*@[^<>@,;\s]*\s*)<([^<>@\s]+@[^<>@\s]+)>$",
    # ann@example.org (Ann Oak)
    "suffix({}, ')')": r"^([^()@\s]+@[^()@\s]+\.\pL{2,}) \([^()]*\)$",
    # A mention of an account.
    "prefix({}, '@')": r"^@(\w+)$",
    "contains({}, '10.')": r"(?i)^(?:https?://(?:dx\.)?doi\.org/|doi: ?)(10\.\S+)$",
}
# Quicker than any pattern, and true of nearly every number.
_IS_PLAIN = "try_cast(name as bigint)::varchar = name"
_BATCH = 50_000


def all_numbers(engine: Engine, names: str) -> bool:
    """Whether a query of `name` has whole numbers, and otherwise only words for a missing value."""
    is_number = (
        rf"case when {_IS_PLAIN} then true else regexp_full_match(name, '-?\d+|{cell_types.WHOLE_AS_FLOAT}') end"
    )
    is_missing = f"lower(name) in {cell_types.MISSING_SQL}"
    others = f"from ({names}) where case when {is_number} then false else not {is_missing} end limit 1"
    return not engine.rows(others) and bool(engine.rows(f"from ({names}) where not {is_missing} limit 1"))


def keyed(engine: Engine, names: str, *, fold_case: bool, by_value: bool = False) -> str:
    """A query of `name` and more, with a `key` added.

    Unicode's forms of a name share a key, as do an id and its dressed forms. Where all names are whole numbers, so
    do 7 and 7.0, and with `by_value` 007 too.
    """
    if all_numbers(engine, names):
        key = f"if(regexp_full_match(name, '{cell_types.WHOLE_AS_FLOAT}'), name::double::bigint::varchar, name)"
        key = f"regexp_replace({key}, '^0+(\\d)', '\\1')" if by_value else key
        return f"select *, case when {_IS_PLAIN} then name else {key} end as key from ({names})"
    key, rows = "name", f"({names})"
    if forms := _other_forms(engine, names):
        key, rows = "coalesce(normal_form, name)", f"({names}) left join {forms} using (name)"
    undressing = [
        f"when {test.format(key)} then regexp_replace({key}, '{id_}', '\\1')" for test, id_ in _DRESSED_IDS.items()
    ]
    bare = f"case {' '.join(undressing)} else {key} end"
    key = f"lower({bare})" if fold_case else bare
    return f"select *{' exclude (normal_form)' if forms else ''}, {key} as key from {rows}"


def _other_forms(engine: Engine, names: str) -> str | None:
    """A table of the names that are not in their normal form. DuckDB lacks the form that also folds widths."""
    foreign = f"select name from ({names}) where strlen(name) <> length(name)"
    if not engine.rows(f"{foreign} limit 1"):
        return None
    table = f"forms_{engine.new_path().name}"
    engine.run(f"create temp table {table} as select distinct name from ({foreign})")

    def changed() -> Iterator[tuple[str, str]]:
        for start in range(0, engine.value(f"select count(*) from {table}"), _BATCH):
            engine.progress("finding participants", None)
            batch = engine.rows(f"from {table} where rowid >= {start} and rowid < {start + _BATCH}")
            yield from ((name, form) for (name,) in batch if (form := _normal_form(name)) != name)

    rows = spooled_query(engine, changed(), 2)
    engine.run(f"create or replace temp table {table} as select c0 as name, c1 as normal_form from ({rows})")
    return table


def _normal_form(name: str) -> str:
    return unicodedata.normalize("NFKC", name.translate(_INVISIBLE)).strip() or name
