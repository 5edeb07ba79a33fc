"""Each table's part in the network, and whether several files are one edge list at all."""

from dataclasses import replace
from itertools import pairwise

from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing import replies, row_filters
from store.importing.columns import find_columns
from store.importing.judging import Staged
from store.importing.parts import Part, Status
from store.importing.time_columns import find_time_columns
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.table import Table

_MERGE = {"yes, join them": {"merge_files": True}}
_SEPARATELY = "If not, import the files one by one."
# Files whose times are this many times apart do not continue each other.
_JUMP = 10


def agreeing_parts(tables: list[Table], options: ReadOptions) -> list[Part]:
    first = _part(tables[0], options, None)
    parts = [first]
    for table in tables[1:]:
        if table.header and not _belongs_with(table.header, first):
            raise ReadError(
                f"{table.label} has other columns than {first.table.label}, so they are not one edge list. "
                "Import just the files of edges; a table of nodes goes with --node-times.",
                options=("node_times",),
            )
        is_alike = table.header in (None, first.table.header) and table.width == first.table.width
        part = _part(table, options, first if is_alike else None)
        if not options.merge_files and (difference := _difference(first, part)):
            raise AmbiguousInput(
                f"{first.table.label} and {table.label} have different {difference}. Are they one network? "
                + _SEPARATELY,
                _MERGE,
            )
        parts.append(part)
    return parts


def _part(table: Table, options: ReadOptions, model: Part | None) -> Part:
    if model:
        return replace(model, table=table, left_out=dict(model.left_out))
    post_id, options = replies.post_columns(table, options)
    try:
        columns = find_columns(table, options)
    except AmbiguousInput as question:
        raise question if post_id is None else replies.about_the_time(table, post_id, question) from None
    time = find_time_columns(table, columns.time, options)
    count = table.find(options.count, "count") if options.count else None
    part = Part(table, columns.source, columns.target, time, count, post_id)
    part.left_out = row_filters.left_out(part, options.where)
    return part


def _belongs_with(header: list[str], first: Part) -> bool:
    used = {first.table.column_name(index).casefold() for index in (first.source, first.target)}
    return not first.table.header or used <= {name.casefold() for name in header} or headings.names_two_ends(header)


def _difference(first: Part, other: Part) -> str | None:
    def names(part: Part) -> list[str]:
        indices = [part.source, part.target, *(part.time.indices if part.time else [])]
        return [part.table.column_name(index).casefold() for index in indices]

    def times(part: Part) -> list[str]:
        return part.table.column(part.time.indices[0]) if part.time else []

    for one, another in ((first, other), (other, first)):
        bare_numbers = cell_types.mostly(times(another), lambda cell: cell.isdigit() and not cell_types.is_year(cell))
        if cell_types.holds_dates(times(one)) and bare_numbers:
            raise ReadError(
                f"{one.table.label} has dates and {another.table.label} has numbers for times, so they cannot be "
                "one network. Import the files one by one, or convert the times to one unit."
            )
    if first.table.header and other.table.header:
        return "names for their columns" if names(first) != names(other) else None
    if first.table.width != other.table.width:
        return "numbers of columns"
    if first.table.delimiter != other.table.delimiter:
        return "separators"
    numbered = [cell_types.mostly(part.table.column(part.source), cell_types.is_number) for part in (first, other)]
    return "kinds of ids" if numbered[0] != numbered[1] else None


def ask_about_time_units(engine: Engine, staged: Staged, labels: list[str]) -> None:
    """Counters may pass through the range of years or of Unix times, so a change of unit also needs a jump."""

    def unit(time: float) -> object:
        return cell_types.is_year(str(time)) or cell_types.unix_unit(time)

    ranges = engine.rows(f"""select min(time), max(time), file from {staged.name}
        where status = {Status.KEPT} and time > 0 group by file order by 1""")
    for (_, end, earlier), (start, _, later) in pairwise(ranges):
        if unit(end) != unit(start) and start > _JUMP * end:
            raise AmbiguousInput(
                f"The times of {labels[earlier]} end at {end}, and those of {labels[later]} start at {start}, "
                f"which looks like another unit. Are they one network? {_SEPARATELY}",
                _MERGE,
            )
