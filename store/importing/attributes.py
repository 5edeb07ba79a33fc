"""A table of what is known about participants: reading it, and matching its ids to their names."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from store.engine import Engine
from store.errors import ReadError
from store.importing.names import all_numbers, keyed
from store.importing.parts import with_repairs
from store.importing.source import open_participants
from store.options import ReadOptions
from store.origin import SIDE_PREFIX, has_two_sides, read_origin
from store.queries.selection import new_table
from store.quoting import identifier, literal, parquet
from store.readers import cell_types
from store.readers.table import Row, Table
from store.workspace.records import Network

_SIDES = ("source", "target")
_PARTICIPANTS = "select id, name from network.participants"
# As pandas writes a whole number, and as a spreadsheet does without its leading zeros.
_BY_VALUE = r"regexp_replace(given, '^0*(\d+?)(\.0)?$', '\1')"
_ID_HEADING = re.compile(r"(?i:(.*[\W_])?(id|node|name|label|user|participant|vertex|key|email))|.*[a-z](Id|ID)")
# "None" is left out, since it is a common answer.
_MISSING = [word for word in cell_types.MISSING if word != "none"]
_EXAMPLES = 3


class Identified(NamedTuple):
    # The given rows with their participant's `id`, which is null for a stranger.
    relation: str
    # In a network with two sides, the one that bare ids were taken to be of.
    side: str | None = None


def identify(engine: Engine, network: Network, rows: str) -> Identified:
    """`rows` is a relation with the column `given`. Spellings are one participant where the edges' were."""
    if network.report.integer_ids:
        number = r"try_cast(if(regexp_full_match(given, '\d+(\.0)?|\d(\.\d)?e\+\d\d'), given, null) as integer)"
        return Identified(
            _joined(f"select *, {number} as key from {rows}", "select id, id as key from network.participants")
        )
    if all_numbers(engine, _PARTICIPANTS):
        by_value = keyed(engine, _PARTICIPANTS, fold_case=False, by_value=True)
        if _have_own_keys(engine, by_value):
            return Identified(_joined(f"select *, {_BY_VALUE} as key from {rows}", by_value))
    fold_case = _folds_case(engine)
    if has_two_sides(engine):
        return _on_two_sides(engine, rows, fold_case)
    participants = keyed(engine, _PARTICIPANTS, fold_case=fold_case)
    if not _have_own_keys(engine, participants):
        # 1.0 kept some spellings apart that now share a key.
        return Identified(
            _joined(f"select *, given as key from {rows}", f"select id, name as key from ({participants})")
        )
    return Identified(_joined(keyed(engine, f"select *, given as name from {rows}", fold_case=fold_case), participants))


def _have_own_keys(engine: Engine, participants: str) -> bool:
    return engine.value(f"select count(*) = count(distinct key) from ({participants})")


def _on_two_sides(engine: Engine, rows: str, fold_case: bool) -> Identified:
    def with_sides(query: str, column: str) -> str:
        side, name = f"regexp_extract({column}, {SIDE_PREFIX}, 1)", f"regexp_replace({column}, {SIDE_PREFIX}, '')"
        return keyed(engine, f"select *, nullif({side}, '') as side, {name} as name from {query}", fold_case=fold_case)

    given = with_sides(rows, "given")
    participants = with_sides("(select id, name as stored from network.participants)", "stored")

    def overlap(side: str) -> float:
        """Jaccard's index, since users and items are often numbered alike."""
        return engine.value(f"""select count(*) filter (bare = key) / count(*)
            from (select distinct key as bare from ({given}) where side is null)
            full join (select key from ({participants}) where side = '{side}') on bare = key""")

    side = max(_SIDES, key=overlap)
    return Identified(
        _joined(
            f"select * replace (coalesce(side, '{side}') || key as key) from ({given})",
            f"select id, side || key as key from ({participants})",
        ),
        side,
    )


def _joined(rows: str, participants: str) -> str:
    return f"(from ({rows}) left join (select id, key from ({participants})) using (key))"


def _folds_case(engine: Engine) -> bool:
    """Where the import was not told, names that are all in lower case have probably been folded before."""
    origin = read_origin(engine)
    asked = origin.options.get("fold_case") if origin else None
    return _holds_for_all(engine, "name = lower(name)") if asked is None else asked


def _holds_for_all(engine: Engine, test: str) -> bool:
    return not engine.rows(f"from network.participants where not ({test}) limit 1")


@contextmanager
def attached(engine: Engine, edges: Path) -> Iterator[None]:
    """Makes the engine read a network that has no place in the workspace yet."""
    engine.run(f"attach {literal(edges)} as network (type duckdb, read_only)")
    yield
    engine.run("detach network")


