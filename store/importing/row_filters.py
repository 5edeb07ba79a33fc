"""Rows that are no edges: those that --where leaves out, and events that remove an edge."""

import re
from collections import defaultdict

from store.errors import ReadError
from store.importing.parts import Part, Status
from store.quoting import literal
from store.readers import headings

_ADDING = ("+", "add", "added", "insert")
_REMOVING = ("-", "remove", "removed", "delete", "del")


def left_out(part: Part, where: tuple[str, ...]) -> dict[Status, str]:
    tests = {Status.FILTERED_OUT: _filtered_out(part, where), Status.REMOVAL: _removal(part)}
    return {status: test for status, test in tests.items() if test}


def _filtered_out(part: Part, where: tuple[str, ...]) -> str:
    """A row must have one of the values wanted for each column, and none of the unwanted."""
    values: dict[tuple[int, str], list[str]] = defaultdict(list)
    for condition in where:
        parsed = re.fullmatch(r"(.+?)(!=|==?)(.*)", condition, re.DOTALL)
        if not parsed:
            raise ReadError(f"--where takes COL=VALUE or COL!=VALUE, not {condition!r}.", options=("where",))
        value, negation = parsed[3].strip(), "" if parsed[2] == "!=" else "not"
        # pandas saves 2 as 2.0 in a column with gaps.
        whole = re.fullmatch(r"(-?\d+)(\.0)?", value)
        values[part.table.find(parsed[1], "where"), negation] += [whole[1], f"{whole[1]}.0"] if whole else [value]
    return " or ".join(
        f"{negation} list_contains({literal(texts)}, trim(coalesce(c{index}, '')))"
        for (index, negation), texts in values.items()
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
