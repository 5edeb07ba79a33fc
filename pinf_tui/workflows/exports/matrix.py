"""The cells of M* that are not zero."""

from typing import NamedTuple

from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.analysis import (
    cells_table,
    report_scope,
)
from pinf_tui.workflows.exports.kind import ExportKind, Queries, columns_of
from pinf_tui.workflows.session import Session
from store import tables
from store.quoting import literal
from store.records import Network


class Row(NamedTuple):
    network: str
    participant: str
    snapshot: int
    age: int
    gain: float
    value: float


def table(session: Session, request: ExportRequest) -> Queries:
    def query(network: Network) -> str:
        report_scope(session, network, request.settings)
        cells = cells_table(session, network, request.settings)
        rows = tables.with_names(cells, network, "order by id, age")
        return f"select {literal(network.name)} as network, * from {rows}"

    return Queries(columns_of(Row), query)


KIND = ExportKind("the non-zero cells of M*", table, Stage.UP_TO_MATRIX)
