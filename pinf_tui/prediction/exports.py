"""The score of each domain."""

from typing import NamedTuple

from pinf_tui.core import atlas
from pinf_tui.core.exports import ExportKind, ExportRequest, Rows, columns_of
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Stage
from pinf_tui.prediction.stored import predict


class PredictionsRow(NamedTuple):
    network: str
    domain: str
    score: float
    unusual: str
    candidate: str


def _predictions_table(session: Session, request: ExportRequest) -> Rows:
    names = request.names
    if request.atlas:
        own = names or [network.name for network in session.workspace.networks()]
        names = tuple(dict.fromkeys([*own, *atlas.entries()]))
    rows = [
        PredictionsRow(
            prediction.network,
            domain,
            score,
            _yes_or_no(prediction.is_unusual),
            _yes_or_no(domain in prediction.candidates),
        )
        for prediction in predict(session, names, request.by)
        for domain, score in prediction.scores.items()
    ]
    return Rows(columns_of(PredictionsRow), rows)


def _yes_or_no(holds: bool) -> str:
    return "yes" if holds else "no"


PREDICTIONS = ExportKind("the score of each domain", _predictions_table, Stage(0), ("atlas", "by"))
