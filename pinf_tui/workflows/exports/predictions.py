"""The score of each domain."""

from typing import NamedTuple

from pinf_tui import atlas
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.prediction import predict
from pinf_tui.workflows.session import Session


class Row(NamedTuple):
    network: str
    domain: str
    score: float
    unusual: str


def table(session: Session, request: ExportRequest) -> Rows:
    names = request.names
    if request.atlas:
        own = names or [network.name for network in session.workspace.networks()]
        names = tuple(dict.fromkeys([*own, *atlas.entries()]))
    rows = [
        Row(prediction.network, domain, score, unusual="yes" if prediction.is_unusual else "no")
        for prediction in predict(session, names, request.by)
        for domain, score in prediction.scores.items()
    ]
    return Rows(columns_of(Row), rows)


KIND = ExportKind("the score of each domain", table, Stage(0), ("atlas", "by"))
