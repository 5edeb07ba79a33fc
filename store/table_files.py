"""Writing a table of results that comes in pieces."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from store.engine import Engine
from store.quoting import literal, parquet
from store.spool import Array

Piece = Mapping[str, Array]
_PART_BYTES = 64 * 2**20


def write_table(engine: Engine, pieces: Iterable[Piece], path: Path) -> None:
    """Write pieces of columns as one Parquet file. There must be at least one."""
    parts = []
    for piece in _joined(pieces):
        parts.append(engine.new_path(".parquet"))
        engine.connection.register("piece", dict(piece))
        engine.run(f"copy piece to {literal(parts[-1])} (format parquet)")
        engine.connection.unregister("piece")
    if len(parts) == 1 and parts[0].stat().st_dev == path.parent.stat().st_dev:
        parts[0].replace(path)
        return
    engine.run(f"copy (from {parquet(*parts)}) to {literal(path)} (format parquet)", "storing results")


def _joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Several parts must be copied once more, so small pieces are joined first."""
    held: list[Piece] = []
    size = 0
    for piece in pieces:
        if size > _PART_BYTES:
            yield _join(held)
            held, size = [], 0
        held.append(piece)
        size += sum(column.nbytes for column in piece.values())
    yield _join(held)


def _join(pieces: list[Piece]) -> Piece:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
