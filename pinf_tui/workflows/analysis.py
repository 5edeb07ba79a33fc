"""A network's analysis: from the stored results where they exist, else computed and stored."""

from collections.abc import Sequence
from pathlib import Path

from pinf_tui import atlas
from pinf_tui.model.errors import InvalidSettings
from pinf_tui.model.results import Analysis, Fit, RoleScore, SnapshotTable, Stability
from pinf_tui.model.settings import CALENDAR_SPLITS, METHOD_VERSION, MOST_ROLES, Settings
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.lifetime import stored_lifetime
from pinf_tui.workflows.naming import for_each_named, own_network, split_names
from pinf_tui.workflows.on_demand import storing
from pinf_tui.workflows.session import Session
from store.records import Network


@workflow
def analyse(session: Session, name: str, settings: Settings) -> Analysis:
    """All of it: the lifetime, and the tested curves of whichever estimators have one."""
    if split_names(session, [name])[1]:
        return atlas.entries()[name].analysis_for(settings, resampled=True)
    return analyse_network(session, session.workspace.find(name), settings, resample=True, with_lifetime=True)


@workflow
def analyse_all(
    session: Session,
    names: Sequence[str],
    settings: Settings,
    *,
    resample: bool,
    with_lifetime: bool = False,
    with_atlas: bool = False,
) -> list[Analysis]:
    """Each has a curve by the chosen estimator. No names means all of the user's networks."""

    def of_own(network: Network) -> Analysis:
        analysis = analyse_network(session, network, settings, resample, with_lifetime)
        analysis.curve(settings.estimator)
        session.report_scope(network, analysis.scope)
        return analysis

    def of_shipped(entry: atlas.Entry) -> Analysis:
        return entry.analysis_for(settings, resampled=resample)

    return for_each_named(session, names, of_own, of_shipped, with_atlas=with_atlas)


def analyse_network(
    session: Session, network: Network, settings: Settings, resample: bool, with_lifetime: bool = False
) -> Analysis:
    stored = stored_analysis(session, network, settings)
    if stored and (stored.stability or not resample) and (stored.lifetime or not with_lifetime):
        return stored
    return storing.complete(session, network, settings, stored, resample=resample, with_lifetime=with_lifetime)


def stored_analysis(session: Session, network: Network, settings: Settings) -> Analysis | None:
    """With whichever other parts are stored beside its fit."""
    results = session.results(network)
    if (stored := results.get(key(Kind.FIT, settings))) is None:
        return None
    resampled = results.get(key(Kind.STABILITY, settings)) or {}
    stability = {name: Stability.from_json(values) for name, values in resampled.items()}
    fit, lifetime = Fit.from_json(stored["fit"]), stored_lifetime(session, network, settings)
    return Analysis(network.name, network.domain, network.family, settings, fit, stability, lifetime=lifetime)


def stored_options(session: Session, network: Network) -> list[str]:
    """The options of each fit that is stored and can still be served."""
    results = session.results(network)
    stored = filter(None, map(results.get, results.keys(Kind.FIT.prefix)))
    return sorted(each["options"] for each in stored if each.get("method") == METHOD_VERSION)


@workflow
def scan_roles(session: Session, name: str, settings: Settings, up_to: int) -> list[RoleScore]:
    if up_to not in range(1, MOST_ROLES + 1):
        raise InvalidSettings(f"--up-to takes 1 to {MOST_ROLES}.")
    network = own_network(session, name, "roles")
    report_scope(session, network, settings)
    scores: list[RoleScore] = []
    for count in range(1, up_to + 1):
        stored = session.results(network).get(key(Kind.ROLE_SCORE, settings, count))
        if stored is None:
            return scores + storing.role_scores(session, network, settings, range(count, up_to + 1))
        if not stored:
            break
        scores.append(RoleScore(**stored))
    return scores


def snapshot_table(session: Session, network: Network, settings: Settings) -> SnapshotTable:
    stored = session.results(network).get(key(Kind.SNAPSHOTS, settings))
    return SnapshotTable(**stored) if stored else storing.snapshot_table(session, network, settings)


def report_scope(session: Session, network: Network, settings: Settings) -> None:
    """For results that do not carry it themselves."""
    if settings.since or settings.until or settings.split in CALENDAR_SPLITS:
        session.report_scope(network, snapshot_table(session, network, settings).scope)


def weights_table(session: Session, network: Network, settings: Settings) -> Path:
    """A Parquet file of (id, arrival, gain), and a column for each estimator and role."""
    return session.results(network).table(key(Kind.WEIGHTS, settings)) or storing.weights(session, network, settings)


def cells_table(session: Session, network: Network, settings: Settings) -> Path:
    """A Parquet file of (id, snapshot, age, gain, value)."""
    return session.results(network).table(key(Kind.CELLS, settings)) or storing.cells(session, network, settings)
