"""The exports of H, W and M*, of the snapshots, and of the verdicts."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pinf_tui.core.exports import Column, ExportKind, ExportRequest, Queries, Rows, columns_of
from pinf_tui.core.keys import weight_column
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Stage
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import (
    analyse_all,
    analyse_network,
    cells_table,
    report_scope,
    snapshot_table,
    weights_table,
)
from store.queries import tables
from store.quoting import literal
from store.workspace.records import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVE_STAGES = Stage.UP_TO_FIT | Stage.DISPLAY


def tested_analyses(session: Session, request: ExportRequest) -> list[Analysis]:
    return analyse_all(session, request.names, request.settings, resample=True, with_atlas=request.atlas)


class CurvesRow(NamedTuple):
    network: str
    estimator: str
    role: int
    age: int
    h: float
    low: float
    high: float
    observed: int


def _curves_table(session: Session, request: ExportRequest) -> Rows:
    return Rows(
        columns_of(CurvesRow), [row for analysis in tested_analyses(session, request) for row in _rows(analysis)]
    )


def _rows(analysis: Analysis) -> Iterator[CurvesRow]:
    estimator = analysis.settings.estimator
    band = analysis.stability_of(estimator)
    for role, curve in enumerate(analysis.h):
        for age, h in enumerate(curve):
            yield CurvesRow(
                network=analysis.network,
                estimator=estimator,
                role=role + 1,
                age=age,
                h=h,
                low=band.low[role][age],
                high=band.high[role][age],
                observed=analysis.fit.observed[age],
            )


def _curves_figure(session: Session, request: ExportRequest) -> "Figure":
    from pinf_tui.curves.figure import by_domain, curves

    draw = by_domain if request.by_domain else curves
    # The lifetime's span tells how long such a snapshot is.
    is_timed = request.settings.split == "time"
    names, settings = request.names, request.settings
    analyses = analyse_all(session, names, settings, resample=True, with_lifetime=is_timed, with_atlas=request.atlas)
    return draw(analyses, request.age_scale, request.y_scale)


CURVES = ExportKind(
    "H at each age, with its band",
    _curves_table,
    Stage.ALL,
    ("atlas",),
    _curves_figure,
    ("by_domain", "age_scale", "y_scale"),
)


class SummaryRow(NamedTuple):
    network: str
    estimator: str
    explained: float | None
    effective_participants: float | None
    split_half: float
    early_late: float | None
    opening_share: float
    half_life: int
    verdict: str
    decay_seen: str
    peak_age: int
    tie_share: float
    gains_share: float | None
    sampled_sources: int | None
    role_shares: str
    ageing: str | None = None
    fall: float | None = None
    median_stay: float | None = None
    unit: str | None = None
    cause: str | None = None
    pace: str | None = None
    returns: float | None = None
    halving_age: float | None = None


def _summary_table(session: Session, request: ExportRequest) -> Rows:
    analyses = analyse_all(
        session, request.names, request.settings, resample=True, with_lifetime=True, with_atlas=request.atlas
    )
    return Rows(columns_of(SummaryRow), [_row(analysis) for analysis in analyses])


def _row(analysis: Analysis) -> SummaryRow:
    estimator = analysis.settings.estimator
    fit, curve = analysis.fit, analysis.curve(estimator)
    row = SummaryRow(
        network=analysis.network,
        estimator=estimator,
        explained=curve.explained,
        effective_participants=curve.effective_participants,
        split_half=analysis.stability_of(estimator).split_half,
        early_late=curve.early_late,
        opening_share=fit.opening_share,
        half_life=curve.half_life(),
        verdict=analysis.verdict(estimator),
        decay_seen="yes" if curve.decays() else "no",
        peak_age=curve.peak_age(),
        tie_share=fit.tie_share,
        gains_share=fit.gains_share,
        sampled_sources=fit.sampled_sources,
        role_shares=" ".join(map(repr, curve.shares)),
    )
    if life := analysis.lifetime:
        verdicts = {name: each.value for name in ("ageing", "cause", "pace") if (each := getattr(life, name))}
        return row._replace(
            **verdicts,
            fall=life.fall,
            median_stay=life.median_stay,
            unit=life.unit,
            returns=life.returns,
            halving_age=life.halving_age,
        )
    return row


SUMMARY = ExportKind("the verdicts on ageing and on H, with their figures", _summary_table, Stage.ALL, ("atlas",))


class UniquenessRow(NamedTuple):
    network: str
    estimator: str
    resample: str
    rho: int
    l1: float
    l2: float
    cosine: float


def _uniqueness_table(session: Session, request: ExportRequest) -> Rows:
    estimator, resample = request.settings.estimator, request.settings.resample
    rows = [
        UniquenessRow(analysis.network, estimator, resample, rho=test.rho, l1=test.l1, l2=test.l2, cosine=test.cosine)
        for analysis in tested_analyses(session, request)
        for test in analysis.stability_of(estimator).uniqueness
    ]
    return Rows(columns_of(UniquenessRow), rows)


UNIQUENESS = ExportKind("L1, L2 and cosine for each rho", _uniqueness_table, Stage.ALL, ("atlas",))


class WeightsRow(NamedTuple):
    network: str
    estimator: str
    role: int
    participant: str
    arrival: int
    w: float


def _weights_table(session: Session, request: ExportRequest) -> Queries:
    settings = request.settings
    weights = [weight_column(settings.estimator, role) for role in range(settings.roles)]
    columns, by_role = columns_of(WeightsRow), f"1 as role, {weights[0]} as w"
    if settings.roles > 1:
        columns.append(Column("membership", float))
        w = f"unnest([{', '.join(weights)}])"
        by_role = f"""unnest(range(1, {settings.roles + 1})) as role, {w} as w,
            {w} / nullif({" + ".join(weights)}, 0) as membership"""

    def query(network: Network) -> str:
        analysis = analyse_network(session, network, settings, resample=False)
        analysis.curve(settings.estimator)
        session.report_scope(network, analysis.fit.scope)
        rows = tables.with_names(weights_table(session, network, settings), network)
        return f"""select {literal(network.name)} as network, {literal(settings.estimator)} as estimator,
            participant, arrival, {by_role} from {rows}"""

    return Queries(columns, query)


WEIGHTS = ExportKind("W for each participant", _weights_table, CURVE_STAGES)


class SnapshotsRow(NamedTuple):
    network: str
    snapshot: int
    start: str
    end: str
    edges: int
    arrivals: int


def _snapshots_table(session: Session, request: ExportRequest) -> Rows:
    def rows_of(network: Network) -> list[SnapshotsRow]:
        taken = snapshot_table(session, network, request.settings)
        session.report_scope(network, taken.scope)
        return [
            SnapshotsRow(network.name, index, taken.starts[index], taken.ends[index], edges, taken.arrivals[index])
            for index, edges in enumerate(taken.edges)
        ]

    return Rows(columns_of(SnapshotsRow), [row for rows in session.for_each(request.names, rows_of) for row in rows])


SNAPSHOTS = ExportKind("each snapshot's times and counts", _snapshots_table, Stage.SELECTION | Stage.SNAPSHOTS)


class MatrixRow(NamedTuple):
    network: str
    participant: str
    snapshot: int
    age: int
    gain: float
    value: float


def _matrix_table(session: Session, request: ExportRequest) -> Queries:
    def query(network: Network) -> str:
        report_scope(session, network, request.settings)
        cells = cells_table(session, network, request.settings)
        rows = tables.with_names(cells, network, "order by id, age")
        return f"select {literal(network.name)} as network, * from {rows}"

    return Queries(columns_of(MatrixRow), query)


MATRIX = ExportKind("the non-zero cells of M*", _matrix_table, Stage.UP_TO_MATRIX)
