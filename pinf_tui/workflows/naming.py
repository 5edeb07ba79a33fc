"""Which networks a command's names stand for: the user's own, and the atlas's."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pinf_tui import atlas
from pinf_tui.model.errors import NoNetworks, PinfError
from pinf_tui.workflows.session import Session
from store.records import Network

_Result = TypeVar("_Result")


def split_names(session: Session, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The user's own, and the atlas's."""
    prefixed = [name for name in names if name.startswith(atlas.PREFIX)]
    taken = {network.name for network in session.workspace.networks()} if prefixed else set()
    shipped = [name for name in prefixed if name in atlas.entries() and name not in taken]
    return [name for name in names if name not in shipped], shipped


def own_network(session: Session, name: str, wanted: str) -> Network:
    """For what needs edges. `wanted` ends the sentence "It has no ..."."""
    if split_names(session, [name])[1]:
        raise PinfError(f"The atlas has no edges, so {name} has no {wanted}. Import the network itself.")
    return session.workspace.find(name)


def for_each_named(
    session: Session,
    names: Sequence[str],
    of_own: Callable[[Network], _Result],
    of_shipped: Callable[[atlas.Entry], _Result],
    *,
    with_atlas: bool = False,
) -> list[_Result]:
    """In the order given, and then the rest of the atlas. No names means all of the user's networks."""
    own, shipped = split_names(session, names)
    results = {name: of_shipped(atlas.entries()[name]) for name in (atlas.entries() if with_atlas else shipped)}
    if own or not names:
        of_user = dict(session.for_each(own, lambda network: (network.name, of_own(network))))
        results = of_user | {name: result for name, result in results.items() if name not in of_user}
    if not results:
        raise NoNetworks()
    return [results[name] for name in dict.fromkeys([*names, *results])]
