"""From stored edges to the matrix of gains, for any influence measure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from pinf_tui.method.matrix import Array, Block, Matrix, Workers
from pinf_tui.model.errors import PinfError
from pinf_tui.model.settings import DEGREES, Settings
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.session import Session
from store import gains as counted
from store import tables
from store.engine import Engine
from store.records import Network
from store.snapshots import Slicing, Snapshots, take_snapshots

_PIECE_CELLS = 2_000_000


@dataclass(frozen=True)
class Gains:
    matrix: Matrix
    # The participant of each row.
    ids: Array
    snapshots: Snapshots
    gains_share: float | None
    sampled_sources: int | None


def snapshots_of(engine: Engine, network: Network, settings: Settings) -> Snapshots:
    slicing = Slicing(
        settings.snapshots, settings.split, settings.ties, settings.since, settings.until, settings.exclude
    )
    return take_snapshots(engine, slicing, network.report.time_unit)


def find_gains(session: Session, engine: Engine, network: Network, settings: Settings, workers: Workers) -> Gains:
    snapshots, burn_in = snapshots_of(engine, network, settings), settings.burn_in
    last_arrival = max(index for index, count in enumerate(snapshots.arrivals) if count)
    if burn_in > (most := min(last_arrival, len(snapshots.edges) - 2)):
        raise PinfError(f"--burn-in {burn_in} leaves nothing to fit. The allowed range is 0 to {most}.")
    gains_share = sampled = None
    if settings.influence in DEGREES:
        blocks = counted.degree_blocks(engine, snapshots, settings.influence)
    else:
        changes, sampled = _centrality_changes(session, engine, network, settings, snapshots, workers)
        blocks = counted.change_blocks(engine, changes, 1 if settings.changes == "gains" else -1)
        gains_share = tables.share_of_rises(engine, changes)

    present = np.array(snapshots.present, float)

    def load(stored: counted.RowBlock) -> Block:
        _, arrival, starts, age, gain = (array[:] for array in stored)
        return Block(len(present), arrival, present[arrival], starts, age, gain).after_burn_in(burn_in)

    ids, arrival = (np.concatenate([block[column][:] for block in blocks]) for column in (0, 1))
    fitted = arrival >= burn_in
    bounds = pairwise([0, *accumulate(int((block[1][:] >= burn_in).sum()) for block in blocks)])
    loaders: list[tuple[slice, Callable[[], Block]]] = [
        (slice(*rows), partial(load, block)) for rows, block in zip(bounds, blocks, strict=True) if rows[0] < rows[1]
    ]
    if len(loaders) == 1:
        loaders = [(loaders[0][0], cache(loaders[0][1]))]
    matrix = Matrix(len(present) - burn_in, arrival[fitted] - burn_in, loaders)
    if not any(len(block.gain) for _, block in matrix.blocks()):
        raise PinfError(
            f"No participant has any {settings.changes} in {settings.influence}, so there is no curve to fit. "
            "Try another --influence, --changes or --burn-in.",
            "Nothing to fit",
        )
    return Gains(matrix, ids[fitted], snapshots, gains_share, sampled)


def _centrality_changes(
    session: Session,
    engine: Engine,
    network: Network,
    settings: Settings,
    snapshots: Snapshots,
    workers: Workers,
) -> tuple[Path, int | None]:
    """Stored, because they take far longer than any fit of them."""
    from pinf_tui.method.centrality.changes import changes, choose_sources
    from store.graphs import growing_graph

    participants = snapshots.present[-1]
    sources = choose_sources(settings.influence, participants, settings.seed, exact=settings.exact)
    sampled = len(sources.nodes) if len(sources.nodes) < participants else None
    if stored := session.results(network).table(key(Kind.CHANGES, settings)):
        return stored, sampled
    ids, low, high, first = growing_graph(engine)

    def pieces() -> Iterator[dict[str, Array]]:
        held: list[tuple[Array, Array, Array]] = []
        for snapshot, nodes, change in changes(
            settings.influence, (low, high, first), snapshots.present, sources, workers
        ):
            if sum(len(each[0]) for each in held) > _PIECE_CELLS:
                yield _joined(held)
                held = []
            held.append((ids[nodes], np.full(len(nodes), snapshot, np.int16), change))
        yield _joined(held)

    return store_table(session, engine, network, key(Kind.CHANGES, settings), pieces()), sampled


def store_table(
    session: Session, engine: Engine, network: Network, key_: str, pieces: Iterator[dict[str, Array]]
) -> Path:
    with session.workspace.scratch() as folder:
        tables.write_table(engine, pieces, folder / "table.parquet")
        return session.results(network).put_table(key_, folder / "table.parquet")


def _joined(held: list[tuple[Array, Array, Array]]) -> dict[str, Array]:
    return dict(zip(("id", "snapshot", "change"), map(np.concatenate, zip(*held, strict=True)), strict=True))
