"""Each snapshot's times and counts."""

from typing import NamedTuple

from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.analysis import (
    snapshot_table,
)
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.session import Session
from store.records import Network


class Row(NamedTuple):
    network: str
    snapshot: int
    start: str
    end: str
    edges: int
    arrivals: int


def table(session: Session, request: ExportRequest) -> Rows:
    def rows_of(network: Network) -> list[Row]:
        taken = snapshot_table(session, network, request.settings)
        session.report_scope(network, taken.scope)
        return [
            Row(network.name, index, taken.starts[index], taken.ends[index], edges, taken.arrivals[index])
            for index, edges in enumerate(taken.edges)
        ]

    return Rows(columns_of(Row), [row for rows in session.for_each(request.names, rows_of) for row in rows])


KIND = ExportKind("each snapshot's times and counts", table, Stage.SELECTION | Stage.SNAPSHOTS)
