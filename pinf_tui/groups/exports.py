"""Cohorts, or the groups of an attribute, at one age."""

from typing import TYPE_CHECKING, NamedTuple

from pinf_tui.core.errors import InvalidSettings, NoNetworks
from pinf_tui.core.exports import ExportKind, ExportRequest, Rows, columns_of
from pinf_tui.core.keys import Kind
from pinf_tui.core.session import Session
from pinf_tui.groups import words
from pinf_tui.groups.result import Group, Grouping, Groups, Trend
from pinf_tui.groups.stored import compare_in
from store.workspace.records import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class GroupsRow(NamedTuple):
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
    p_retained: float | None
    p_trend: float | None
    p_trend_retained: float | None


def _groups_table(session: Session, request: ExportRequest) -> Rows:
    rows = [
        GroupsRow(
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
            note=words.caveats(group),
            p_retained=group.p_retained,
            p_trend=_p_of(found.gain_trend, group),
            p_trend_retained=_p_of(found.retention_trend, group),
        )
        for found in _compared(session, request)
        for group in found.groups
    ]
    return Rows(columns_of(GroupsRow), rows)


def _p_of(trend: Trend | None, group: Group) -> float | None:
    """A trend's p-value is in the row of each cohort that it rests on."""
    return trend.p if trend and not group.may_hold_veterans else None


def _groups_figure(session: Session, request: ExportRequest) -> "Figure":
    from pinf_tui.groups.figure import groups

    if len(request.names or session.workspace.networks()) > 1:
        raise InvalidSettings("A figure of groups is of one network. Name it.")
    return groups(_compared(session, request)[0], request.age_scale, request.y_scale)


def _compared(session: Session, request: ExportRequest) -> list[Groups]:
    grouping = Grouping(request.cohorts, request.group)

    def of(network: Network) -> Groups:
        found = compare_in(session, network, request.settings, grouping, request.horizon)
        session.report_scope(network, found.scope)
        return found

    if compared := session.for_each(request.names, of):
        return compared
    raise NoNetworks()


GROUPS = ExportKind(
    "each cohort's or group's gain, and its tests",
    _groups_table,
    Kind.GROUPS.stages,
    ("cohorts", "group", "horizon"),
    _groups_figure,
    ("age_scale", "y_scale"),
)
