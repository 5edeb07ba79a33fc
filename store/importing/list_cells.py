"""Cells that hold several participants: an edge goes to each."""

import re

from store.engine import Engine
from store.errors import AmbiguousInput
from store.importing.judging import Staged
from store.importing.parts import Status
from store.importing.spellings import SAFE_CODE
from store.quoting import literal

_ITEM = r"""('([^'\\]|\\.)*'|"([^"\\]|\\.)*"|-?\d+(\.0)?|None|null|nan)"""
# As Python, JSON, numpy and R write them. Only square brackets may hold a single number.
_LIST = rf"""\[\s*({_ITEM}[,\s]*)*\]|(c?\(|\{{)\s*(({_ITEM}[,\s]+)+{_ITEM}?|'[^']*'|"[^"]*")\s*[)}}]"""
_BRACKETED = r"\[.*\]|\{.*\}"
_TUPLE_OF_NUMBERS = r"\([-\d, .]*\)"
# W123, 10.1000/xyz: ids without spaces, which a separator can only stand between.
_PLAIN_ID = r"[^\s;|]*\d[^\s;|]*"
_SEPARATORS = (";", "|", ",")


def split_cells(engine: Engine, staged: Staged, separators: dict[str, str | None]) -> None:
    """Lists are split, and so are cells with their end's separator. An empty one says that cells are whole."""
    for end, separator in separators.items():
        if separator == "":
            continue
        cases = {_is_list(engine, staged, end): _list_items()}
        if separator:
            cases[f"contains(name, {literal(separator)})"] = _pieces(separator)
        cells = f"from {staged.spellings} where ({' or '.join(cases)})"
        if engine.rows(f"{cells} limit 1"):
            items = " ".join(f"when {test} then {items}" for test, items in cases.items())
            _split(engine, staged, end, f"select code, case {items} end as items {cells} and {_is_at(staged, end)}")


def _is_at(staged: Staged, end: str) -> str:
    return f"code in (select {end} {staged.kept})"


def _is_list(engine: Engine, staged: Staged, end: str) -> str:
    """`[deleted]` is a name, unless every cell of its column is in brackets and some hold several."""
    is_closed = "(suffix(name, ']') or suffix(name, ')') or suffix(name, '}'))"
    is_bracketed = f"{is_closed} and regexp_full_match(name, {literal(_BRACKETED)})"
    if engine.rows(f"from {staged.spellings} where {is_bracketed} and contains(name, ',') limit 1") and not engine.rows(
        f"from {staged.spellings} where not ({is_bracketed}) and {_is_at(staged, end)} limit 1"
    ):
        return is_bracketed
    # networkx names the nodes of a grid (0, 1).
    return (
        f"{is_closed} and regexp_full_match(name, {literal(_LIST)}) "
        f"and not regexp_full_match(name, {literal(_TUPLE_OF_NUMBERS)})"
    )


def _list_items() -> str:
    inside = r"regexp_replace(name, '(?s)^c?[\[({](.*).$', '\1')"
    with_commas = rf"""regexp_replace({inside}, '([''"\d])\s+([''"])', '\1, \2', 'g')"""
    numbers = rf"regexp_extract_all({inside}, '-?\d+(?:\.0)?')"
    return rf"""case when json_valid(name) and prefix(name, '[') then name ->> '$[*]'
        when regexp_full_match({inside}, '[-\d\s.,]*') then {numbers}
        else list_filter(try_cast('[' || {with_commas} || ']' as varchar[]), lambda x: x not in ('None', 'nan')) end"""


def _pieces(separator: str) -> str:
    """In `"Oak, Ann" <ann@x>, bob@x`, what has no address is part of a display name."""
    pieces = f"string_split(name, {literal(separator)})"
    without_half_a_name = r"""regexp_replace(x, '^[^"]*"[^"<]*<(.*)> *$', '\1')"""
    addresses = f"[{without_half_a_name} for x in {pieces} if contains(x, '@')]"
    return f"if(name like '%<%@%>%', {addresses}, {pieces})"


def _split(engine: Engine, staged: Staged, end: str, lists: str) -> None:
    """`lists` is a query of the `code` and the `items` of each cell to split. An empty list leaves one empty end."""
    engine.run(
        f"""create temp table items as
        select cell, place, name, coalesce(known.code, {SAFE_CODE.format("name")}) as item, known.code is null as is_new
        from (
            select code as cell, unnest(names) as name, generate_subscripts(names, 1) as place from (
                select code, if(len(kept) > 0, kept, [null]) as names from (
                    select code, list_filter(list_transform(items, lambda x: trim(x)), lambda x: x <> '') as kept
                    from ({lists}))))
        left join {staged.spellings} as known using (name)""",
        "splitting lists",
    )
    if engine.rows("from items limit 1"):
        status = f"if(cell is not null and item is null and status = {Status.KEPT}, {Status.EMPTY_ENDPOINT}, status)"
        position = ", cells.rowid as position" if staged.position == "rowid" else ""
        staged.rewrite(
            engine,
            f"""select cells.* replace (coalesce(item, {end}) as {end}, {status}::utinyint as status){position}
            from {staged.name} as cells left join items on cell = if(status = {Status.KEPT}, {end}, null)
            order by cells.rowid, place""",
            "splitting lists",
        )
        staged.position = "position"
        engine.run(
            f"""create or replace temp table {staged.spellings} as
            from (from {staged.spellings} union all select distinct name, item from items where is_new)
            where code in (select unnest([source, target]) {staged.kept})""",
            "splitting lists",
        )
    engine.run("drop table items")


def ask_about_several_names(engine: Engine, staged: Staged, end: str, label: str) -> None:
    marked = " or ".join(f"contains(name, '{mark}')" for mark in _SEPARATORS)
    suspects = f"from {staged.spellings} where ({marked} or name like '%@%@%')"
    if not engine.rows(f"{suspects} limit 1"):
        return
    engine.run(f"create temp table suspects as {suspects} and {_is_at(staged, end)}")
    example, separator = _several_addresses(engine) or _several_names(engine, staged) or (None, None)
    engine.run("drop table suspects")
    if example:
        raise AmbiguousInput(
            f"{label}: some {end}s hold several names, such as {example[:80]!r}. Is each a participant?",
            {
                "yes, make an edge to each": {f"split_{end}s": separator},
                "no, keep the cell as one name": {f"split_{end}s": ""},
            },
        )


def _several_addresses(engine: Engine) -> tuple[str, str] | None:
    example = engine.value(r"""select min(name) from suspects
        where regexp_matches(name, '(?s)@.*[;,|\s].*@') and not regexp_full_match(name, '[^<>,;|]*<[^<>]*>')""")
    if example is None:
        return None
    return example, next(mark for mark in ";|,\n\t\r\f " if re.search(f"@.*[{mark}].*@", example, re.DOTALL))


def _several_names(engine: Engine, staged: Staged) -> tuple[str, str] | None:
    """A comma is also part of names such as `Smith, J.`, so it needs more evidence."""
    for mark in _SEPARATORS:
        is_known = f"piece in (select name from {staged.spellings})"
        are_ids = f"bool_and(regexp_full_match(piece, '{_PLAIN_ID}') and not regexp_matches(piece, '[<>():]'))"
        evidence = f"bool_and({is_known})" if mark == "," else f"bool_or({is_known}) or {are_ids}"
        example = engine.value(f"""select name from (
                select name, trim(unnest(string_split(name, '{mark}'))) as piece from suspects
                where contains(name, '{mark}'))
            where piece <> '' group by name having {evidence} order by name limit 1""")
        if example:
            return example, mark
    return None
