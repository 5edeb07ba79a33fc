"""Cells that hold several participants: an edge goes to each, or between each two where one column is both ends."""

import re
from collections.abc import Sequence
from email.utils import quote

from store.engine import Engine
from store.errors import Answers
from store.importing.doubts import Doubts, examples
from store.importing.names import mapped
from store.importing.parts import Status, trimmed
from store.importing.row_sql import code_of
from store.importing.staging import Staged, check_edges
from store.quoting import literal
from store.readers.cell_types import is_record, mailboxes

_ITEM = r"""('([^'\\]|\\.)*'|"([^"\\]|\\.)*"|-?\d+(\.0)?|None|null|nan)"""
# As Python, JSON, numpy and R write them. Only square brackets may hold a single number.
_LIST = rf"""\[\s*({_ITEM}[,\s]*)*\]|(c?\(|\{{)\s*(({_ITEM}[,\s]+)+{_ITEM}?|'[^']*'|"[^"]*")\s*[)}}]"""
# With a colon, braces hold a record.
_BRACKETED = r"\[.*\]|\{[^:]*\}"
_IS_CLOSED = "(suffix(name, ']') or suffix(name, ')') or suffix(name, '}'))"
_TUPLE_OF_NUMBERS = r"\([-\d, .]*\)"
_PAIR_OF_NUMBERS = r"\[? *-?[\d.]+[, ]+-?[\d.]+ *\]?"
# The first two are hardly ever part of a name. The others need evidence.
SEPARATORS = (";", "|", ",", " and ", "\n", "\t", " ")
_ADDRESS = re.compile(r"\w@\w")
_HANDLE_OR_ADDRESS = re.compile(r"""[#@]\w+|[^\s<>",;]+@[^\s<>",;]+""")
_ID = re.compile(r"\S*\d\S*")
_CODE = re.compile(r"[A-Za-z]*\d+")
_FULL_NAME = re.compile(r"[^\s\d]{2,}( [^\s\d]+){1,3}")
# DOIs from before about 2004 end in `.CO;2` or `.CO;2-X`.
_END_OF_A_DOI = r"(?i)(\.co);(2)"
_DOI_WITH_A_SEMICOLON = re.compile(r"10\.\d+/\S+;\S")
_UNIT_SEPARATOR = "\x1f"
_SAMPLED_CELLS = 300


def pieces(cell: str, separator: str) -> list[str]:
    whole_dois = re.sub(_END_OF_A_DOI, r"\1\2", cell)
    return [piece.strip() for piece in whole_dois.split(separator) if piece.strip()]


def lists_among(cells: Sequence[str], separator: str) -> list[str]:
    """The cells that it divides into names. `Smith, J.` is one, because no other cell starts with `J.`."""
    cells = [cell for cell in cells if not is_record(cell)]
    split = {cell: pieces(cell, separator) for cell in cells}
    known = {names[0] for names in split.values() if names}

    def are_names(cell: str, names: list[str]) -> bool:
        if separator.isspace():
            are_codes = len(names) > 2 and all(map(_CODE.fullmatch, names))
            return are_codes or all(map(_HANDLE_OR_ADDRESS.fullmatch, names))
        are_addresses = sum(bool(_ADDRESS.search(name)) for name in names) > 1
        are_ids = not cell.endswith(")") and (" " not in cell or all(map(_ID.fullmatch, names)))
        are_people = (len(names) > 2 or cell.endswith(".")) and all(map(_FULL_NAME.fullmatch, names))
        return separator in SEPARATORS[:2] or are_addresses or are_ids or are_people or known.issuperset(names)

    return [cell for cell in cells if len(split[cell]) > 1 and are_names(cell, split[cell])]


def offered_separator(lists: Sequence[str], separator: str) -> str:
    """One that never cuts a DOI."""
    has_spaces = separator == ";" and any("; " in cell for cell in lists)
    is_in_a_doi = has_spaces and any(_DOI_WITH_A_SEMICOLON.search(cell) for cell in lists)
    return "; " if is_in_a_doi else separator


