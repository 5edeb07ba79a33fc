"""Participants' edges by snapshot, as sparse matrices, a block of participants at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array, vstack

from pinf_tui.core.workers import Array, Workers

# Few enough that a table of their signals stays in the cache.
_ROWS_AT_A_TIME = 5_000
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class History:
    """arrival: (rows,), the snapshot of each participant's first edge. sent, received: (rows, snapshots)."""

    arrival: Array
    sent: csr_array
    received: csr_array
    # The ends of an edge that gain by it: "source", "target" or both.
    ends: tuple[str, ...]
    is_directed: bool

    def __len__(self) -> int:
        return len(self.arrival)

    @property
    def snapshots(self) -> int:
        return self.sent.shape[1]

    @cached_property
    def activity(self) -> csr_array:
        return self.sent + self.received

    def gains(self, start: int = 0, stop: int | None = None) -> Array:
        """Each participant's gain in the snapshots from `start` to just before `stop`."""
        is_within = np.zeros(self.snapshots)
        is_within[start:stop] = 1
        by_end = {"source": self.sent, "target": self.received}
        return np.sum([by_end[end] @ is_within for end in self.ends], axis=0)

    def take(self, rows: Array | slice) -> "History":
        return replace(self, arrival=self.arrival[rows], sent=self.sent[rows], received=self.received[rows])

    def before(self, cut: int) -> "History":
        """As it stood before snapshot `cut`: later arrivals and later edges are gone."""
        if cut == self.snapshots:
            return self
        present = self.take(self.arrival < cut)
        return replace(present, sent=present.sent[:, :cut], received=present.received[:, :cut])

    @classmethod
    def stack(cls, parts: Sequence["History"]) -> "History":
        return replace(
            parts[0],
            arrival=np.concatenate([each.arrival for each in parts]),
            sent=vstack([each.sent for each in parts], "csr"),
            received=vstack([each.received for each in parts], "csr"),
        )


@dataclass(frozen=True)
class Log:
    """Everyone's history. Blocks are loaded one at a time, so that the whole need never be in memory."""

    # The number of edges in each snapshot. None is empty, and edges with one time share a snapshot.
    edges: Array
    blocks: Sequence[Callable[[], History]]

    def map(self, work: Callable[[slice, History], _Result], workers: Workers, stage: str) -> list[_Result]:
        """`work` gets some consecutive participants, and their rows among everyone."""
        results: list[_Result] = []
        offset = 0
        for done, load in enumerate(self.blocks, 1):
            block = load()

            def on_piece(start: int, block: History = block, offset: int = offset) -> _Result:
                piece = block.take(slice(start, start + _ROWS_AT_A_TIME))
                return work(slice(offset + start, offset + start + len(piece)), piece)

            results += workers.map(on_piece, range(0, len(block), _ROWS_AT_A_TIME))
            offset += len(block)
            workers.progress(stage, done / len(self.blocks))
        return results


def period_start(edges: Array, end: int, growth: float) -> int:
    """The snapshot from which the network grew most nearly by the share `growth` until snapshot `end`.

    `edges` are those of each snapshot. It is 0 only where there is no earlier snapshot to start from.
    """
    if end < 2:
        return 0
    so_far = np.cumsum(edges[:end])
    return 1 + int(np.abs(so_far[:-1] - so_far[-1] / (1 + growth)).argmin())
