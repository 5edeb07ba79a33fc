"""Gains by age in real time, and retention by cohort."""

from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from pinf_tui.core.exports import ExportKind, ExportRequest, Rows, columns_of
from pinf_tui.core.keys import Kind
from pinf_tui.core.session import Session
from pinf_tui.lifetime import words
from pinf_tui.lifetime.result import Lifetime, Retention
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
    observed: float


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
        session.notify(f"{name}: {lifetime.reading}")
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


class RetentionRow(NamedTuple):
    network: str
    # "all" for those of every cohort that reaches the age.
    cohort: str
    # In periods.
    age: int
    period: str
    participants: int
    active: int
    share: float
    low: float | None = None
    high: float | None = None


def _retention_table(session: Session, request: ExportRequest) -> Rows:
    rows = []
    for name, table in _retentions(session, request).items():
        for age, each in enumerate(table.by_age):
            rows.append(
                RetentionRow(
                    name, "all", age, table.period, each.participants, each.active, each.share, each.low, each.high
                )
            )
        for cohort in table.cohorts:
            size = cohort.active[0]
            rows += [
                RetentionRow(name, cohort.name, age, table.period, size, active, active / size)
                for age, active in enumerate(cohort.active)
            ]
    return Rows(columns_of(RetentionRow), rows)


def _retention_figure(session: Session, request: ExportRequest) -> "Figure":
    from pinf_tui.lifetime import figure

    return figure.retention(_retentions(session, request), request.settings)


def _retentions(session: Session, request: ExportRequest) -> dict[str, Retention]:
    found = lifetimes(session, request.names, request.settings, with_atlas=request.atlas)
    for name, lifetime in found.items():
        lacking = f"{name} has no retention. {words.why_no_retention(lifetime)}"
        session.notify(f"{name}: {lifetime.reading}" if lifetime.retention else lacking)
    return {name: lifetime.retention for name, lifetime in found.items() if lifetime.retention}


RETENTION = ExportKind(
    "the share still active, by cohort and age", _retention_table, Kind.LIFETIME.stages, ("atlas",), _retention_figure
)
