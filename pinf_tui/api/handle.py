"""The link from a result to its stored network: the session, its notes, and requests for tables and figures."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings, Stage
from pinf_tui.core.wording import listed
from pinf_tui.datasets import managing, origin
from pinf_tui.datasets.origin import IdTypes
from pinf_tui.datasets.result import Network
from pinf_tui.exports import kind_named

if TYPE_CHECKING:
    from pandas import DataFrame

_log = logging.getLogger("pinf_tui")


class Notes(list[str]):
    """What the command line would have said beside the results."""

    def add(self, line: str) -> None:
        if line not in self:
            self.append(line)
            _log.info("%s", line)


class Handle:
    def __init__(self, owner: Session, name: str, network: Network | None, notes: Notes) -> None:
        """`network` is None for one of the atlas. A temporary workspace lasts as long as `owner`."""
        self.owner, self.name, self.network, self.notes = owner, name, network, notes
        self.session = replace(owner, notify=notes.add)

    @cached_property
    def id_types(self) -> origin.IdTypes:
        with self.unchanged():
            return origin.id_types(self.session, self.own_network("participants"))

    def own_network(self, wanted: str) -> Network:
        if not self.network:
            raise PinfError(f"The atlas has no edges, so {self.name} has no {wanted}. Import the network itself.")
        return self.network

    def request(self, kind: str, settings: Settings, options: Mapping[str, Any], **target: Any) -> ExportRequest:
        """A setting that has no effect on this kind is ignored, since it is the result's. Such an option is refused."""
        declared = kind_named(kind)
        if "atlas" not in declared.options:
            self.own_network(kind)
        asked = ExportRequest(kind, (self.name,), settings, **as_typed(options), **target)
        followed = declared.applicable(asked)
        if unused := asked.options().keys() - followed.options().keys():
            raise InvalidSettings(f"{min(unused)} has no effect here.", options=tuple(unused))
        self.note_whole_network(kind, settings, declared.stages)
        return followed

    def note_whole_network(self, wanted: str, settings: Settings, stages: Stage) -> None:
        if Stage.SELECTION not in stages and (selection := settings.changed(Stage.SELECTION)):
            self.notes.add(f"{self.name}: the whole network is used for {wanted}, without {listed(list(selection))}.")

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Checked afterwards too, since another process can replace the network meanwhile."""
        self._check_version()
        yield
        self._check_version()

    def _check_version(self) -> None:
        if self.network and managing.list_networks(self.session, [self.name])[0].version != self.network.version:
            raise PinfError(
                f"{self.name} has been replaced since this result was made, and its old edges are gone. "
                "Use the result of the new import."
            )


def as_typed(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, as they would be typed on the command line."""
    return {
        name: ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in options.items()
        if value is not None
    }


def pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise PinfError("Frames need pandas. Install it with `pip install pandas`.", "An extra is missing") from None
    return pandas


def with_own_ids(columns: Mapping[str, Any], types: IdTypes) -> "DataFrame":
    """Under `bipartite`, a column `side` takes over the "source:" or "target:" of each name."""
    frame = pandas().DataFrame(columns)
    names = frame["participant"].tolist()
    if types.has_sides:
        parts = [name.split(":", 1) for name in names]
        frame.insert(frame.columns.get_loc("participant"), "side", [side for side, _ in parts])
        ids = [types.by_side[side](name) for side, name in parts]
    else:
        ids = list(map(types.by_side["source"], names))
    frame["participant"] = pandas().Series(ids, index=frame.index)
    return frame
