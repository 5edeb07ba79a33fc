"""The networks, with their labels and sizes."""

from typing import NamedTuple

from pinf_tui.core import atlas
from pinf_tui.core.atlas import for_each_named
from pinf_tui.core.exports import ExportKind, ExportRequest, Rows, columns_of
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Stage
from store.workspace.records import Network


class NetworksRow(NamedTuple):
    network: str
    domain: str
    nodes: int
    edges: int
    dropped: int
    family: str
    credit: str = ""


def _networks_table(session: Session, request: ExportRequest) -> Rows:
    is_empty = not (request.names or request.atlas or session.workspace.networks())
    rows = [] if is_empty else for_each_named(session, request.names, _of_own, _of_shipped, with_atlas=request.atlas)
    return Rows(columns_of(NetworksRow), rows)


def _of_own(network: Network) -> NetworksRow:
    report = network.report
    return NetworksRow(
        network.name, network.domain, report.nodes, report.edges, sum(report.dropped.values()), network.family
    )


def _of_shipped(entry: atlas.Entry) -> NetworksRow:
    fit = entry.results["fit"]
    return NetworksRow(
        entry.name, entry.domain, fit["participants"], fit["edges"], entry.dropped, entry.family, entry.credit
    )


NETWORKS = ExportKind("names, domains and counts", _networks_table, Stage(0), ("atlas",), has_settings_column=False)
