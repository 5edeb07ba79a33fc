"""Several roles: scikit-learn's NMF of the sparse M*, and its refits on subsets."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse
from sklearn import config_context
from sklearn.decomposition import non_negative_factorization

from pinf_tui.core.errors import TooManyRoles
from pinf_tui.core.settings import ESTIMATORS
from pinf_tui.core.workers import Array, Workers
from pinf_tui.curves.maths.matrix import Block, Fitted, Matrix
from pinf_tui.curves.maths.resampling import Draws, Refit
from pinf_tui.curves.result import Curve

_ESTIMATOR = ESTIMATORS[0]
# A few heavy rows nearly decide the optimum, so the slow early iterations use those alone.
_HEAD_ROWS_FOR_A_ROLE = 40
_MOST_ROUNDS = 2000
_ITERATIONS_ON_HEAD, _ITERATIONS_ON_ALL = 10, 4
# Of the starts whose errors differ by more than this share, so many go on to all rows.
_SAME_OPTIMUM, _FINALISTS = 1e-5, 3


@dataclass(frozen=True)
class _Effort:
    starts: int
    # A round of iterations must gain this share of ‖M*‖² for another to follow.
    tolerance: float


_FIT, _REFIT = _Effort(8, 3e-10), _Effort(1, 5e-7)


class Roles:
    def __init__(self, matrix: Matrix, seed: int, workers: Workers) -> None:
        whole = Block.stack([block for _, block in matrix.blocks()])
        self.rows = scipy.sparse.csr_array(
            (whole.values(), whole.age.astype(np.int32), whole.starts), shape=(len(whole), whole.ages)
        )
        self._draws, self._seed, self._workers = Draws(matrix, seed), seed, workers
        # Importing scipy has loaded a second BLAS, after the workers limited the first.
        workers.limit_blas()

    @cached_property
    def most(self) -> int:
        """The rank of M*: more roles than that could not be told apart."""
        norms = np.sqrt(self.rows.power(2).sum(axis=1))
        unit_rows = scipy.sparse.diags_array(1 / np.where(norms > 0, norms, 1)) @ self.rows
        return int(np.linalg.matrix_rank((unit_rows.T @ unit_rows).toarray(), hermitian=True))

    def fit(self, count: int) -> Fitted:
        if count > self.most:
            raise TooManyRoles(f"This network supports 1 to {self.most} roles, not {count}.")
        self._workers.progress(f"fitting {count} roles", None)
        w, h = _factorise(self.rows, count, self._seed, _FIT)
        if not w.any(axis=0).all():
            raise TooManyRoles(f"Of {count} roles one stays empty. Ask for 1 to {count - 1}.")
        explained = min(1 - squared_error(self.rows, w, h) / _squared_norm(self.rows), 1.0)
        early_late = self._draws.early_late(self.refitter(count)).get(_ESTIMATOR)
        curve = Curve(h.tolist(), (w.sum(axis=0) / w.sum()).tolist(), early_late, explained)
        return Fitted({_ESTIMATOR: curve}, {_ESTIMATOR: lambda rows, _block: w[rows]})

    def refitter(self, count: int) -> Refit:
        return lambda subset: {_ESTIMATOR: self._refit(count, self._draws.row_weights(subset))}

    def _refit(self, count: int, row_weights: Array) -> Array:
        """Never started from the whole network's answer, which would flatter its stability."""
        drawn = np.flatnonzero(row_weights)
        rows = self.rows[drawn]
        rows.data *= np.repeat(np.sqrt(row_weights[drawn], dtype=float), np.diff(rows.indptr))
        return _factorise(rows, count, self._seed, _REFIT)[1]


def _factorise(rows: Any, count: int, seed: int, effort: _Effort) -> tuple[Array, Array]:
    """W (rows, count) and H (count, ages). Each H sums to 1, and roles are ordered by their total W."""
    if not rows.nnz:
        return np.zeros((rows.shape[0], count)), np.zeros((count, rows.shape[1]))
    scale = rows.data.max()
    rows = rows / scale
    head = rows[np.argsort(-rows.power(2).sum(axis=1), kind="stable")[: _HEAD_ROWS_FOR_A_ROLE * count]].toarray()
    rng = np.random.default_rng(seed)
    fits = []
    for start in range(effort.starts):
        h = _singular_start(head, count) if start == 0 else np.zeros((count, rows.shape[1]))
        h = h + rng.random(h.shape) * (0.01 * h.mean() or 1)
        fits.append(_converge(head, h, _ITERATIONS_ON_HEAD, effort.tolerance))
    fits.sort(key=lambda fit: fit[0])
    # Starts that reach one optimum on the head would reach one on the whole, too.
    distinct = fits[:1] + [fit for better, fit in pairwise(fits) if fit[0] > better[0] * (1 + _SAME_OPTIMUM)]
    finals = [_converge(rows, h, _ITERATIONS_ON_ALL, effort.tolerance) for _, _, h in distinct[:_FINALISTS]]
    _, w, h = min(finals, key=lambda fit: fit[0])
    totals = h.sum(axis=1)
    w, h = w * totals * scale, h / np.where(totals > 0, totals, 1)[:, None]
    order = np.argsort(-w.sum(axis=0), kind="stable")
    return w[:, order], h[order]


def squared_error(rows: Any, w: Array, h: Array) -> float:
    return float(_squared_norm(rows) - 2 * np.vdot(rows @ h.T, w) + np.vdot(w.T @ w, h @ h.T))


def _squared_norm(rows: Any) -> float:
    cells = rows.ravel() if isinstance(rows, np.ndarray) else rows.data
    return float(cells @ cells)


def _singular_start(dense: Array, count: int) -> Array:
    """The larger one-signed part of each leading singular vector, as in NNDSVD (Boutsidis and Gallopoulos 2008)."""
    right = np.zeros((count, dense.shape[1]))
    left = np.linalg.eigh(dense @ dense.T)[1][:, ::-1][:, :count]
    right[: left.shape[1]] = left.T @ dense
    rises, falls = np.maximum(right, 0), np.maximum(-right, 0)
    return np.where(((rises**2).sum(axis=1) >= (falls**2).sum(axis=1))[:, None], rises, falls)


def _converge(rows: Any, h: Array, iterations: int, tolerance: float) -> tuple[float, Array, Array]:
    """In rounds, because scikit-learn's own test is relative to the first step and never trusts a good start.

    Coordinate descent creeps where roles are alike, so each round starts as far beyond the last as that one moved.
    Where this overshoots, the round is made again without it (extrapolation with restart, Ang and Gillis 2019).
    """
    w = np.maximum((rows @ h.T) @ np.linalg.pinv(h @ h.T), 0)
    error, least_gain = squared_error(rows, w, h), tolerance * _squared_norm(rows)
    earlier_w, earlier_h = w, h
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for _ in range(_MOST_ROUNDS):
            start = np.maximum(2 * w - earlier_w, w / 2), np.maximum(2 * h - earlier_h, h / 2)
            is_extrapolated, earlier_w, earlier_h = earlier_w is not w, w, h
            *factors, _ = non_negative_factorization(rows, *start, len(h), init="custom", tol=0, max_iter=iterations)
            gain = error - squared_error(rows, *factors)
            if gain < 0 and is_extrapolated:
                continue
            (w, h), error = factors, error - gain
            if gain <= least_gain:
                break
    return error, w, h
