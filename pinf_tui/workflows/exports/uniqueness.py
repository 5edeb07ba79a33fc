"""The paper's uniqueness test."""

from typing import NamedTuple

from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.exports.shared import tested_analyses
from pinf_tui.workflows.session import Session


class Row(NamedTuple):
    network: str
    estimator: str
    resample: str
    rho: int
    l1: float
    l2: float
    cosine: float


def table(session: Session, request: ExportRequest) -> Rows:
    estimator, resample = request.settings.estimator, request.settings.resample
    rows = [
        Row(analysis.network, estimator, resample, rho=test.rho, l1=test.l1, l2=test.l2, cosine=test.cosine)
        for analysis in tested_analyses(session, request)
        for test in analysis.stability_of(estimator).uniqueness
    ]
    return Rows(columns_of(Row), rows)


KIND = ExportKind("L1, L2 and cosine for each rho", table, Stage.ALL, ("atlas",))
