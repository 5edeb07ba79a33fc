"""Removing networks in a way that can be undone for as long as this process lives.

A removed network moves to a scratch folder, so other processes see it gone at once. The folder is deleted on
closing or, after a kill, by the next process that clears abandoned scratch folders.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.session import Session
from store.records import Network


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
