"""The shipped results of public networks, and which names stand for those and which for the user's own."""

import io
import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from pinf_tui.core.errors import NoNetworks, PinfError
from pinf_tui.core.session import Session
from store.workspace.records import Network

PREFIX = "atlas:"
REFERENCE_FILE = Path(__file__).parents[1] / "prediction" / "atlas.zip"
# The other measures take no time to compute.
SHIPPED_MEASURES = ("dtw", "dtw-avg")
# (network, network, distance)
Distances = Sequence[tuple[str, str, float]]
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Entry:
    """One reference network, analysed with the default settings."""

    name: str
    domain: str
    family: str
    statistics: dict[str, float]
    dropped: int
    credit: str

    @cached_property
    def results(self) -> dict[str, Any]:
        """The JSON of its "fit", its "stability" and its "lifetime"."""
        return _read(analysis_file(self.name))


@cache
def entries() -> dict[str, Entry]:
    return {values["name"]: Entry(**values) for values in _read("networks.json")}


@cache
def calibration() -> dict[str, Any]:
    return _read("calibration.json")


def distances(measure: str, estimator: str) -> Distances:
    return _read(distances_file(measure, estimator)) if measure in SHIPPED_MEASURES else []


@cache
def _archive() -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(REFERENCE_FILE.read_bytes()))


def _read(name: str) -> Any:
    return json.loads(_archive().read(name))


def analysis_file(name: str) -> str:
    return f"analyses/{name.removeprefix(PREFIX)}.json"


def distances_file(measure: str, estimator: str) -> str:
    return f"distances/{measure}-{estimator}.json"


def split_names(session: Session, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The user's own, and the atlas's."""
    prefixed = [name for name in names if name.startswith(PREFIX)]
    taken = {network.name for network in session.workspace.networks()} if prefixed else set()
    shipped = [name for name in prefixed if name in entries() and name not in taken]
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
    of_shipped: Callable[[Entry], _Result],
    *,
    with_atlas: bool = False,
) -> list[_Result]:
    """In the order given, and then the rest of the atlas. No names means all of the user's networks."""
    own, shipped = split_names(session, names)
    results = {name: of_shipped(entries()[name]) for name in (entries() if with_atlas else shipped)}
    if own or not names:
        of_user = dict(session.for_each(own, lambda network: (network.name, of_own(network))))
        results = of_user | {name: result for name, result in results.items() if name not in of_user}
    if not results:
        raise NoNetworks()
    return [results[name] for name in dict.fromkeys([*names, *results])]
