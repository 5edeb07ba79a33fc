"""The input of one import, opened: its files, their tables, and a fingerprint of all that."""

import re
from collections import Counter
from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from typing import Any
from urllib.parse import unquote

from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing.columns import choose_columns
from store.importing.parts import Part
from store.options import ReadOptions
from store.readers import cell_types, headings, read_frame, read_tables, typed
from store.readers.table import Table
from store.readers.unpack import Member, unpack
from store.workspace import files

# These always count in a fingerprint. Any other counts only when it is set, so that stored fingerprints stay true.
_FINGERPRINTED = (
    *("source", "target", "time", "time_format", "node_columns", "count", "delimiter", "encoding"),
    *("skip_bad_rows", "bipartite", "fold_case", "split_targets"),
)
# Names, a row's other columns and DuckDB's own needs take several times the size of a file.
_SHARE_OF_MEMORY = 1 / 16
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class InMemory:
    data: Any


def open_participants(engine: Engine, given: Any, options: ReadOptions) -> list[Table]:
    """A table of attributes, from a path or from memory. A header that its format does not declare is its first row."""
    if not isinstance(given, str | PathLike):
        return _not_empty([read_frame(engine, typed.with_index(given))], "The table of attributes")
    members = [replace(member, lists_participants=True) for member in unpack(engine, [str(given)])]
    return _not_empty(read_tables(engine, members, options, needed=2), str(given))


class Source:
    def __init__(
        self, engine: Engine, given: list[str] | InMemory, options: ReadOptions, attributes: Any = None
    ) -> None:
        self._engine, self._given, self.options = engine, given, options
        node_path = options.node_times if isinstance(options.node_times, str) else None
        not_edges = [str(path) for path in (node_path, attributes) if isinstance(path, str | PathLike)]
        self._members = [] if isinstance(given, InMemory) else unpack(engine, given, not_edges)
        node_members = unpack(engine, [node_path]) if node_path else []
        self._node_members = [replace(member, dates_participants=True) for member in node_members]
        self.paths = [] if isinstance(given, InMemory) else given
        self.node_label = node_path or "a table in memory"
        if isinstance(given, InMemory):
            self.label = typed.LABEL
        elif len(self._members) == 1:
            self.label = self._members[0].label
        else:
            self.label = f"{given[0]} and the rest" if len(given) > 1 else given[0]

    def fingerprint(self) -> str:
        """The same for the same content and options, wherever the files are and however packed."""
        contents = self._frame_digest(self.tables[0]) if isinstance(self._given, InMemory) else self._file_digests()
        node_times: list[object] = [member.surveyed(self._engine).digest for member in self._node_members]
        if self.options.has_node_times and not self._node_members:
            node_times = self._frame_digest(self.node_tables[0])
        values = {each.name: getattr(self.options, each.name) for each in fields(self.options)}
        del values["node_times"]
        changed = self.options.changed()
        options = {name: value for name, value in values.items() if name in (*_FINGERPRINTED, *changed)}
        return files.text_digest(repr([*contents, node_times, options]))

    def _frame_digest(self, table: Table) -> list[object]:
        columns = ", ".join(f"c{index}" for index in range(table.width))
        numbered = f"select row_number() over (), {columns} from ({table.query})"
        return [table.header, self._engine.value(f"select sum(hash(r)) from ({numbered}) as r")]

    def _file_digests(self) -> list[object]:
        has_partitions = any(_partition_of(member.label) for member in self._members)
        uses_partitions = has_partitions and any(table.constants for table in self.tables)
        seen: dict[object, Member] = {}
        for member in self._members:
            digest = member.surveyed(self._engine).digest
            twin = seen.setdefault(f"{digest}{_partition_of(member.label)}" if uses_partitions else digest, member)
            if twin is not member and read_tables(self._engine, [member], self.options, needed=2):
                raise ReadError(
                    f"{twin.label} and {member.label} are identical, so every edge would count twice. "
                    "Leave one of them out."
                )
        return list(seen)

    @cached_property
    def tables(self) -> list[Table]:
        if isinstance(self._given, InMemory):
            return _not_empty([read_frame(self._engine, self._given.data, options=self.options)], "The data")
        options = self.options
        has_two_ends = not (options.no_target or (options.source and options.source == options.target))
        tables = read_tables(self._engine, self._members, options, 1 + has_two_ends + (not options.has_node_times))
        if tables and tables[0].width == 2 and not tables[0].header:
            # Its header, if any, was looked for above rows of three.
            tables = read_tables(self._engine, self._members, options, needed=2)
        _not_empty(tables, self._members[0].label)
        for table in tables:
            _add_partition_columns(table, self.options)
        return tables

    @cached_property
    def node_tables(self) -> list[Table]:
        options = ReadOptions(node_columns=self.options.node_columns, skip_bad_rows=self.options.skip_bad_rows)
        if not self._node_members:
            table = read_frame(self._engine, typed.with_index(self.options.node_times), "node_times")
            return _not_empty([table], "node_times")
        return _not_empty(read_tables(self._engine, self._node_members, options, needed=2), self.options.node_times)

    @property
    def fits_in_memory(self) -> bool:
        size = sum(member.path.stat().st_size for member in self._members)
        return size <= _SHARE_OF_MEMORY * self._engine.resources.memory

    def parts(self) -> list[Part]:
        """Each table's part in the network, if they are one edge list at all."""
        options = self.declared_options()
        # Beside its edges, an export may have small tables of users or channels.
        rows = Counter[str]()
        for table in self.tables:
            rows[str(table.header)] += len(table.sample) if table.header else 0
        largest = max(self.tables, key=lambda table: rows[str(table.header)])
        model, parts = choose_columns(largest, options), []
        for table in self.tables:
            if table.header and not _belongs_with(table.header, model):
                raise _other_columns(table, model, options)
            is_alike = table.header in (None, largest.header) and table.width == largest.width
            parts.append(replace(model, table=table) if is_alike else choose_columns(table, options))
            if not options.merge_files and (difference := _difference(model, parts[-1])):
                raise are_files_one(f"{largest.label} and {table.label} have different {difference}")
        return parts

    def declared_options(self) -> ReadOptions:
        """The options, with what the file itself declares."""
        return self.tables[0].completed(self.options)


