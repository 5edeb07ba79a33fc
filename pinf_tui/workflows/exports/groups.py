"""Cohorts, or the groups of an attribute, at one age."""

from typing import TYPE_CHECKING, NamedTuple

from pinf_tui.model import groups_text
from pinf_tui.model.errors import InvalidSettings, NoNetworks
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.groups import Grouping, Groups
from pinf_tui.workflows.exports.kind import ExportKind, Rows, columns_of
from pinf_tui.workflows.grouping import compare_in
from pinf_tui.workflows.keys import Kind
from pinf_tui.workflows.on_demand import figures
from pinf_tui.workflows.session import Session
from store.records import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Row(NamedTuple):
    network: str
    group: str
    participants: int
    horizon: float
    unit: str
    gain: float | None
    low: float | None
    high: float | None
    retained: float | None
    p: float | None
    cosine: float | None
    p_curve: float | None
    note: str


def table(session: Session, request: ExportRequest) -> Rows:
    rows = [
        Row(
            network=found.network,
            group=group.name,
            participants=group.participants,
            horizon=found.horizon,
            unit=found.unit,
            gain=group.gain,
            low=group.low,
            high=group.high,
            retained=group.retained,
            p=group.p,
            cosine=group.cosine,
            p_curve=group.p_curve,
            note=groups_text.caveats(group),
        )
        for found in _compared(session, request)
        for group in found.groups
    ]
    return Rows(columns_of(Row), rows)


def figure(session: Session, request: ExportRequest) -> "Figure":
    if len(request.names or session.workspace.networks()) > 1:
        raise InvalidSettings("A figure of groups is of one network. Name it.")
    return figures.groups(_compared(session, request)[0], request.age_scale, request.y_scale)


def _compared(session: Session, request: ExportRequest) -> list[Groups]:
    grouping = Grouping(request.cohorts, request.group)

    def of(network: Network) -> Groups:
        found = compare_in(session, network, request.settings, grouping, request.horizon)
        session.report_scope(network, found.scope)
        return found

    if compared := session.for_each(request.names, of):
        return compared
    raise NoNetworks()


KIND = ExportKind(
    "each cohort's or group's gain, and its tests",
    table,
    Kind.GROUPS.stages,
    ("cohorts", "group", "horizon"),
    figure,
    ("age_scale", "y_scale"),
)
