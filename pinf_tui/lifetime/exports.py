"""Gains by age in real time."""

from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from pinf_tui.core.exports import ExportKind, ExportRequest, Rows, columns_of
from pinf_tui.core.keys import Kind
from pinf_tui.core.session import Session
from pinf_tui.lifetime import words
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.lifetime.stored import lifetimes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class LifetimeRow(NamedTuple):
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


def _lifetime_table(session: Session, request: ExportRequest) -> Rows:
    rows = [
        LifetimeRow(network=name, unit=lifetime.unit, **asdict(bin_))
        for name, lifetime in _lifetimes(session, request).items()
        for bin_ in lifetime.bins
    ]
    return Rows(columns_of(LifetimeRow), rows)


def _lifetime_figure(session: Session, request: ExportRequest) -> "Figure":
    from pinf_tui.lifetime.figure import lifetimes

    return lifetimes(_lifetimes(session, request), request.settings, request.age_scale, request.y_scale)


def _lifetimes(session: Session, request: ExportRequest) -> dict[str, Lifetime]:
    found = lifetimes(session, request.names, request.settings, with_atlas=request.atlas)
    for name, lifetime in found.items():
        if not lifetime.bins:
            session.notify(f"{name} has no lifetime to show. Whether gains age: {words.of_lifetime(lifetime)[0].text}")
    return found


LIFETIME = ExportKind(
    "gains by age in real time, in two views",
    _lifetime_table,
    Kind.LIFETIME.stages,
    ("atlas",),
    _lifetime_figure,
    ("age_scale", "y_scale"),
)