def _belongs_with(header: list[str], first: Part) -> bool:
    used = {first.table.column_name(index).casefold() for index in (first.source, first.target)}
    return not first.table.header or used <= {name.casefold() for name in header} or headings.names_two_ends(header)


def _other_columns(table: Table, model: Part, options: ReadOptions) -> ReadError:
    """Once the columns are named, the files of a folder or an archive that lack them are left out."""
    finding = f"{table.label} has other columns than {model.table.label}, so they are not one edge list."
    if model.source == model.target or (options.source and options.target) or options.has_node_times:
        return ReadError(f"{finding} Import just the files of edges.")
    named = {end: model.table.reference(index) for end, index in model.ends.items()}
    return AmbiguousInput(
        f"{finding} Leave out the files that lack {' and '.join(named.values())}?",
        {"yes": named},
        ("node_times",),
        hint="A table of nodes goes with --node-times or --attributes.",
    )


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


def are_files_one(finding: str) -> AmbiguousInput:
    text = f"{finding}. Are they one network? If not, import the files one by one."
    return AmbiguousInput(text, {"yes, join them": {"merge_files": True}})


def _not_empty(tables: list[Table] | list[Table | None], label: str) -> list[Table]:
    if not any(tables):
        raise ReadError(f"{label} is empty: it has no rows of data.")
    return [table for table in tables if table]


def _partition_of(label: str) -> dict[str, str]:
    """Spark and Hive keep some columns in the names of folders, as in `date=2020-01-31/`."""
    folders = re.findall(r"(?:^|(?<=/))([^/=]+)=([^/]*)(?=/)", label)
    return {unquote(name): "" if value == _HIVE_NULL else unquote(value) for name, value in folders}


def _add_partition_columns(table: Table, options: ReadOptions) -> None:
    """Only where the files lack something, so that a folder's date never competes with their own times."""
    partitions = [_partition_of(label) for label in table.labels]
    header = table.header or []
    names = [name for name in partitions[0] if name not in header]
    if not header or not names:
        return
    asked = ",".join(filter(None, [options.source, options.target, options.time, *options.where]))
    is_timed = options.has_node_times or any(
        headings.named([name], "time", exactly=False) or cell_types.holds_dates(table.column(index))
        for index, name in enumerate(header)
    )
    has_only_clocks = any(cell_types.holds_clock_times(table.column(index)) for index in range(table.width))
    if is_timed and not has_only_clocks and set(names).isdisjoint(re.split("[,!=]", asked)):
        return
    for index, name in enumerate(names, len(header)):
        table.constants[index] = [partition.get(name, "") for partition in partitions]
    padding, values = [""] * len(header), [partitions[0][name] for name in names]
    table.sample = [[*row, *padding][: len(header)] + values for row in table.sample]
    table.header = [*header, *names]