def split_cells(
    engine: Engine, staged: Staged, doubts: Doubts, separators: dict[str, str | None], *, pairs: bool
) -> None:
    """`separators` has the ends to split: None asks, and "" says that cells are whole.

    Where it has just the source, each name is both ends, or with `pairs` each two names are an edge.
    """
    tests = [f"bool_or(contains(name, {literal(each)}))" for each in SEPARATORS]
    has_brackets, *found = engine.row(f"select bool_or({_IS_CLOSED}), {', '.join(tests)} from {staged.spellings}")
    present = [separator for separator, is_found in zip(SEPARATORS, found, strict=True) if is_found]
    may_be_places = (has_brackets or "," in present) and list(separators.values()) == [None, None]
    if may_be_places and _doubt_pairs_of_numbers(engine, staged, doubts):
        return
    lists = {}
    for end, separator in separators.items():
        if separator != "":
            is_list = _is_list(engine, staged, end) if has_brackets else "false"
            # The likely answer is taken meanwhile, so that the names in the lists can raise their doubts too.
            separator = separator or _doubt_separators(engine, staged, doubts, end, present, is_list)
            if table := _lists(engine, staged, end, is_list, separator):
                lists[end] = table
    if lists:
        _multiply_rows(engine, staged, lists, list(separators), pairs=pairs)
    elif pairs:
        staged.drop_rows(engine, "true", Status.LONE_NAME)


def _is_at(staged: Staged, end: str) -> str:
    return f"code in (select {end} {staged.kept})"


def _doubt_pairs_of_numbers(engine: Engine, staged: Staged, doubts: Doubts) -> bool:
    """Where nearly every end is one, they are likely places."""
    is_pair = f"regexp_full_match(name, '{_PAIR_OF_NUMBERS}')"
    share, example = engine.row(f"select avg({is_pair}::int), min(name) filter ({is_pair}) from {staged.spellings}")
    answers: Answers = {
        "yes, each pair is one participant": {"split_sources": "", "split_targets": ""},
        "no, each number is one": {"split_sources": ",", "split_targets": ","},
    }
    finding = f"both ends hold pairs of numbers, such as {example!r}"
    return share > 0.9 and doubts.weigh(finding, "Is each pair one place?", answers, share, 1)


def _doubt_separators(
    engine: Engine, staged: Staged, doubts: Doubts, end: str, separators: list[str], is_list: str
) -> str | None:
    """Gives the separator that is asked about."""

    def sampled_lists(cells: str, separator: str) -> tuple[list[str], float]:
        marked = f"{cells} and contains(name, {literal(separator)})"
        sample = engine.rows(
            f"select name from (({marked} limit {_SAMPLED_CELLS}) union ({cells} limit {_SAMPLED_CELLS}))"
        )
        names = sorted(name for (name,) in sample)
        lists = lists_among(names, separator)
        return lists, len(lists) / max(sum(separator in name for name in names), 1)

    for separator in separators:
        cells = f"from {staged.spellings} where not ({is_list})"
        # The names alone say whether it is worth looking at the rows.
        if not sampled_lists(cells, separator)[0]:
            continue
        lists, share = sampled_lists(f"{cells} and {_is_at(staged, end)}", separator)
        if not lists:
            continue
        separator = offered_separator(lists, separator)
        further = share * engine.value(f"""select sum(further) from (select {end} as code {staged.kept})
            join (select code, len({_pieces(separator)}) - 1 as further {cells}) using (code)""")
        answers = {"yes, split them": {f"split_{end}s": separator}, "no, each cell is one name": {f"split_{end}s": ""}}
        finding = f"some {end}s hold several names, such as {examples(lists[:1])}"
        if doubts.weigh(finding, "Is each a participant?", answers, further, staged.statuses[Status.KEPT] + further):
            return separator
    return None


def _is_list(engine: Engine, staged: Staged, end: str) -> str:
    """`[deleted]` is a name, unless every cell of its column is in brackets and some hold several."""
    is_bracketed = f"{_IS_CLOSED} and regexp_full_match(name, {literal(_BRACKETED)})"
    spellings = f"from {staged.spellings}"
    some_hold_several = engine.rows(f"{spellings} where {is_bracketed} and contains(name, ',') limit 1")
    if some_hold_several and not engine.rows(
        f"{spellings} where not ({is_bracketed}) and {_is_at(staged, end)} limit 1"
    ):
        return is_bracketed
    # networkx names the nodes of a grid (0, 1).
    is_tuple = f"regexp_full_match(name, {literal(_TUPLE_OF_NUMBERS)})"
    return f"{_IS_CLOSED} and regexp_full_match(name, {literal(_LIST)}) and not {is_tuple}"


def _list_items() -> str:
    inside = r"regexp_replace(name, '(?s)^c?[\[({](.*).$', '\1')"
    with_commas = rf"""regexp_replace({inside}, '([''"\d])\s+([''"])', '\1, \2', 'g')"""
    numbers = rf"regexp_extract_all({inside}, '-?\d+(?:\.\d+)?')"
    return rf"""case when json_valid(name) and prefix(name, '[') then name ->> '$[*]'
        when regexp_full_match({inside}, '[-\d\s.,]*') then {numbers}
        else list_filter(try_cast('[' || {with_commas} || ']' as varchar[]), lambda x: x not in ('None', 'nan')) end"""