def read_attributes(engine: Engine, network: Network, given: Any, options: ReadOptions, path: Path) -> str:
    """`given` is a path or a data frame. Gives what messages call it. The engine must be reading the network."""
    tables = open_participants(engine, given, options)
    first = tables[0]
    known = _participants_among(engine, network, [cell for row in first.sample for cell in row[:2]])
    titles, header = ([], first.header) if first.header else _top(first.sample, known)
    columns = _columns(engine, network, first, header, known)
    if len(columns) < 2:
        raise _refusal(f"{first.label} has one column. Attributes need the participant's id, and then a value.")
    for other in tables[1:]:
        if (other.header, other.width) != (first.header, first.width):
            raise _refusal(f"{other.label} has other columns than {first.label}. Give one table of attributes.")

    skipped = titles if first.header or not header else [*titles, header]
    if not (body := [row for row in first.sample if row not in skipped]):
        raise _empty(first.label)
    rows = " union all ".join(f"from {_staged(engine, table, columns[0], skipped)}" for table in tables)
    cells = [f"c{columns[0]}", *(_value(body, index) for index in columns[1:])]
    names = map(identifier, _distinct_names(header or [], columns))
    query = f"from (select {', '.join(cells)} from ({rows})) as attributes({', '.join(names)})"
    engine.run(f"copy ({query}) to {literal(path)} (format parquet)", "storing attributes")
    return first.label


def _participants_among(engine: Engine, network: Network, texts: list[str]) -> set[str]:
    identified = identify(engine, network, f"(select unnest({literal(texts)}) as given)")
    return {given for (given,) in engine.rows(f"select given from {identified.relation} where id is not null")}


def _top(sample: list[Row], known: set[str]) -> tuple[list[Row], Row | None]:
    """The titles above the table, and its header. Only the network's ids can tell a header from a row of words."""
    start = next((index for index, row in enumerate(sample) if any(row[1:]) or row[0] in known), 0)
    first, rest = sample[start], sample[start + 1 :]
    recurs = any(cell and cell == below for row in rest for cell, below in zip(first[1:], row[1:], strict=False))
    # As pandas heads columns that have no names.
    is_numbering = len(first) > 1 and first == [str(index) for index in range(len(first))]
    if first[0] in known:
        is_header = is_numbering and any(row[0] == first[0] for row in rest)
    elif not first[0] or _ID_HEADING.fullmatch(first[0]):
        is_header = True
    elif all(cell_types.is_number(row[0]) for row in rest if row[0] in known) and known:
        is_header = not cell_types.is_number(first[0])
    else:
        is_header = not recurs and not any(map(cell_types.is_number, first[1:]))
    return sample[:start], first if is_header else None


def _columns(engine: Engine, network: Network, table: Table, header: Row | None, known: set[str]) -> list[int]:
    """Those to keep, the ids first."""
    columns = list(range(table.width))
    if header and _has_row_numbers(header, table.sample, known):
        return columns[1:]
    # Records have no order to speak of, and networkx writes the id last.
    if header and "id" in header[1:]:
        place = header.index("id")
        if len(_participants_among(engine, network, table.column(place))) > len(known.intersection(table.column(0))):
            columns.insert(0, columns.pop(place))
    return columns


def _has_row_numbers(header: Row, sample: list[Row], known: set[str]) -> bool:
    """R and pandas write them under an empty heading, before the ids. But there they also write ids."""
    if header[0] or len(header) < 3:
        return False
    second = [row[1] for row in sample if len(row) > 1 and row != header]
    are_ids = len(set(second)) == len(second) and 2 * len(known.intersection(second)) > len(second)
    return are_ids or bool(_ID_HEADING.fullmatch(header[1]) and known.intersection(second))


def _staged(engine: Engine, table: Table, id_column: int, skipped: list[Row]) -> str:
    """Trimmed cells, without blank rows, comments and the `skipped` rows, wherever they stand."""
    trimmed = ", ".join(f"trim(coalesce(c{index}, ''), ' ' || chr(9)) as c{index}" for index in range(table.width))
    tests = [f"c{id_column} <> ''"]
    if table.comments is not None:
        tests.append(r"not regexp_matches(c0, '^[#%]($|[\s#%])')")
    for row in skipped:
        same = " and ".join(f"c{index} = {literal(cell)}" for index, cell in enumerate(row[: table.width]))
        tests.append(f"not ({same})")

    def read() -> str:
        query = f"from (select {trimmed} from ({table.query})) where {' and '.join(tests)}"
        return new_table(engine, query, "reading attributes")

    return with_repairs(table, read)


def _value(sample: list[Row], index: int) -> str:
    """Among codes such as EU and AS, NA is North America or Namibia."""
    others = cell_types.present([row[index] for row in sample if index < len(row)])
    are_codes = bool(others) and all(re.fullmatch("[A-Z]{2}", cell) for cell in others)
    missing = [word for word in _MISSING if not (are_codes and word == "na")]
    return f"if(list_contains({literal(missing)}, lower(c{index})), null, c{index})"


def _distinct_names(header: Row, indices: list[int]) -> list[str]:
    """A column without a heading is named by its position. Parquet's names must differ in more than case."""
    names = {index: "".join(header[index : index + 1]) or str(index + 1) for index in indices}
    uses = Counter(name.casefold() for name in names.values())
    return [name if uses[name.casefold()] == 1 else f"{name} ({index + 1})" for index, name in names.items()]


def _empty(label: str) -> ReadError:
    return _refusal(f"{label} is empty: it has no rows of attributes.")


def _refusal(message: str) -> ReadError:
    return ReadError(message, options=("attributes",))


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


def group_labels(engine: Engine, matched: Matched, name: str) -> tuple[list[str], Any, Any]:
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
