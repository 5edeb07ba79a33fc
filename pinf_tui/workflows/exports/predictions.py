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
    candidate: str


def table(session: Session, request: ExportRequest) -> Rows:
    names = request.names
    if request.atlas:
        own = names or [network.name for network in session.workspace.networks()]
        names = tuple(dict.fromkeys([*own, *atlas.entries()]))
    rows = [
        Row(
            prediction.network,
            domain,
            score,
            _yes_or_no(prediction.is_unusual),
            _yes_or_no(domain in prediction.candidates),
        )
        for prediction in predict(session, names, request.by)
        for domain, score in prediction.scores.items()
    ]
    return Rows(columns_of(Row), rows)


def _yes_or_no(holds: bool) -> str:
    return "yes" if holds else "no"


KIND = ExportKind("the score of each domain", table, Stage(0), ("atlas", "by"))
