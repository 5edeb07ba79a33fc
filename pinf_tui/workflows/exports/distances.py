"""The distances, with one row for each pair."""

from itertools import combinations
from typing import NamedTuple

from pinf_tui.model.exports import ExportRequest
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.exports.shared import COMPARING_OPTIONS, CURVE_STAGES, comparison_for
from pinf_tui.workflows.session import Session


class Row(NamedTuple):
    a: str
    b: str
    estimator: str
    measure: str
    distance: float


def table(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, request)
    rows = [
        Row(a, b, request.settings.estimator, request.measure, distance=comparison.distances[row][column])
        for (row, a), (column, b) in combinations(enumerate(comparison.names), 2)
    ]
    return Rows(columns_of(Row), rows)


KIND = ExportKind("the distance of each pair", table, CURVE_STAGES, COMPARING_OPTIONS)
