"""Reading a table of attributes into a Parquet file of text, with the ids first."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from store.attributes.identifying import identify
from store.engine import Engine
from store.errors import ReadError
from store.importing.parts import with_repairs
from store.importing.source import open_participants
from store.options import ReadOptions
from store.quoting import identifier, literal
from store.readers import cell_types
from store.readers.table import Row, Table
from store.records import Network
from store.selection import new_table

_ID_HEADING = re.compile(r"(?i:(.*[\W_])?(id|node|name|label|user|participant|vertex|key|email))|.*[a-z](Id|ID)")
# "None" is left out, since it is a common answer.
_MISSING = [word for word in cell_types.MISSING if word != "none"]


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
