"""The paper's estimator with one role: H is the leading eigenvector of the Gram matrix G = M*ᵀM*."""

from collections.abc import Callable

import numpy as np

from pinf_tui.method.matrix import Array, Block

# Above this many cells, a row is cheaper in a dense product than as pairs of cells.
_HEAVY_ROW = 24
_DENSE_CELLS = 200_000


def sums(block: Block, row_weights: Array | None = None) -> Array:
    """G, of shape (ages, ages). It adds up over participants; a row of weight w counts w times."""
    scale = (1 if row_weights is None else np.sqrt(row_weights)) / block.present
    heavy = block.lengths > _HEAVY_ROW * max(1, block.ages // 400)
    gram = _pair_products(block, scale, np.flatnonzero(~heavy & (scale > 0)))
    rows = np.flatnonzero(heavy & (scale > 0))
    step = max(_DENSE_CELLS // block.ages, 256)
    for first in range(0, len(rows), step):
        chosen = rows[first : first + step]
        dense = densify(block.take(chosen), scale[chosen])
        gram += dense.T @ dense
    return gram


def densify(block: Block, scale: Array) -> Array:
    """A few rows of gains, each times its scale, of shape (rows, ages)."""
    dense = np.zeros((len(block), block.ages))
    dense.ravel()[block.spread(np.arange(len(block)) * block.ages) + block.age] = block.gain * block.spread(scale)
    return dense


def _pair_products(block: Block, scale: Array, rows: Array) -> Array:
    """Cell k of every row that has one is multiplied with each cell before it, all rows at once."""
    ages = block.ages
    rows = rows[np.argsort(-block.lengths[rows].astype(np.int16), kind="stable")]
    lengths, starts, scale = block.lengths[rows], block.starts[rows], scale[rows]
    half = np.zeros(ages * ages)
    earlier: list[tuple[Array, Array]] = []
    for place, count in enumerate(np.cumsum(np.bincount(lengths)[:0:-1])[::-1]):
        cells = starts[:count] + place
        age, value = block.age[cells].astype(np.intp), block.gain[cells] * scale[:count]
        earlier.append((age * ages, value))
        places = np.stack([offsets[:count] for offsets, _ in earlier])
        products = np.stack([values[:count] for _, values in earlier])
        places += age
        products *= value
        products[-1] /= 2
        np.add.at(half, places.ravel(), products.ravel())
    square = half.reshape(ages, ages)
    return square + square.T


def curve(gram: Array) -> Array:
    """H, summing to 1; zeros for a matrix with no gains."""
    _, vector = _leading(lambda vector: gram @ vector, np.ones(len(gram)))
    h = np.abs(vector) * (np.diagonal(gram) > 0)
    return h / (h.sum() or 1)


def weights(block: Block, h: Array) -> Array:
    """W, of shape (rows,): each row's least-squares multiple of H."""
    return block.row_sums(block.gain * h[block.age]) / block.present / (h @ h)


def explained(gram: Array, h: Array) -> float:
    return min(float(h @ gram @ h / (h @ h) / np.trace(gram)), 1.0)


def effective_participants(w: Array) -> float:
    squares = w / w.max()
    squares *= squares
    return float(squares.sum() ** 2 / (squares @ squares))


def is_unique(gram: Array, h: Array) -> bool:
    """False where the two largest eigenvalues are equal."""
    unit = h / np.linalg.norm(h)
    largest = unit @ gram @ unit
    start = np.sin(np.arange(1.0, len(h) + 1) ** 2)
    second, _ = _leading(lambda vector: gram @ vector - largest * (unit @ vector) * unit, start)
    return bool(second < largest * (1 - 1e-9))


def _leading(multiply: Callable[[Array], Array], start: Array) -> tuple[float, Array]:
    """The largest eigenpair by Lanczos, to rounding error.

    Each of the 77 refits needs only this pair, and importing scipy's Lanczos takes longer than all of
    them together.
    """
    size = len(start)
    basis = np.empty((size, size))
    basis[0] = start / np.linalg.norm(start)
    diagonal: list[float] = []
    beside: list[float] = []
    for step in range(size):
        known = basis[: step + 1]
        vector = multiply(basis[step])
        overlaps = known @ vector
        vector = vector - overlaps @ known
        vector -= (known @ vector) @ known
        diagonal.append(overlaps[-1])
        norm = float(np.sqrt(vector @ vector))
        exhausted = step == size - 1 or norm <= 1e-14 * max(np.abs(diagonal))
        if exhausted or step % 4 == 3:
            values, vectors = np.linalg.eigh(np.diag(diagonal) + np.diag(beside, -1))
            if exhausted or norm * abs(vectors[-1, -1]) <= 1e-14 * abs(values[-1]):
                break
        beside.append(norm)
        basis[step + 1] = vector / norm
    return float(values[-1]), vectors[:, -1] @ known
