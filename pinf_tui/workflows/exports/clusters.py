"""The cluster of each network."""

from dataclasses import replace
from typing import NamedTuple

from pinf_tui.model.exports import ExportRequest
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.exports.shared import COMPARING_OPTIONS, CURVE_STAGES, comparison_for
from pinf_tui.workflows.session import Session


class Row(NamedTuple):
    network: str
    domain: str
    cluster: int


def table(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, replace(request, order="cluster"))
    members = zip(comparison.analyses, comparison.clusters, strict=True)
    return Rows(columns_of(Row), [Row(each.network, each.domain, cluster) for each, cluster in members])


KIND = ExportKind("the cluster of each network", table, CURVE_STAGES, COMPARING_OPTIONS)
