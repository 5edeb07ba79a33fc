"""Listing, renaming, labelling and removing networks, and looking after the workspace."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from pinf_tui.core.failures import workflow
from pinf_tui.core.session import Session, log_file
from pinf_tui.version import __version__
from store.workspace import files
from store.workspace.folder import FORMAT
from store.workspace.records import Network


@workflow
def list_networks(session: Session, names: Sequence[str] = ()) -> list[Network]:
    """The named networks, or all of them."""
    return session.workspace.find_all(names) if names else session.workspace.networks()


@workflow
def damage_warnings(session: Session) -> list[str]:
    return session.workspace.problems()


@workflow
def last_change(session: Session) -> int:
    return session.workspace.last_change()


@workflow
def rename(session: Session, name: str, new_name: str) -> Network:
    return session.workspace.update(name, name=new_name)


@workflow
def label(session: Session, names: Sequence[str], domain: str | None, family: str | None) -> list[Network]:
    """None leaves a label as it is, and an empty text clears it."""
    labels = {key: value.strip() for key, value in (("domain", domain), ("family", family)) if value is not None}
    return [session.workspace.update(network.name, **labels) for network in list_networks(session, names)]


@workflow
def remove(session: Session, names: Sequence[str]) -> None:
    session.workspace.remove(list(names))


@workflow
def prune(session: Session, names: Sequence[str] = ()) -> int:
    """Delete stored results, and give the bytes freed."""
    networks = list_networks(session, names)
    size = _size_of_results(session, networks)
    session.workspace.drop_results(networks)
    return size


@workflow
def describe_workspace(session: Session) -> dict[str, str]:
    workspace, networks = session.workspace, list_networks(session)
    edges = 0
    for network in networks:
        with suppress(FileNotFoundError):
            edges += workspace.edges_file(network).stat().st_size
    results = _size_of_results(session, networks)
    return {
        "version": __version__,
        "workspace": str(workspace.home),
        "format": str(FORMAT),
        "networks": f"{len(networks)} ({edges / 1e6:,.1f} MB)",
        "results": f"{results / 1e6:,.1f} MB",
        "threads": str(session.resources.threads),
        "memory limit": f"{session.resources.memory / 1e9:,.1f} GB",
        "temporary files": str(session.resources.temp_dir or workspace.temp),
        "log": str(log_file(session)),
    }


def _size_of_results(session: Session, networks: list[Network]) -> int:
    return session.cache().size() + sum(session.results(network).size() for network in networks)


class Removals:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._held = ExitStack()
        self._bin: Path | None = None
        self._removed: list[list[Network]] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._removed)

    @workflow
    def remove(self, names: Sequence[str]) -> None:
        workspace = self._session.workspace
        self._bin = self._bin or self._held.enter_context(workspace.scratch())
        self._removed.append(workspace.set_aside(list(names), self._bin))

    @workflow
    def undo(self) -> list[str]:
        """Bring back the last removal, and give its names. If that fails, it can be tried again."""
        assert self._bin
        self._session.workspace.put_back(self._removed[-1], self._bin)
        return [network.name for network in self._removed.pop()]

    def close(self) -> None:
        self._removed.clear()
        self._held.close()


def load_preferences(session: Session) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((session.home / "preferences.json").read_bytes()))
    return {}


def save_preferences(session: Session, values: dict[str, Any]) -> None:
    """Losing these is no reason to interrupt anyone."""
    with suppress(OSError):
        session.workspace.create()
        with files.replacing(session.home / "preferences.json", session.workspace.temp) as draft:
            draft.write_text(json.dumps(values))
