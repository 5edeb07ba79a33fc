"""Which columns are the ends of an edge.

A column is taken unasked only if its values look like ids, and its name or its likeness to the other end agrees.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from store.importing import list_cells
from store.importing.parts import Part, Posts
from store.readers import cell_types, headings
from store.readers.cell_types import Strength
from store.readers.table import Table

ENDS = ("source", "target")
_COMPACT_DATE = re.compile(r"(1[89]|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_TRUTH_VALUES = {"true", "false", "yes", "no"}
_AMOUNT = re.compile(r"-?[$€£¥] ?-?[\d.,]+|-?[\d.,]+ ?[$€£¥%]")
# Fewer rows than this say nothing about how values are spread.
_TELLING_ROWS = 10
_CELLS_OF_A_KIND = 60
_NEARLY_ALL, _ONE_TO_ONE = 0.9, 0.7
_MOST_WORDS_IN_A_NAME = 6
# The least Jaccard index of two columns that name the same participants, and the least share of cells with lists.
ALIKE, _LISTS = 0.05, 0.1
# Among so few columns of ids, even a pair without evidence is worth offering.
FEW_COLUMNS, _MANY_COLUMNS = 3, 6


@dataclass(eq=False)
class Column:
    """What a column's name and its sample say."""

    table: Table
    index: int

    @cached_property
    def name(self) -> str:
        return self.table.header[self.index] if self.table.header else ""

    @property
    def label(self) -> str:
        return self.name or f"column {self.index + 1}"

    @property
    def option(self) -> str:
        return self.table.reference(self.index)

    @cached_property
    def cells(self) -> list[str]:
        return cell_types.present(self.table.column(self.index))

    @cached_property
    def some_cells(self) -> list[str]:
        """Enough of them to tell their kind."""
        return self.cells[:: 1 + len(self.cells) // _CELLS_OF_A_KIND]

    @cached_property
    def numbers(self) -> list[float]:
        return cell_types.numbers(self.cells)

    @cached_property
    def is_numeric(self) -> bool:
        # Among numbers, a cell that starts with a mark is a comment.
        return cell_types.mostly(
            [cell for cell in self.some_cells if cell[0] not in "#%"], cell_types.is_number, _NEARLY_ALL
        )

    @cached_property
    def time_strength(self) -> Strength:
        are_dates = cell_types.mostly(self.some_cells, _COMPACT_DATE.fullmatch, 1)
        return Strength.DATES if are_dates else cell_types.time_strength(self.some_cells)

    @cached_property
    def holds_records(self) -> bool:
        """Only their fields can be ends."""
        return any(map(cell_types.is_record, self.some_cells))

    @cached_property
    def separator(self) -> str | None:
        """What divides its cells into several names: "" for lists in brackets, and None where they hold one."""
        if self.holds_records:
            return None
        if cell_types.mostly(self.some_cells, lambda cell: cell[0] + cell[-1] == "[]"):
            return ""
        for separator in list_cells.SEPARATORS if not self.is_numeric else ():
            marked = sum(separator in cell for cell in self.cells)
            lists = list_cells.lists_among(self.cells, separator) if marked >= _LISTS * len(self.cells) else []
            if lists and len(lists) >= max(_LISTS * len(self.cells), marked / 2):
                return list_cells.offered_separator(lists, separator)
        return None

    @property
    def is_list(self) -> bool:
        return self.separator is not None

    @cached_property
    def values(self) -> set[str]:
        if self.separator is None:
            return {cell.removesuffix(".0") for cell in self.cells}
        pieces = (piece for cell in self.cells for piece in list_cells.pieces(cell, self.separator or ","))
        return {piece.strip("[]'\" ") for piece in pieces}

    @property
    def is_constant(self) -> bool:
        return len(self.cells) > 2 and len(set(self.cells)) == 1

    @cached_property
    def is_key(self) -> bool:
        return len(set(self.cells)) >= _NEARLY_ALL * len(self.table.sample)

    @cached_property
    def numbers_the_rows(self) -> bool:
        return len(self.cells) > 4 and cell_types.counts_rows(self.cells)

    @cached_property
    def is_like_a_count(self) -> bool:
        """Small numbers in no order, of which the three lowest fill half the rows."""
        numbers = self.numbers if self.is_numeric else []
        if len(numbers) < _TELLING_ROWS or numbers == sorted(numbers):
            return False
        return min(numbers) <= 1 and sorted(numbers)[len(numbers) // 2] <= min(numbers) + 2

    @cached_property
    def is_person(self) -> bool:
        return headings.is_person(self.name)

    @cached_property
    def is_named_as_id(self) -> bool:
        return self.is_person or headings.is_id(self.name) or headings.is_thing(self.name) or self.is_named_as("target")

    def is_named_as(self, end: str) -> bool:
        return bool(headings.named([self.name], end, exactly=True))

    @cached_property
    def may_hold_ids(self) -> bool:
        """No time, amount, count, truth value or prose, by its name or by its values."""
        if (
            not self.cells
            or self.holds_records
            or headings.is_no_end(self.name)
            or self.time_strength == Strength.DATES
        ):
            return False
        if self.is_numeric:
            are_whole = all(map(float.is_integer, self.numbers))
            return are_whole and not (self.may_be_a_quantity and self.time_strength)
        are_quantities = cell_types.mostly(
            self.some_cells, lambda cell: cell_types.is_time(cell) or _AMOUNT.fullmatch(cell), _NEARLY_ALL
        )
        if are_quantities or {cell.lower() for cell in self.cells} <= _TRUTH_VALUES:
            return self.is_list
        is_prose = cell_types.mostly(self.some_cells, lambda cell: cell.count(" ") >= _MOST_WORDS_IN_A_NAME)
        return not is_prose or (self.is_list and self.separator in ("", ";", "; ", "|")) or self.is_person

    @property
    def is_bare_number(self) -> bool:
        return self.is_numeric and not self.is_named_as_id

    @property
    def may_be_a_quantity(self) -> bool:
        return self.is_bare_number and not headings.says_nothing(self.name)

    @property
    def is_mostly_filled(self) -> bool:
        return 2 * len(self.cells) > len(self.table.sample)

    def likeness(self, other: "Column") -> float:
        """The Jaccard index of their values. Numbers overlap by chance, so their names must not tell them apart."""
        kinds = {(each.is_named_as_id, each.is_person, headings.is_thing(each.name)) for each in (self, other)}
        if self.is_numeric and other.is_numeric and len(kinds) > 1:
            return 0
        return len(self.values & other.values) / max(len(self.values | other.values), 1)

    def renames(self, other: "Column") -> bool:
        """Whether the two mostly name one participant: they are equal, or go one to one as a name and an address do."""
        rows = list(zip(self.table.column(self.index), self.table.column(other.index), strict=True))
        pairs, fewest = len(set(rows)), min(len(set(side)) for side in zip(*rows, strict=True))
        equal = sum(one == another != "" for one, another in rows)
        are_equal = 2 * equal > len(rows) >= _TELLING_ROWS or (equal == len(rows) > 1 and bool(self.name))
        return are_equal or (
            3 < pairs < _NEARLY_ALL * len(rows) and fewest >= _ONE_TO_ONE * pairs and not self.likeness(other)
        )


Pair = tuple[Column, Column]


def can_be_ends(one: Column, other: Column) -> bool:
    """By their values."""
    for column, partner in ((one, other), (other, one)):
        is_unlike = not partner.is_numeric or len(partner.values) > 3 * len(column.values)
        if column.is_like_a_count and not column.is_named_as_id and is_unlike:
            return False
    return one.may_hold_ids and other.may_hold_ids and not (one.renames(other) or _is_a_label(one, other))


def _is_a_label(one: Column, other: Column, *, are_named: bool = False) -> bool:
    """Whether one is a constant. Among numbers, or under an end's name, it may be the first hub of a sorted file."""
    has_constant = one.is_constant != other.is_constant and len(one.table.sample) >= _TELLING_ROWS
    may_be_a_hub = one.is_numeric == other.is_numeric and (one.is_numeric or are_named or one.likeness(other) > 0)
    return has_constant and not may_be_a_hub


def by_name(free: list[Column], given: dict[str, Column]) -> dict[str, Column]:
    """Both ends, where the header names those that are not `given`. Else just those."""
    header, found = [column.name for column in free], dict(given)
    for end in (end for end in ENDS if end not in given):
        matches = headings.named(header, end, exactly=True) or headings.named(header, end, exactly=False)
        named = [free[at] for at in matches if not cell_types.holds_dates(free[at].cells)]
        if len(named) == 1:
            found[end] = named[0]
    pairs = [] if given else [(free[one], free[other]) for one, other in headings.paired(header)]
    pairs = [pair for pair in pairs if all(each.may_hold_ids or each.time_strength for each in pair)]
    pairs = [pair for pair in pairs if not _is_a_label(*pair, are_named=not headings.is_thing(pair[1].name))]
    # Far down a wide table, numbers under names such as U1 and U2 may be anything.
    if sum(map(is_offered, free)) > _MANY_COLUMNS:
        pairs = [pair for pair in pairs if not pair[0].is_bare_number or pair[0].index < FEW_COLUMNS]
    # Beside node1 and node2, `from` and `to` may be the years of a tie.
    are_years = len(pairs) == 1 and any(column.time_strength == Strength.YEARS for column in found.values())
    if len(found) == len(ENDS) and not are_years and _values_agree(found, given):
        return found
    return dict(zip(ENDS, pairs[0], strict=True)) if len(pairs) == 1 else given


def _values_agree(found: dict[str, Column], given: dict[str, Column]) -> bool:
    source, target = found["source"], found["target"]
    guessed = {end: column for end, column in found.items() if end not in given}
    are_counterparts = headings.are_counterparts(source.name, target.name)
    if not guessed or (are_counterparts and not _is_a_label(source, target, are_named=True)):
        return True
    are_plainly_named = all(column.is_named_as(end) for end, column in guessed.items())
    return all(map(is_offered, guessed.values())) and (are_plainly_named or fits(source, target))


def by_evidence(free: list[Column], given: dict[str, Column]) -> dict[str, Column]:
    """Both ends, where no other column could hold ids and they fit each other. Else just those `given`."""
    candidates = [column for column in free if is_offered(column) and not column.may_be_a_quantity]
    if len(candidates) + len(given) > len(ENDS):
        candidates = [column for column in candidates if not column.numbers_the_rows]
    if len(candidates) + len(given) != len(ENDS):
        return given
    remaining = iter(sorted(candidates, key=named_place))
    found = {end: given.get(end) or next(remaining) for end in ENDS}
    # A list of people may as well link them to each other.
    has_co_authors = not given and any(column.is_list and column.is_person for column in candidates)
    return found if fits(found["source"], found["target"]) and not has_co_authors else given


def named_place(column: Column) -> int:
    """Sorts a source first and a target last."""
    source, target = (bool(headings.named([column.name], end, exactly=False)) for end in ENDS)
    return target - source


def is_offered(column: Column) -> bool:
    return column.may_hold_ids and not column.is_constant


def can_pair(one: Column, other: Column) -> bool:
    """Numbers that run with the rows are ids only where lists refer to them."""
    is_referred_to = (one.is_list or other.is_list) and one.likeness(other) >= ALIKE
    if not is_referred_to and (one.numbers_the_rows or other.numbers_the_rows):
        return False
    if headings.name_one_participant(one.name, other.name):
        return False
    # One person's number and another's name would never meet.
    return can_be_ends(one, other) and not (one.is_person and other.is_person and one.is_numeric != other.is_numeric)


def fits(one: Column, other: Column) -> bool:
    """Whether their likeness or their names make them the two ends of an edge."""
    likeness = one.likeness(other)
    are_alike = likeness >= ALIKE or (likeness > 0 and one.is_person and other.is_person)
    return (are_alike or headings.are_two_kinds(one.name, other.name)) and can_pair(one, other)


def authors(columns: list[Column]) -> list[Column]:
    """Who could act in a row, likeliest first. `author_flair` or `last_editor_user` count only if there is no other."""
    people = [column for column in columns if column.is_person and is_offered(column) and not column.is_list]
    plain = [column for column in people if headings.is_person(column.name, exactly=True)]
    # Beside a user, a `source` is the program or the site that a row came from.
    plain = [column for column in plain if headings.words(column.name) != ["source"]] or plain
    others = [column for column in columns if is_offered(column) and not (column.is_list or column.numbers_the_rows)]
    others = [each for each in others if each.is_named_as_id or not (each.may_be_a_quantity or each.is_like_a_count)]
    repeating = [column for column in others if len(column.values) < len(column.cells) or len(columns) == 1]
    return (
        plain
        or people
        or sorted(repeating, key=lambda column: (not column.is_named_as_id, column.is_numeric, -len(column.values)))
    )


def find_posts(columns: list[Column]) -> Posts | None:
    """A post's id and its parent's: by their names, or as text ids that all refer to a key, beside an author."""
    ids = [column for column in columns if headings.is_post_id(column.name)]
    parents = [column for column in columns if headings.is_parent_id(column.name)]
    if ids and not parents and any(column.is_person for column in columns):
        texts = [column for column in columns if column not in ids and not column.is_numeric and not column.is_list]
        parents = [
            each for each in texts if 2 * len(each.values & ids[0].values) > len(each.values) and not each.is_key
        ]
    others = [column for column in columns if column not in (*ids, *parents)]
    return Posts(ids[0].index, parents[0].index) if ids and parents and authors(others) else None


def event_id(part: Part) -> str | None:
    """The name of a column that gives each event an id. A paper's id is that of its list of references."""
    table = part.table
    for column in (Column(table, index) for index in range(table.width) if index != part.target):
        if headings.is_id(column.name) and (column.index != part.source or Column(table, part.target).is_list):
            events = set(zip(*map(table.column, [column.index, part.source, part.target]), strict=True))
            is_unique = len(events) > 1 and len(column.values) >= _NEARLY_ALL * len(events)
            if is_unique or headings.hints_at(column.name, "event"):
                return column.name
    return None
