"""The distances between curves: as a square table, by pair, and as clusters."""

from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from pinf_tui.comparison.result import Comparison
from pinf_tui.comparison.stored import compare
from pinf_tui.core.exports import Column, ExportKind, ExportRequest, Rows, columns_of
from pinf_tui.core.session import Session
from pinf_tui.curves.exports import CURVE_STAGES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COMPARING_OPTIONS = ("atlas", "measure", "order", "clusters")


def comparison_for(session: Session, request: ExportRequest) -> Comparison:
    return compare(
        session,
        request.names,
        request.settings,
        request.measure,
        with_atlas=request.atlas,
        order=request.order,
        clusters=request.clusters,
    )


def _similarity_table(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, request)
    columns = [Column("network", str), *(Column(name, float) for name in comparison.names)]
    return Rows(columns, [(name, *row) for name, row in zip(comparison.names, comparison.distances, strict=True)])


def _similarity_figure(session: Session, request: ExportRequest) -> "Figure":
    from pinf_tui.comparison.figure import similarity

    return similarity(comparison_for(session, request))


SIMILARITY = ExportKind(
    "the matrix of distances",
    _similarity_table,
    CURVE_STAGES,
    COMPARING_OPTIONS,
    _similarity_figure,
    has_settings_column=False,
)


class DistancesRow(NamedTuple):
    a: str
    b: str
    estimator: str
    measure: str
    distance: float


def _distances_table(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, request)
    rows = [
        DistancesRow(a, b, request.settings.estimator, request.measure, distance=comparison.distances[row][column])
        for (row, a), (column, b) in combinations(enumerate(comparison.names), 2)
    ]
    return Rows(columns_of(DistancesRow), rows)


DISTANCES = ExportKind("the distance of each pair", _distances_table, CURVE_STAGES, COMPARING_OPTIONS)


class ClustersRow(NamedTuple):
    network: str
    domain: str
    cluster: int


def _clusters_table(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, replace(request, order="cluster"))
    members = zip(comparison.analyses, comparison.clusters, strict=True)
    return Rows(columns_of(ClustersRow), [ClustersRow(each.network, each.domain, cluster) for each, cluster in members])


CLUSTERS = ExportKind("the cluster of each network", _clusters_table, CURVE_STAGES, COMPARING_OPTIONS)
