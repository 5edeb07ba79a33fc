"""The API's answers that are more than a table: groups, forecasts and distances."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, Unpack

import numpy as np

from pinf_tui.api.handle import pandas
from pinf_tui.api.options import ScaleOptions
from pinf_tui.api.signatures import checked
from pinf_tui.comparison.result import Comparison, comparison_notes, distance_rows
from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.wording import TextRows, aligned, printable
from pinf_tui.exports import require_drawing
from pinf_tui.reports import pages

if TYPE_CHECKING:
    from matplotlib.figure import Figure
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


class Distances(np.ndarray[Any, np.dtype[np.float64]]):
    """The square matrix of distances. Slices of it, and arithmetic on it, give plain arrays."""

    # A copy or a view has none, since its cells may no longer be in this order.
    _comparison: Comparison | None = None

    @classmethod
    def of(cls, comparison: Comparison) -> "Distances":
        count = len(comparison.names)
        distances = np.array(comparison.distances, dtype=float).reshape(count, count).view(cls)
        distances._comparison = comparison
        return distances

    @property
    def names(self) -> list[str]:
        return self._compared().names

    def frame(self) -> "DataFrame":
        """With the names on both axes."""
        return pandas().DataFrame(np.array(self), index=self.names, columns=self.names)

    @checked
    def plot(
        self, kind: Literal["similarity", "curves", "lifetime"] = "similarity", **options: Unpack[ScaleOptions]
    ) -> "Figure":
        """The matrix, a panel of H for each network, or their lifetimes overlaid."""
        require_drawing()
        from pinf_tui.comparison import figure as comparison_figure
        from pinf_tui.curves import figure as curve_figure
        from pinf_tui.curves.figure import lifetimes_of

        comparison = self._compared()
        scales: dict[str, Any] = {name: scale for name, scale in options.items() if scale}
        if kind == "curves":
            return curve_figure.curves(comparison.analyses, **scales)
        if kind == "lifetime":
            return lifetimes_of(comparison.analyses, **scales)
        if scales:
            raise InvalidSettings(f"{min(scales)} has no effect on similarity.")
        return comparison_figure.similarity(comparison)

    def _compared(self) -> Comparison:
        if not self._comparison or not self._comparison.names:
            raise PinfError("This array has no networks. Use the one that `compare` gave for some results.")
        return self._comparison

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def _repr_html_(self) -> str | None:
        if not (comparison := self._comparison):
            return None
        headline = f"Distances between the curves, by {comparison.measure}"
        sentences, rows = comparison_notes(comparison), distance_rows(comparison)
        return pages.render("findings.html", headline=headline, sentences=sentences, rows=rows, text_columns=2)
