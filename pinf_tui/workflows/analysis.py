"""A network's analysis: from the stored results where they exist, else computed and stored."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pinf_tui import atlas
from pinf_tui.model.errors import ChangedMeanwhile, NoNetworks
from pinf_tui.model.results import Analysis, Fit, RoleScore, Stability
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.session import Session
from store.records import Network


@workflow
def analyse(session: Session, name: str, settings: Settings) -> Analysis:
    """With whichever estimators have a curve."""
    if split_names(session, [name])[1]:
        return atlas.entries()[name].analysis_for(settings, resampled=True)
    return analyse_network(session, session.workspace.find(name), settings, resample=True)


@workflow
def analyse_all(
    session: Session, names: Sequence[str], settings: Settings, *, resample: bool, with_atlas: bool = False
) -> list[Analysis]:
    """No names means all of the user's networks."""

    def analysed(network: Network) -> Analysis:
        found = analyse_network(session, network, settings, resample)
        found.curve(settings.estimator)
        return found

    own, shipped = split_names(session, names)
    references = [
        atlas.entries()[name].analysis_for(settings, resampled=resample)
        for name in (atlas.entries() if with_atlas else shipped)
    ]
    analyses = (session.for_each(own, analysed) if own or not shipped else []) + references
    if not analyses:
        raise NoNetworks()
    by_name = {each.network: each for each in reversed(analyses)}
    return [by_name[name] for name in dict.fromkeys([*names, *(each.network for each in analyses)])]


def split_names(session: Session, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The user's own, and the atlas's."""
    prefixed = [name for name in names if name.startswith(atlas.PREFIX)]
    taken = {network.name for network in session.workspace.networks()} if prefixed else set()
    shipped = [name for name in prefixed if name in atlas.entries() and name not in taken]
    return [name for name in names if name not in shipped], shipped


def analyse_network(session: Session, network: Network, settings: Settings, resample: bool) -> Analysis:
    if not (found := stored_analysis(session, network, settings)) or (resample and not found.stability):
        from pinf_tui.workflows import computing

        fit, stability = computing.analyse(session, network, settings, resample=resample)
        return Analysis(network.name, network.domain, network.family, settings, fit, stability)
    return found


def stored_analysis(session: Session, network: Network, settings: Settings) -> Analysis | None:
    results = session.results(network)
    if (stored := results.get(key(Kind.FIT, settings))) is None:
        return None
    resampled = results.get(key(Kind.STABILITY, settings)) or {}
    stability = {name: Stability.from_json(values) for name, values in resampled.items()}
    return Analysis(network.name, network.domain, network.family, settings, Fit.from_json(stored["fit"]), stability)


def stored_options(session: Session, network: Network) -> list[str]:
    """The options of each fit that is stored."""
    results = session.results(network)
    return sorted(stored["options"] for each in results.keys(Kind.FIT) if (stored := results.get(each)))


@workflow
def scan_roles(session: Session, name: str, settings: Settings, up_to: int) -> list[RoleScore]:
    from pinf_tui.workflows import computing

    return computing.scan_roles(session, session.workspace.find(name), settings, up_to)


def snapshot_columns(session: Session, network: Network, settings: Settings) -> dict[str, Any]:
    if (stored := session.results(network).get(key(Kind.SNAPSHOTS, settings))) is None:
        from pinf_tui.workflows import computing

        return computing.snapshot_columns(session, network, settings)
    return stored


def result_table(session: Session, network: Network, settings: Settings, kind: Kind) -> Path:
    """The stored table of weights or of cells."""
    results = session.results(network)
    if (path := results.table(key(kind, settings))) is None:
        from pinf_tui.workflows import computing

        if kind == Kind.CELLS:
            return computing.store_cells(session, network, settings)
        computing.analyse(session, network, settings, resample=False, refit=True)
        if (path := results.table(key(kind, settings))) is None:
            raise ChangedMeanwhile("Another process pruned this result meanwhile. Try again.")
    return path
