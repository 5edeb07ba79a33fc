"""An answer of the API that is more than a table: groups, or a forecast."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from pinf_tui import pages
from pinf_tui.model.tables import TextRows
from pinf_tui.model.wording import aligned, printable

if TYPE_CHECKING:
    from pandas import DataFrame

_Details = TypeVar("_Details")


@dataclass(frozen=True, repr=False)
class Findings(Generic[_Details]):
    """Prints, and shows in a notebook, as the command's output does."""

    headline: str
    sentences: list[str]
    # The figures behind the sentences, as plain values.
    details: _Details
    # Gives the whole table.
    frame: Callable[[], "DataFrame"]
    _rows: TextRows

    def __repr__(self) -> str:
        return "\n".join([*map(printable, [self.headline, *self.sentences]), "", *aligned(self._rows, right_from=1)])

    def _repr_html_(self) -> str:
        return pages.render("findings.html", headline=self.headline, sentences=self.sentences, rows=self._rows)
