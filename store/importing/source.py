"""The input of one import, opened: its files, their tables, and a fingerprint of all that."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from store import files
from store.engine import Engine
from store.errors import ReadError
from store.importing.columns import find_columns, resolve
from store.importing.rows import Part
from store.options import ReadOptions
from store.readers import frame, open_table
from store.readers.headings import names_two_ends
from store.readers.table import Table
from store.readers.unpack import Member, unpack


@dataclass(frozen=True)
class InMemory:
    data: Any


class Source:
    def __init__(self, engine: Engine, given: list[str] | InMemory, options: ReadOptions) -> None:
        self._engine = engine
        self._given = given
        self.options = options
        self._members = [] if isinstance(given, InMemory) else unpack(engine, given, options.node_times)
        self._node_members = unpack(engine, [options.node_times]) if options.node_times else []
        self.label = frame.LABEL if isinstance(given, InMemory) else self._members[0].label
        if not isinstance(given, InMemory) and len(self._members) > 1:
            self.label = given[0] + " and the rest" * (len(given) > 1)

    def fingerprint(self) -> str:
        """The same for the same content and options, wherever the files are and however packed."""
        contents: list[object] = []
        if isinstance(self._given, InMemory):
            numbered = f"select row_number() over (), * from ({self.tables[0].query})"
            contents = [self.tables[0].header, self._engine.value(f"select sum(hash(r)) from ({numbered}) as r")]
        seen: dict[str, Member] = {}
        for member in self._members:
            twin = seen.setdefault(files.digest(member.path), member)
            if twin is not member and self._open([member], self.options, 2, may_be_empty=True):
                raise ReadError(
                    f"{twin.label} and {member.label} are identical, so every edge would count twice. "
                    "Leave one of them out."
                )
        options = {name: value for name, value in asdict(self.options).items() if name != "node_times"}
        return files.text_digest(
            repr([*contents, *seen, [files.digest(each.path) for each in self._node_members], options])
        )

    @cached_property
    def tables(self) -> list[Table]:
        if not isinstance(self._given, InMemory):
            return self._open(self._members, self.options, 2 if self.options.node_times else 3)
        if table := frame.read_frame(self._engine, self._given.data):
            return [table]
        raise ReadError("The data is empty.")

    def node_tables(self) -> list[Table]:
        options = ReadOptions(node_columns=self.options.node_columns, skip_bad_rows=self.options.skip_bad_rows)
        return self._open(self._node_members, options, 2)

    def parts(self) -> list[Part]:
        parts: list[Part] = []
        for table in self.tables:
            if parts and table.header in (None, parts[0].table.header) and table.width >= parts[0].table.width:
                parts.append(replace(parts[0], table=table))
                continue
            if parts and table.header and not _belongs_with(table.header, parts[0]):
                raise ReadError(
                    f"{table.label} has other columns than {parts[0].table.label}, so they are not one edge list. "
                    "Import just the files of edges; a table of nodes goes with --node-times."
                )
            columns = find_columns(table, self.options)
            count = resolve(table, self.options.count, "--count") if self.options.count else None
            parts.append(Part(table, columns.source, columns.target, columns.time, count))
        return parts

    def _open(
        self, members: list[Member], options: ReadOptions, needed: int, *, may_be_empty: bool = False
    ) -> list[Table]:
        tables = [table for member in members if (table := open_table(self._engine, member, options, needed))]
        if not tables and not may_be_empty:
            raise ReadError(f"{members[0].label} is empty: it has no rows of data.")
        return tables


def _belongs_with(header: list[str], first: Part) -> bool:
    used = {first.table.column_name(index).casefold() for index in (first.source, first.target)}
    return not first.table.header or used <= {name.casefold() for name in header} or names_two_ends(header)
