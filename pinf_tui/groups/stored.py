"""Comparing a network's groups: from the stored results where they exist, else computed and stored."""

from dataclasses import asdict
from pathlib import Path

from pinf_tui.core import durations
from pinf_tui.core.atlas import own_network, split_names
from pinf_tui.core.errors import PinfError, SystemFault, option_name
from pinf_tui.core.failures import workflow
from pinf_tui.core.keys import Kind, key
from pinf_tui.core.session import Session
from pinf_tui.core.settings import DEGREES, Settings
from pinf_tui.datasets.attributes import attributes_of, summary_of
from pinf_tui.groups.result import MOST_GROUPS, PERIODS, Grouping, Groups, applicable, check_influence
from store import timeline
from store.workspace import attributes
from store.workspace.records import Network

_FEWEST_DEFAULT_COHORTS = 3
_BANDS = ("5y", "10y", "50y")


@workflow
def compare_groups(
    session: Session,
    name: str,
    settings: Settings,
    *,
    cohorts: str | None = None,
    group: str | None = None,
    horizon: str | None = None,
) -> Groups:
    """`horizon` is a duration such as "90d". Without it, it is a round one that recent cohorts reach."""
    grouping = Grouping(cohorts, None if group is None else str(group))
    return compare_in(session, own_network(session, name, "groups"), settings, grouping, horizon)


def compare_in(
    session: Session, network: Network, settings: Settings, grouping: Grouping, horizon: str | None
) -> Groups:
    check_influence(settings)
    followed = applicable(settings, grouping.cohorts)
    for name in sorted(settings.changed().keys() - followed.changed().keys()):
        session.notify(f"{option_name(name)} has no effect on these groups.")
    unit, _ = timeline.age_unit(network.report.time_unit)
    duration = None if horizon is None else durations.parse_horizon(horizon, unit)
    attributes = None
    if grouping.group is not None:
        attributes, grouping = _column(session, network, grouping.group)

    key_ = key(Kind.GROUPS, followed, grouping, duration, attributes and attributes.name)
    if stored := session.results(network).get(key_):
        return Groups.from_json(stored, network.name, followed)
    from pinf_tui.groups import compute

    found = compute.measure_groups(session, network, followed, grouping, duration, attributes)
    session.results(network).put_if_possible(key_, asdict(found))
    return found


@workflow
def groupings(session: Session, name: str, *, with_attributes: bool = True) -> list[Grouping]:
    """The periods that the network's times allow, and the attributes that make neither one group nor too many."""
    if split_names(session, [name])[1]:
        return []
    unit, _ = timeline.age_unit(session.workspace.find(name).report.time_unit)
    periods = {durations.DAYS: [*PERIODS, *_BANDS], durations.YEARS: ["year", *_BANDS], durations.PLAIN: []}[unit]
    summary = attributes_of(session, name) if with_attributes else None
    columns = summary.columns if summary else {}
    return [
        *(Grouping(cohorts=period) for period in periods),
        *(Grouping(group=column) for column, count in columns.items() if 1 < count <= MOST_GROUPS),
    ]


@workflow
def default_groups(
    session: Session, name: str, settings: Settings, *, with_attributes: bool = True, horizon: str | None = None
) -> list[Groups]:
    """Cohorts by the first period that gives a few, and each attribute. What cannot be compared is left out."""
    found: list[Groups] = []
    if settings.influence not in DEGREES:
        session.notify(f"{name}: groups are left out, since they count links and not {settings.influence}.")
        return found
    for grouping in groupings(session, name, with_attributes=with_attributes):
        if grouping.cohorts and found:
            continue
        followed = applicable(settings, grouping.cohorts)
        try:
            compared = compare_groups(session, name, followed, **asdict(grouping), horizon=horizon)
        except SystemFault:
            raise
        except PinfError as error:
            if grouping.group:
                session.notify(f"The groups by {grouping.group} are left out. {error}")
            continue
        if grouping.group or len(compared.groups) >= _FEWEST_DEFAULT_COHORTS:
            found.append(compared)
    return found


def _column(session: Session, network: Network, given: str) -> tuple[Path, Grouping]:
    """The file of attributes, and the grouping by the column's own name."""
    if not (path := attributes.find(session.workspace, network)):
        raise PinfError(
            f"{network.name} has no attributes. Add them with `pinf-tui label NAME --attributes FILE`.",
            options=("group",),
        )
    summary = summary_of(session, network, path)
    column = summary.column(given)
    if summary.columns[column] > MOST_GROUPS:
        raise PinfError(
            f"{network.name}: the attribute {column} makes {summary.columns[column]:,} groups; the limit is "
            f"{MOST_GROUPS}. Choose another, or merge its values into fewer.",
            options=("group",),
        )
    return path, Grouping(group=column)
