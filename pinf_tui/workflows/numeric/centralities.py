"""The gains in a centrality. Its changes are stored, because they take far longer than any fit of them."""

from collections.abc import Iterator

import numpy as np

from pinf_tui.method.centrality.changes import changes, choose_sources
from pinf_tui.method.centrality.sources import Sources
from pinf_tui.method.matrix import Array
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.numeric.gains import Gains, gains_from_changes
from pinf_tui.workflows.numeric.job import Job
from store.graphs import growing_graph
from store.snapshots import Snapshots

_PIECE_CELLS = 2_000_000


def centrality_gains(job: Job, snapshots: Snapshots, settings: Settings) -> Gains:
    participants = snapshots.present[-1]
    sources = choose_sources(settings.influence, participants, settings.seed, exact=settings.exact)
    sampled = len(sources.nodes) if len(sources.nodes) < participants else None
    table = job.session.results(job.network).table(key(Kind.CHANGES, settings)) or job.store_table(
        key(Kind.CHANGES, settings), _pieces(job, snapshots, settings.influence, sources)
    )
    return gains_from_changes(job, snapshots, settings, table, sampled)


def _pieces(job: Job, snapshots: Snapshots, measure: str, sources: Sources) -> Iterator[dict[str, Array]]:
    ids, low, high, first = growing_graph(job.engine, snapshots)
    held: list[tuple[Array, Array, Array]] = []
    for snapshot, nodes, change in changes(measure, (low, high, first), snapshots.present, sources, job.workers):
        if sum(len(each[0]) for each in held) > _PIECE_CELLS:
            yield _joined(held)
            held = []
        held.append((ids[nodes], np.full(len(nodes), snapshot, np.int16), change))
    yield _joined(held)


def _joined(held: list[tuple[Array, Array, Array]]) -> dict[str, Array]:
    return dict(zip(("id", "snapshot", "change"), map(np.concatenate, zip(*held, strict=True)), strict=True))
