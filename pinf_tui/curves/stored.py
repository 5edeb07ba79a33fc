"""A network's analysis: from the stored results where they exist, else computed and stored."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from pinf_tui.core import atlas
from pinf_tui.core.atlas import for_each_named, own_network, split_names
from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.failures import workflow
from pinf_tui.core.keys import Kind, key
from pinf_tui.core.session import Session
from pinf_tui.core.settings import CALENDAR_SPLITS, METHOD_VERSION, MOST_ROLES, Settings
from pinf_tui.curves.result import Analysis, Fit, RoleScore, SnapshotTable, Stability
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.lifetime.stored import stored_lifetime
from store.workspace.records import Network


@workflow
def analyse(session: Session, name: str, settings: Settings) -> Analysis:
    """All of it: the lifetime, and the tested curves of whichever estimators have one."""
    if split_names(session, [name])[1]:
        return shipped_analysis_for(name, settings, resampled=True)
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
        return shipped_analysis_for(entry.name, settings, resampled=resample)

    return for_each_named(session, names, of_own, of_shipped, with_atlas=with_atlas)


def analyse_network(
    session: Session, network: Network, settings: Settings, resample: bool, with_lifetime: bool = False
) -> Analysis:
    stored = stored_analysis(session, network, settings)
    if stored and (stored.stability or not resample) and (stored.lifetime or not with_lifetime):
        return stored
    from pinf_tui.curves import compute

    return compute.complete(session, network, settings, stored, resample=resample, with_lifetime=with_lifetime)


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
            from pinf_tui.curves import compute

            return scores + compute.role_scores(session, network, settings, range(count, up_to + 1))
        if not stored:
            break
        scores.append(RoleScore(**stored))
    return scores


def snapshot_table(session: Session, network: Network, settings: Settings) -> SnapshotTable:
    stored = session.results(network).get(key(Kind.SNAPSHOTS, settings))
    if stored:
        return SnapshotTable(**stored)
    from pinf_tui.curves import compute

    return compute.snapshot_table(session, network, settings)


def report_scope(session: Session, network: Network, settings: Settings) -> None:
    """For results that do not carry it themselves."""
    if settings.since or settings.until or settings.split in CALENDAR_SPLITS:
        session.report_scope(network, snapshot_table(session, network, settings).scope)


def weights_table(session: Session, network: Network, settings: Settings) -> Path:
    """A Parquet file of (id, arrival, gain), and a column for each estimator and role."""
    if stored := session.results(network).table(key(Kind.WEIGHTS, settings)):
        return stored
    from pinf_tui.curves import compute

    return compute.weights(session, network, settings)


def cells_table(session: Session, network: Network, settings: Settings) -> Path:
    """A Parquet file of (id, snapshot, age, gain, value)."""
    if stored := session.results(network).table(key(Kind.CELLS, settings)):
        return stored
    from pinf_tui.curves import compute

    return compute.cells(session, network, settings)


def atlas_analyses(settings: Settings) -> list[Analysis]:
    """Those that can be shown beside results with these settings."""
    if not settings.fits_as_default():
        return []
    same_draws = settings.for_resampling() == Settings()
    analyses = map(shipped_analysis, atlas.entries())
    return [replace(each, settings=settings, stability=each.stability if same_draws else {}) for each in analyses]


@cache
def shipped_analysis(name: str) -> Analysis:
    entry = atlas.entries()[name]
    stability = {estimator: Stability.from_json(each) for estimator, each in entry.results["stability"].items()}
    fit, lifetime = Fit.from_json(entry.results["fit"]), Lifetime.from_json(entry.results["lifetime"])
    return Analysis(name, entry.domain, entry.family, Settings(), fit, stability, in_atlas=True, lifetime=lifetime)


def shipped_analysis_for(name: str, settings: Settings, *, resampled: bool) -> Analysis:
    if (settings.for_resampling() if resampled else settings.for_fit()) != Settings():
        raise PinfError(
            "The atlas holds results for the default settings only, and curves made differently cannot be "
            f"compared. Leave out {settings.for_resampling().options()}, or leave out the atlas."
        )
    return replace(shipped_analysis(name), settings=settings)
