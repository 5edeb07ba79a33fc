"""The networks, with their labels and sizes."""

from typing import NamedTuple

from pinf_tui import atlas
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.naming import for_each_named
from pinf_tui.workflows.session import Session
from store.records import Network


class Row(NamedTuple):
    network: str
    domain: str
    nodes: int
    edges: int
    dropped: int
    family: str
    credit: str = ""


def table(session: Session, request: ExportRequest) -> Rows:
    is_empty = not (request.names or request.atlas or session.workspace.networks())
    rows = [] if is_empty else for_each_named(session, request.names, _of_own, _of_shipped, with_atlas=request.atlas)
    return Rows(columns_of(Row), rows)


def _of_own(network: Network) -> Row:
    report = network.report
    return Row(network.name, network.domain, report.nodes, report.edges, sum(report.dropped.values()), network.family)


def _of_shipped(entry: atlas.Entry) -> Row:
    analysis, fit = entry.analysis, entry.analysis.fit
    return Row(
        analysis.network, analysis.domain, fit.participants, fit.edges, entry.dropped, analysis.family, entry.credit
    )


KIND = ExportKind("names, domains and counts", table, Stage(0), ("atlas",), has_settings_column=False)
