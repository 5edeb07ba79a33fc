"""Rows that are no edges: those that --where leaves out, and events that remove an edge."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

from store.engine import Engine
from store.errors import ReadError
from store.importing.parts import Part, Status, with_repairs
from store.quoting import literal
from store.readers import headings

_ADDING = ("+", "add", "added", "insert")
_REMOVING = ("-", "remove", "removed", "delete", "del")


@dataclass(frozen=True)
class _Condition:
    column: str
    is_wanted: bool
    value: str

    @classmethod
    def parse(cls, text: str) -> "_Condition":
        parsed = re.fullmatch(r"(.+?)(!=|==?)(.*)", text, re.DOTALL)
        if not parsed:
            raise ReadError(f"--where takes COL=VALUE or COL!=VALUE, not {text!r}.", options=("where",))
        return cls(parsed[1], parsed[2] != "!=", parsed[3].strip())

    @property
    def spellings(self) -> list[str]:
        """pandas saves 2 as 2.0 in a column with gaps, and each program spells a truth value its own way."""
        if whole := re.fullmatch(r"(-?\d+)(\.0)?", self.value):
            return [whole[1], f"{whole[1]}.0"]
        if (word := self.value.lower()) in ("true", "false"):
            return [self.value, word, word.title(), word.upper()]
        return [self.value]

    def cell(self, part: Part) -> str:
        return f"trim(coalesce(c{part.table.find(self.column, 'where')}, ''))"


def left_out(part: Part, where: tuple[str, ...]) -> dict[Status, str]:
    tests = {Status.FILTERED_OUT: _filtered_out(part, where), Status.REMOVAL: _removal(part)}
    return {status: test for status, test in tests.items() if test}


def check_values(engine: Engine, parts: list[Part], where: tuple[str, ...]) -> list[str]:
    """A value that no row has is often a slip. Returns notes for the report."""
    notes, conditions = [], list(map(_Condition.parse, where))
    for text, condition in zip(where, conditions, strict=True):
        if _find_value(engine, parts, condition, in_any_case=False) is not None:
            continue
        other = _find_value(engine, parts, condition, in_any_case=True)
        if other and replace(condition, value=other) not in conditions:
            meant = f"{condition.column}{'=' if condition.is_wanted else '!='}{other}"
            raise ReadError(
                f"--where {text!r}: no row has that value, but some have {other!r}. Letter case counts.",
                {f"use {other}": {"where": tuple(meant if each == text else each for each in where)}},
                ("where",),
            )
        notes.append(f"No row has the value of --where {text!r}.")
    return notes


def _find_value(engine: Engine, parts: list[Part], condition: _Condition, *, in_any_case: bool) -> str | None:
    """As the first row with it spells it."""

    def find(part: Part) -> str | None:
        cell = condition.cell(part)
        if in_any_case:
            has_it = f"lower({cell}) = lower({literal(condition.value)})"
        else:
            has_it = f"list_contains({literal(condition.spellings)}, {cell})"
        return engine.value(f"select {cell} from ({part.rows}) where {has_it} limit 1")

    found = (with_repairs(part.table, partial(find, part)) for part in parts)
    return next((value for value in found if value is not None), None)


def _filtered_out(part: Part, where: tuple[str, ...]) -> str:
    """A row must have one of the values wanted for each column, and none of the unwanted."""
    values: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for condition in map(_Condition.parse, where):
        values[condition.cell(part), condition.is_wanted] += condition.spellings
    return " or ".join(
        f"{'not' if are_wanted else ''} list_contains({literal(texts)}, {cell})"
        for (cell, are_wanted), texts in values.items()
    )


def _removal(part: Part) -> str:
    table = part.table
    if table.konect_format[1:2] == ["dynamic"] and part.time and part.time.indices != [2] and table.width > 2:
        return "prefix(trim(c2), '-')"
    for index in range(table.width):
        marks = [cell.lower() for cell in table.column(index)]
        if set(marks) <= {*_ADDING, *_REMOVING} and _are_events(part, index, marks):
            return f"list_contains({literal(_REMOVING)}, lower(trim(c{index})))"
    return ""


def _are_events(part: Part, index: int, marks: list[str]) -> bool:
    """A minus may also be the sign of an edge. An event can only remove what another added."""
    if part.table.header:
        return headings.hints_at(part.table.header[index], "event")
    pairs = map(frozenset, zip(part.table.column(part.source), part.table.column(part.target), strict=True))
    events = list(zip(pairs, marks, strict=True))
    added = {pair for pair, mark in events if mark in _ADDING}
    return all(pair in added for pair, mark in events if mark in _REMOVING)
