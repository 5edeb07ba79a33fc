"""The columns and rows of each export that is small enough to build in Python."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from pinf_tui import atlas
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.results import Analysis
from pinf_tui.workflows.analysis import analyse_all, snapshot_columns, split_names
from pinf_tui.workflows.networks import list_networks
from pinf_tui.workflows.session import Session
from store.records import Network

if TYPE_CHECKING:
    from pinf_tui.model.comparison import Comparison

Columns = list[tuple[str, type]]
Rows = tuple[Columns, list[tuple[object, ...]]]


def analyses_for(session: Session, request: ExportRequest) -> list[Analysis]:
    return analyse_all(session, request.names, request.settings, resample=True, with_atlas=request.atlas)


def comparison_for(session: Session, request: ExportRequest) -> "Comparison":
    from pinf_tui.workflows.comparison import compare

    order = "cluster" if request.kind == "clusters" else request.order
    return compare(
        session,
        request.names,
        request.settings,
        request.measure,
        with_atlas=request.atlas,
        order=order,
        clusters=request.clusters,
    )


def _columns(text: str) -> Columns:
    """From "name count:int share:float"."""
    types = {"": str, "int": int, "float": float}
    return [(name, types[type_]) for name, _, type_ in (word.partition(":") for word in text.split())]


def _networks(session: Session, request: ExportRequest) -> Rows:
    own, named = split_names(session, request.names)
    rows: list[tuple[object, ...]] = [
        (
            each.name,
            each.domain,
            each.report.nodes,
            each.report.edges,
            sum(each.report.dropped.values()),
            each.family,
            "",
        )
        for each in (list_networks(session, own) if own or not named else [])
    ]
    for name in atlas.entries() if request.atlas else named:
        entry = atlas.entries()[name]
        analysis, fit = entry.analysis, entry.analysis.fit
        rows.append((name, analysis.domain, fit.participants, fit.edges, entry.dropped, analysis.family, entry.credit))
    return _columns("network domain nodes:int edges:int dropped:int family credit"), rows


def _curves(session: Session, request: ExportRequest) -> Rows:
    def rows(analysis: Analysis) -> Iterator[tuple[object, ...]]:
        for role, h in enumerate(analysis.h):
            band = analysis.stability[estimator]
            for age, cells in enumerate(zip(h, band.low[role], band.high[role], analysis.fit.observed, strict=True)):
                yield analysis.network, estimator, role + 1, age, *cells

    estimator = request.settings.estimator
    columns = _columns("network estimator role:int age:int h:float low:float high:float observed:int")
    return columns, [row for analysis in analyses_for(session, request) for row in rows(analysis)]


def _uniqueness(session: Session, request: ExportRequest) -> Rows:
    estimator, resample = request.settings.estimator, request.settings.resample
    return _columns("network estimator resample rho:int l1:float l2:float cosine:float"), [
        (analysis.network, estimator, resample, row.rho, row.l1, row.l2, row.cosine)
        for analysis in analyses_for(session, request)
        for row in analysis.stability_of(estimator).uniqueness
    ]


def _summary(session: Session, request: ExportRequest) -> Rows:
    def row(analysis: Analysis) -> tuple[object, ...]:
        fit, curve = analysis.fit, analysis.curve(estimator)
        return (
            analysis.network,
            estimator,
            curve.explained,
            curve.effective_participants,
            analysis.stability[estimator].split_half,
            curve.early_late,
            fit.opening_share,
            curve.half_life(),
            analysis.verdict(estimator),
            "yes" if curve.decays() else "no",
            curve.peak_age(),
            fit.tie_share,
            fit.gains_share,
            fit.sampled_sources,
            " ".join(map(repr, curve.shares)),
        )

    estimator = request.settings.estimator
    columns = _columns("""network estimator explained:float effective_participants:float split_half:float
        early_late:float opening_share:float half_life:int verdict decay_seen peak_age:int tie_share:float
        gains_share:float sampled_sources:int role_shares""")
    return columns, list(map(row, analyses_for(session, request)))


def _snapshots(session: Session, request: ExportRequest) -> Rows:
    def rows_of(network: Network) -> list[tuple[object, ...]]:
        stored = snapshot_columns(session, network, request.settings)
        columns = zip(*(stored[name] for name in ("starts", "ends", "edges", "arrivals")), strict=True)
        return [(network.name, snapshot, *cells) for snapshot, cells in enumerate(columns)]

    rows = [row for each in session.for_each(request.names, rows_of) for row in each]
    return _columns("network snapshot:int start end edges:int arrivals:int"), rows


def _similarity(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, request)
    columns: Columns = [("network", str), *((name, float) for name in comparison.names)]
    return columns, [(name, *row) for name, row in zip(comparison.names, comparison.distances, strict=True)]


def _distances(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, request)
    return _columns("a b estimator measure distance:float"), [
        (a, b, request.settings.estimator, request.measure, comparison.distances[row][column])
        for (row, a), (column, b) in combinations(enumerate(comparison.names), 2)
    ]


def _clusters(session: Session, request: ExportRequest) -> Rows:
    comparison = comparison_for(session, request)
    members = zip(comparison.analyses, comparison.clusters, strict=True)
    return _columns("network domain cluster:int"), [(each.network, each.domain, cluster) for each, cluster in members]


def _predictions(session: Session, request: ExportRequest) -> Rows:
    from pinf_tui.workflows.prediction import predict

    return _columns("network domain score:float unusual"), [
        (prediction.network, domain, score, "yes" if prediction.is_unusual else "no")
        for prediction in predict(session, request.names, request.by)
        for domain, score in prediction.scores.items()
    ]


BUILDERS: dict[str, Callable[[Session, ExportRequest], Rows]] = {
    "networks": _networks,
    "curves": _curves,
    "uniqueness": _uniqueness,
    "summary": _summary,
    "snapshots": _snapshots,
    "similarity": _similarity,
    "distances": _distances,
    "clusters": _clusters,
    "predictions": _predictions,
}
