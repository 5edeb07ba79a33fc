"""H at each age."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Stage
from pinf_tui.workflows.analysis import analyse_all
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.exports.shared import tested_analyses
from pinf_tui.workflows.on_demand import figures
from pinf_tui.workflows.session import Session

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Row(NamedTuple):
    network: str
    estimator: str
    role: int
    age: int
    h: float
    low: float
    high: float
    observed: int


def table(session: Session, request: ExportRequest) -> Rows:
    return Rows(columns_of(Row), [row for analysis in tested_analyses(session, request) for row in _rows(analysis)])


def _rows(analysis: Analysis) -> Iterator[Row]:
    estimator = analysis.settings.estimator
    band = analysis.stability_of(estimator)
    for role, curve in enumerate(analysis.h):
        for age, h in enumerate(curve):
            yield Row(
                network=analysis.network,
                estimator=estimator,
                role=role + 1,
                age=age,
                h=h,
                low=band.low[role][age],
                high=band.high[role][age],
                observed=analysis.fit.observed[age],
            )


def figure(session: Session, request: ExportRequest) -> "Figure":
    draw = figures.by_domain if request.by_domain else figures.curves
    # The lifetime's span tells how long such a snapshot is.
    is_timed = request.settings.split == "time"
    names, settings = request.names, request.settings
    analyses = analyse_all(session, names, settings, resample=True, with_lifetime=is_timed, with_atlas=request.atlas)
    return draw(analyses, request.age_scale, request.y_scale)


KIND = ExportKind(
    "H at each age, with its band", table, Stage.ALL, ("atlas",), figure, ("by_domain", "age_scale", "y_scale")
)
