"""Networks' lifetimes, on their own: they need no snapshots and no fit of H."""

from collections.abc import Sequence

from pinf_tui.core import atlas
from pinf_tui.core.atlas import for_each_named
from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.failures import workflow
from pinf_tui.core.keys import Kind, key
from pinf_tui.core.session import Session
from pinf_tui.core.settings import DEGREES, Settings
from pinf_tui.lifetime.result import Lifetime
from store.workspace.records import Network


@workflow
def lifetimes(
    session: Session, names: Sequence[str], settings: Settings, *, with_atlas: bool = False
) -> dict[str, Lifetime]:
    """By name. No names means all of the user's networks."""
    if settings.influence not in DEGREES:
        message = f"The lifetime counts links, so --influence takes {', '.join(DEGREES)}."
        raise InvalidSettings(message, options=("influence",))

    def of_own(network: Network) -> tuple[str, Lifetime]:
        lifetime = lifetime_of(session, network, settings)
        session.report_scope(network, lifetime.scope)
        return network.name, lifetime

    def of_shipped(entry: atlas.Entry) -> tuple[str, Lifetime]:
        if settings.changed(Kind.LIFETIME.stages):
            raise PinfError("The atlas holds lifetimes for the default settings only. Leave those or the atlas out.")
        return entry.name, Lifetime.from_json(entry.results["lifetime"])

    return dict(for_each_named(session, names, of_own, of_shipped, with_atlas=with_atlas))


def lifetime_of(session: Session, network: Network, settings: Settings) -> Lifetime:
    if stored := stored_lifetime(session, network, settings):
        return stored
    from pinf_tui.lifetime import compute

    return compute.compute_lifetime(session, network, settings)


def stored_lifetime(session: Session, network: Network, settings: Settings) -> Lifetime | None:
    stored = session.results(network).get(key(Kind.LIFETIME, settings.for_lifetime()))
    return Lifetime.from_json(stored) if stored else None
