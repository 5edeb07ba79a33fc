"""Gains by age in real time."""

from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from pinf_tui.model import answers
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.lifetime import Lifetime
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.keys import Kind
from pinf_tui.workflows.lifetime import lifetimes
from pinf_tui.workflows.on_demand import figures
from pinf_tui.workflows.session import Session

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Row(NamedTuple):
    network: str
    age_from: float
    age_to: float
    unit: str
    reached: int
    gains: int
    rate: float
    low: float
    high: float
    same_time: float
    active: float | None


def table(session: Session, request: ExportRequest) -> Rows:
    rows = [
        Row(network=name, unit=lifetime.unit, **asdict(bin_))
        for name, lifetime in _lifetimes(session, request).items()
        for bin_ in lifetime.bins
    ]
    return Rows(columns_of(Row), rows)


def figure(session: Session, request: ExportRequest) -> "Figure":
    return figures.lifetimes(_lifetimes(session, request), request.settings, request.age_scale, request.y_scale)


def _lifetimes(session: Session, request: ExportRequest) -> dict[str, Lifetime]:
    found = lifetimes(session, request.names, request.settings, with_atlas=request.atlas)
    for name, lifetime in found.items():
        if not lifetime.bins:
            session.notify(
                f"{name} has no lifetime to show. Whether gains age: {answers.of_lifetime(lifetime)[0].text}"
            )
    return found


KIND = ExportKind(
    "gains by age in real time, in two views", table, Kind.LIFETIME.stages, ("atlas",), figure, ("age_scale", "y_scale")
)
