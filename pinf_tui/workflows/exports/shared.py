"""The results that several kinds of export are made from."""

from pinf_tui.model.comparison import Comparison
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.analysis import analyse_all
from pinf_tui.workflows.comparison import compare
from pinf_tui.workflows.session import Session

CURVE_STAGES = Stage.UP_TO_FIT | Stage.DISPLAY
COMPARING_OPTIONS = ("atlas", "measure", "order", "clusters")


def tested_analyses(session: Session, request: ExportRequest) -> list[Analysis]:
    return analyse_all(session, request.names, request.settings, resample=True, with_atlas=request.atlas)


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
