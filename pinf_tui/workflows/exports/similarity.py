"""The distances as a square table."""

from typing import TYPE_CHECKING

from pinf_tui.model.exports import ExportRequest
from pinf_tui.workflows.exports.kind import Column, ExportKind, Rows
from pinf_tui.workflows.exports.shared import COMPARING_OPTIONS, CURVE_STAGES, comparison_for
from pinf_tui.workflows.on_demand import figures
from pinf_tui.workflows.session import Session

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def table(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, request)
    columns = [Column("network", str), *(Column(name, float) for name in comparison.names)]
    return Rows(columns, [(name, *row) for name, row in zip(comparison.names, comparison.distances, strict=True)])


def figure(session: Session, request: ExportRequest) -> "Figure":
    return figures.similarity(comparison_for(session, request))


KIND = ExportKind("the matrix of distances", table, CURVE_STAGES, COMPARING_OPTIONS, figure, has_settings_column=False)
