"""The plain values that describe a stored network."""

from dataclasses import dataclass

from pinf_tui.core.errors import PinfError
from pinf_tui.core.wording import counted, listed
from store.options import ReadOptions
from store.resources import MOST_THREADS
from store.workspace.records import ImportReport, Network

__all__ = ["MOST_THREADS", "ImportReport", "Network", "ReadOptions"]
_COLUMNS_LISTED = 12


@dataclass(frozen=True)
class Attributes:
    # The number of groups that each column makes of the participants, those without a value included.
    columns: dict[str, int]
    with_row: int
    without_row: int
    # Ids of the table that match no participant, and the first few of them.
    unmatched: int
    examples: list[str]
    # In a network with two sides, "source" or "target": the side that bare ids were taken to be of.
    side: str | None

    def describe(self) -> list[str]:
        columns = [f"{name} ({counted(groups, 'group')})" for name, groups in self.columns.items()]
        fit = f"{counted(self.with_row, 'participant')} with a row, {self.without_row:,} without"
        if self.side:
            fit += f"; ids read as {self.side}s"
        unmatched = f"ids that match no participant: {self.unmatched:,}"
        if self.examples:
            unmatched += f", such as {', '.join(map(repr, self.examples))}"
        return [f"attributes: {listed(columns, most=_COLUMNS_LISTED)}", fit, unmatched]

    def column(self, given: str) -> str:
        """By name, else by its position in the file, where the id is 1."""
        wanted, names = given.strip().casefold(), list(self.columns)
        positions = {str(position): name for position, name in enumerate(names, 2)}
        if name := (positions | {name.casefold(): name for name in names}).get(wanted):
            return name
        raise PinfError(
            f"There is no attribute {given!r}. Choose from {listed(names, most=_COLUMNS_LISTED)}.", options=("group",)
        )