def _pieces(separator: str) -> str:
    """SQL that splits `name`, but no DOI."""
    split = f"string_split(name, {literal(separator)})"
    if separator != ";":
        return split
    hidden = rf"regexp_replace(name, '{_END_OF_A_DOI}', '\1{_UNIT_SEPARATOR}\2', 'g')"
    restored = f"[replace(x, '{_UNIT_SEPARATOR}', ';') for x in string_split({hidden}, ';')]"
    return f"if(contains(name, 'O;2') or contains(name, 'o;2'), {restored}, {split})"


def _as_mailboxes(cell: str) -> str:
    spelled = (f'"{quote(name)}" <{address}>' if name else address for name, address in mailboxes(cell))
    return _UNIT_SEPARATOR.join(spelled)


def _lists(engine: Engine, staged: Staged, end: str, is_list: str, separator: str | None) -> str | None:
    """A table of the `code` and the `names` of each cell to split."""
    cases, rows = {is_list: _list_items()} if is_list != "false" else {}, str(staged.spellings)
    if separator and separator.strip() == ",":
        # In a list of addresses, a comma may be part of a display name or a comment.
        dressed = rf"from {rows} where regexp_matches(name, '\w@\w') and regexp_matches(name, '[<(:]')"
        if forms := mapped(engine, dressed, _as_mailboxes):
            cases["form is not null"] = f"string_split(form, '{_UNIT_SEPARATOR}')"
            rows += f" left join {forms} using (name)"
    if separator:
        cases[f"contains(name, {literal(separator)})"] = _pieces(separator)
    cells = f"from {rows} where ({' or '.join(cases)})"
    if not cases or not engine.rows(f"{cells} limit 1"):
        return None
    items = " ".join(f"when {test} then {items}" for test, items in cases.items())
    names = f"list_filter([{trimmed('x')} for x in coalesce(case {items} end, [])], lambda x: x <> '')"
    engine.run(f"create temp table {end}_lists as select code, {names} as names {cells}", "splitting lists")
    return f"{end}_lists"


def _multiply_rows(
    engine: Engine, staged: Staged, lists: dict[str, str], separate_ends: list[str], *, pairs: bool
) -> None:
    """A row that gives no edge stays, with the reason as its status."""
    joins, ends = "", {end: f"[{end}]" for end in ("source", "target")}
    for end, table in lists.items():
        joins += f""" left join (select code, [{code_of("x")} for x in names] as codes from {table}) as {end}s
            on {end}s.code = if(status = {Status.KEPT}, {end}, null)"""
        ends[end] = f"coalesce({end}s.codes, [{end}])"
    edges = "len(sources) * (len(sources) - 1) // 2" if pairs else "len(sources) * len(targets)"
    engine.run(
        f"""create temp table listed as select *, {edges} as edges from (
            select cells.*, cells.rowid as position, {ends["source"]} as sources, {ends["target"]} as targets
            from {staged.name} as cells {joins}) order by position""",
        "splitting lists",
    )
    copies = "copies::hugeint" if staged.has_copies else "1"
    check_edges(engine.value(f"select coalesce(sum(edges * {copies}), 0) from listed where status = {Status.KEPT}"))

    lacking = Status.LONE_NAME if pairs else Status.EMPTY_ENDPOINT
    status = f"if(edges = 0 and status = {Status.KEPT}, {lacking}, status)::utinyint"
    targets = "sources[place + 1:]" if pairs else "targets" if "target" in separate_ends else "[source]"
    by_source = """select * replace (unnest(sources) as source), generate_subscripts(sources, 1) as place
        from (select * replace (if(edges = 0, [source], sources) as sources) from listed)"""
    query = f"""select * exclude (sources, targets, edges, place)
        replace (unnest(if(edges = 0, [target], {targets})) as target, {status} as status) from ({by_source})"""
    staged.rewrite(engine, query, "splitting lists")
    staged.position = "position"

    whole = " union all ".join(f"select {end} from listed where {end}s = [{end}]" for end in separate_ends)
    items = "".join(f" union select unnest(names) from {table}" for table in lists.values())
    engine.run(
        f"""create or replace temp table {staged.spellings} as select name, {code_of("name")} as code
        from (select name from {staged.spellings} where code in ({whole}){items})""",
        "splitting lists",
    )
    engine.run("; ".join(f"drop table {table}" for table in ("listed", *lists.values())))
    staged.forget_unused_names(engine)
