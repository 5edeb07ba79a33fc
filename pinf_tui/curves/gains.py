"""From snapshots to the matrix of gains. Nothing here is stored."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from pinf_tui.core.errors import PinfError
from pinf_tui.core.job import Job
from pinf_tui.core.settings import Settings
from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.matrix import Block, Matrix
from store.queries import gains, tables
from store.queries.gains import Participants, RowBlock
from store.queries.snapshots import Snapshots


@dataclass(frozen=True)
class Gains:
    matrix: Matrix
    # The participant of each row.
    ids: Array
    snapshots: Snapshots
    # Centralities only: the share of all movement that is upward, and the size of a sample of sources.
    gains_share: float | None = None
    sampled_sources: int | None = None


def degree_gains(job: Job, snapshots: Snapshots, settings: Settings) -> Gains:
    participants = gains.participants_of(job.engine, snapshots)
    blocks = gains.degree_blocks(job.engine, snapshots, participants, settings.influence, job.workers.map)
    return Gains(*_fitted_rows(job, snapshots, participants, blocks, settings), snapshots)


def gains_from_changes(
    job: Job, snapshots: Snapshots, settings: Settings, changes: Path, sampled_sources: int | None
) -> Gains:
    """`changes` is a table of (id, snapshot, change)."""
    participants = gains.participants_of(job.engine, snapshots)
    sign = 1 if settings.changes == "gains" else -1
    blocks = gains.change_blocks(job.engine, participants, changes, sign, job.workers.map)
    matrix, ids = _fitted_rows(job, snapshots, participants, blocks, settings)
    return Gains(matrix, ids, snapshots, tables.share_of_rises(job.engine, changes), sampled_sources)


def check_burn_in(snapshots: Snapshots, burn_in: int) -> None:
    with_arrivals = [index for index, count in enumerate(snapshots.arrivals) if count]
    if not with_arrivals:
        raise PinfError(
            "Everyone in the window had an edge before it, so there is no newcomer to fit. Use an earlier --since.",
            "Nothing to fit",
            options=("since",),
        )
    if burn_in > (most := min(with_arrivals[-1], len(snapshots.edges) - 2)):
        message = f"--burn-in {burn_in} leaves nothing to fit. The allowed range is 0 to {most}."
        raise PinfError(message, options=("burn_in",))


def _fitted_rows(
    job: Job, snapshots: Snapshots, participants: Participants, blocks: list[RowBlock], settings: Settings
) -> tuple[Matrix, Array]:
    """Veterans and the arrivals of the burn-in count in n_i, but have no row. Time counts from after the burn-in."""
    burn_in, present = settings.burn_in, np.array(snapshots.present, float)
    is_fitted = (participants.arrivals >= burn_in) & ~participants.is_veteran
    ages = len(present) - burn_in

    def load(stored: RowBlock) -> Block:
        arrival, kept = participants.arrivals[stored.rows], is_fitted[stored.rows]
        cells = stored.starts[:], stored.ages[:], stored.gains[:]
        block = Block(ages, arrival - burn_in, present[arrival], *cells, stored.totals[:])
        return block if kept.all() else block.take(np.flatnonzero(kept))

    loaders: list[tuple[slice, Callable[[], Block]]] = []
    rows = 0
    for stored in blocks:
        if count := int(is_fitted[stored.rows].sum()):
            loader = partial(load, stored)
            loaders.append((slice(rows, rows + count), cache(loader) if len(blocks) == 1 else loader))
            rows += count
    # A slice makes no copy.
    fitted = slice(None) if rows == len(is_fitted) else is_fitted
    ids = participants.ids[fitted]
    # Under --ties split, file order is what was asked for.
    places = None if settings.ties == "split" else gains.places_by_name(job.engine, snapshots, ids)
    matrix = Matrix(ages, participants.arrivals[fitted] - burn_in, loaders, places)
    if not any(len(block.gain) for _, block in matrix.blocks()):
        raise PinfError(
            f"No participant has any {settings.changes} in {settings.influence}, so there is no curve to fit. "
            "Try another --influence, --changes or --burn-in.",
            "Nothing to fit",
            options=("influence", "changes", "burn_in"),
        )
    return matrix, ids
