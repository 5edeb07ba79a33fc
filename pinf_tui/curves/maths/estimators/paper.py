"""The paper's estimator with one role: H is the leading eigenvector of the Gram matrix G = M*ᵀM*."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.matrix import Block

# Above this many cells, or this share of the ages, a row is cheaper in a dense product than as pairs of cells.
_HEAVY_CELLS, _HEAVY_SHARE = 24, 0.06
_FEW_ROWS = 256
_ROUNDING = 1e-14
_STEPS_BETWEEN_TESTS = 4


def sums(block: Block, row_weights: Array | None = None) -> Array:
    """G, of shape (ages, ages). It adds up over participants; a row of weight w counts w times."""
    scale = (1 if row_weights is None else np.sqrt(row_weights)) / block.present
    if len(block) <= _FEW_ROWS:
        dense = _densify(block, scale, block.ages)[scale > 0]
        return dense.T @ dense
    heavy = block.lengths > max(_HEAVY_CELLS, _HEAVY_SHARE * block.ages)
    gram = _pair_products(block, scale, np.flatnonzero(~heavy & (scale > 0)))
    rows = np.flatnonzero(heavy & (scale > 0))
    # Rows that end at about the same age go together, since a product's cost goes as the square of its width.
    widths = block.age[block.starts[rows + 1] - 1] + 1
    order = np.argsort(widths, kind="stable")
    for first in range(0, len(rows), _FEW_ROWS):
        chosen = order[first : first + _FEW_ROWS]
        width = int(widths[chosen[-1]])
        dense = _densify(block.take(rows[chosen]), scale[rows[chosen]], width)
        gram[:width, :width] += dense.T @ dense
    return gram


def _densify(block: Block, scale: Array, ages: int) -> Array:
    """A few rows of gains, each times its scale, of shape (rows, ages)."""
    dense = np.zeros((len(block), ages))
    dense.ravel()[block.spread(np.arange(len(block)) * ages) + block.age] = block.gain * block.spread(scale)
    return dense


def _pair_products(block: Block, scale: Array, rows: Array) -> Array:
    """Cell k of every row that has one is multiplied with each cell before it, all rows at once."""
    ages = block.ages
    rows = rows[np.argsort(-block.lengths[rows].astype(np.int16), kind="stable")]
    lengths, starts, scale = block.lengths[rows], block.starts[rows], scale[rows]
    half = np.zeros(ages * ages)
    earlier: list[tuple[Array, Array]] = []
    rows_with_more_cells = len(rows) - np.cumsum(np.bincount(lengths))[:-1]
    for place, count in enumerate(rows_with_more_cells):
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
    _, vector = leading_eigenpair(lambda vector: gram @ vector, np.ones(len(gram)))
    h = np.abs(vector) * (np.diagonal(gram) > 0)
    return h / (h.sum() or 1)


def weights(block: Block, h: Array) -> Array:
    """W = M* H / (H · H), of shape (rows,): each row's least-squares multiple of H."""
    return block.row_sums(block.gain * h.take(block.age)) / block.present / (h @ h)


def obstacle(_gram: Array, _h: Array, _observed: Array) -> None:
    """Any gains have a best fit."""


def figures(gram: Array, h: Array, w: Iterable[Array]) -> dict[str, Any]:
    """explained = λ₁ / trace(G), and effective_participants = (Σ W²)² / Σ W⁴, the participation ratio."""
    unit = h / np.linalg.norm(h)
    largest = float(unit @ gram @ unit)
    squares = fourth_powers = 0.0
    for piece in w:
        # At this scale the squares add up to 1, so no power of them can underflow as a whole.
        shares = np.square(piece * (np.linalg.norm(h) / np.sqrt(largest)))
        squares, fourth_powers = squares + float(shares.sum()), fourth_powers + float(np.vdot(shares, shares))
    return {
        "explained": min(largest / float(np.trace(gram)), 1.0),
        "effective_participants": squares**2 / fourth_powers,
        "is_unique": _second_eigenvalue(gram, largest, unit) < largest * (1 - 1e-9),
    }


def _second_eigenvalue(gram: Array, largest: float, leading: Array) -> float:
    """The leading eigenvalue of the deflated G - λ₁ v₁ v₁ᵀ, from a start without a pattern."""
    start = np.sin(np.arange(1.0, len(gram) + 1) ** 2)
    return leading_eigenpair(lambda vector: gram @ vector - largest * (leading @ vector) * leading, start)[0]


def leading_eigenpair(multiply: Callable[[Array], Array], start: Array) -> tuple[float, Array]:
    """By Lanczos's method with full reorthogonalisation, to rounding error. scipy's takes 0.3 s to import."""
    size = len(start)
    basis = np.empty((size, size))
    basis[0] = start / np.linalg.norm(start)
    diagonal: list[float] = []
    off_diagonal: list[float] = []
    for step in range(1, size + 1):
        known = basis[:step]
        vector = multiply(known[-1])
        overlaps = known @ vector
        vector = vector - overlaps @ known
        vector -= (known @ vector) @ known
        diagonal.append(overlaps[-1])
        norm = float(np.sqrt(vector @ vector))
        exhausted = step == size or norm <= _ROUNDING * max(np.abs(diagonal))
        if exhausted or step % _STEPS_BETWEEN_TESTS == 0:
            values, vectors = np.linalg.eigh(np.diag(diagonal) + np.diag(off_diagonal, -1))
            if exhausted or norm * abs(vectors[-1, -1]) <= _ROUNDING * abs(values[-1]):
                break
        off_diagonal.append(norm)
        basis[step] = vector / norm
    return float(values[-1]), vectors[:, -1] @ known
