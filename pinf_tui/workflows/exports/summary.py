"""One row for each network, with its figures of trust."""

from typing import NamedTuple

from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.analysis import analyse_all
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.session import Session


class Row(NamedTuple):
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


def table(session: Session, request: ExportRequest) -> Rows:
    analyses = analyse_all(
        session, request.names, request.settings, resample=True, with_lifetime=True, with_atlas=request.atlas
    )
    return Rows(columns_of(Row), [_row(analysis) for analysis in analyses])


def _row(analysis: Analysis) -> Row:
    estimator = analysis.settings.estimator
    fit, curve = analysis.fit, analysis.curve(estimator)
    row = Row(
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
        return row._replace(ageing=life.ageing.value, fall=life.fall, median_stay=life.median_stay, unit=life.unit)
    return row


KIND = ExportKind("the verdicts on ageing and on H, with their figures", table, Stage.ALL, ("atlas",))
