"""Fitting one role, and refitting it on subsets of participants, mostly from one pass over the matrix.

Each estimator has sufficient statistics ("sums") that add up over rows. They are taken once for each of 20 random
folds, so those without a fold, or of a half, follow by addition. The few heaviest rows can decide a curve, so they
are kept apart from the folds' sums, and are drawn one by one.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np

from pinf_tui.core.workers import Array, Workers
from pinf_tui.curves.maths.estimators import Estimator, all_estimators
from pinf_tui.curves.maths.matrix import Block, Fitted, Matrix
from pinf_tui.curves.maths.resampling import Arrivals, Curves, Draws, Half, Subset, WithoutFold
from pinf_tui.curves.result import Curve

_FOLDS = 20
_HEAVY_ROWS = 48
_ROUNDING = 1e-14
# By estimator.
Sums = dict[str, Array]


def memory_needed(ages: int, pieces: int) -> int:
    """Mostly for tables of ages by ages: one for each fold, four more, and seven for each piece under way."""
    return 8 * ages**2 * (_FOLDS + 4 + 7 * pieces)


class FoldSums:
    def __init__(self, matrix: Matrix, estimators: Mapping[str, Estimator], draws: Draws, workers: Workers) -> None:
        self._matrix, self._estimators, self._draws = matrix, estimators, draws
        self._heavy_rows, self._heavy = _heaviest(matrix, workers)
        is_late = draws.is_late[self._heavy_rows]
        self._early_and_late = [self._sums(self._heavy, is_late == late) for late in (False, True)]
        # One allocation for all folds is large enough to get huge pages, which are far quicker to touch.
        stacked = {name: np.zeros((_FOLDS, *sums.shape)) for name, sums in self._early_and_late[0].items()}
        self._folds = [{name: sums[fold] for name, sums in stacked.items()} for fold in range(_FOLDS)]
        # In a small network every row is heavy, and adding up empty folds would be most of a refit.
        self._is_filled = np.zeros(_FOLDS, bool)
        self._add_rows(workers)
        early, late = self._early_and_late
        self.total = {name: early[name] + late[name] for name in estimators}

    def of(self, subset: Subset) -> Sums:
        match subset:
            case Arrivals(late):
                return self._early_and_late[late]
            case Half():
                return self._combined(
                    self._draws.half_of(_FOLDS, subset), self._draws.half_of(len(self._heavy), subset)
                )
            case WithoutFold(rho, index) if _FOLDS % rho == 0:
                return self._without(
                    np.arange(_FOLDS) % rho == index, self._draws.folds(rho, self._heavy_rows) == index
                )
        total = {name: np.zeros(sums.shape) for name, sums in self.total.items()}
        row_weights = self._draws.row_weights(subset)
        for rows, block in self._matrix.blocks():
            _add(total, self._sums(block, row_weights[rows]))
        return total

    def _add_rows(self, workers: Workers) -> None:
        # Two strata for each fold, its early and its late arrivals; the heavy rows come after them all.
        strata = 2 * _FOLDS
        stratum_of_row = 2 * self._draws.folds(_FOLDS).astype(np.uint8) + self._draws.is_late
        stratum_of_row[self._heavy_rows] = strata
        for rows, block in self._matrix.blocks():
            order = np.argsort(stratum_of_row[rows], kind="stable")
            members = np.split(order, np.cumsum(np.bincount(stratum_of_row[rows], minlength=strata)))[:strata]
            for stratum, sums in enumerate(workers.map(partial(self._sums_of_rows, block), members)):
                fold, late = divmod(stratum, 2)
                self._is_filled[fold] |= bool(sums)
                _add(self._folds[fold], sums)
                _add(self._early_and_late[late], sums)
                workers.progress("fitting", (rows.start + len(block) * (stratum + 1) / strata) / len(self._matrix))

    def _sums_of_rows(self, block: Block, rows: Array) -> Sums:
        return self._sums(block.take(rows)) if len(rows) else {}

    def _sums(self, block: Block, row_weights: Array | None = None) -> Sums:
        return {name: estimator.sums(block, row_weights) for name, estimator in self._estimators.items()}

    def _combined(self, folds: Array, heavy: Array) -> Sums:
        """Of the folds and the heavy rows for which the two masks are true."""
        sums = self._sums(self._heavy, heavy)
        for fold in np.flatnonzero(folds & self._is_filled):
            _add(sums, self._folds[fold])
        return sums

    def _without(self, folds: Array, heavy: Array) -> Sums:
        """Of all the others, by subtraction from the total."""
        rest = self._combined(folds, heavy)
        for name, total in self.total.items():
            np.subtract(total, rest[name], out=rest[name])
            if rest[name].sum() < 1e-6 * total.sum():
                # The fold held nearly everything, so the difference is mostly rounding error.
                return self._combined(~folds, ~heavy)
            rest[name] *= rest[name] > _ROUNDING * total
        return rest


def _add(total: Sums, more: Sums) -> None:
    for name, sums in more.items():
        total[name] += sums


def _heaviest(matrix: Matrix, workers: Workers) -> tuple[Array, Block]:
    """The rows with the largest total in M*, and those with the largest in c, in the order of their names."""

    def largest(sizes: Array, places: Array) -> Array:
        keep = min(_HEAVY_ROWS, len(sizes))
        rows = np.flatnonzero(sizes >= np.partition(sizes, -keep)[-keep])
        return rows[np.lexsort((places[rows], -sizes[rows]))[:keep]]

    def top(rows: Array, block: Block) -> tuple[Array, Block]:
        places = rows if matrix.places_by_name is None else matrix.places_by_name[rows]
        heavy = {*largest(block.totals, places), *largest(block.totals / block.present, places)}
        chosen = np.array(sorted(heavy, key=places.__getitem__))
        return rows[chosen], block.take(chosen)

    candidates = matrix.map(lambda rows, block: top(np.arange(rows.start, rows.stop), block), workers)
    rows, blocks = zip(*candidates, strict=True)
    return top(np.concatenate(rows), Block.stack(blocks))


class OneRole:
    def __init__(self, matrix: Matrix, seed: int, workers: Workers) -> None:
        self._matrix, self._workers, self._estimators = matrix, workers, all_estimators()
        self.draws = Draws(matrix, seed)
        self._sums = FoldSums(matrix, self._estimators, self.draws, workers)

    def fit(self) -> Fitted:
        fitted, early_late = Fitted(), self.draws.early_late(self.refit)
        for name, estimator in self._estimators.items():
            sums = self._sums.total[name]
            h = estimator.curve(sums)
            if obstacle := estimator.obstacle(sums, h, self._matrix.observed):
                fitted.obstacles[name] = obstacle
                continue
            fitted.weights[name] = partial(_weights, estimator, h)
            w = self._matrix.each(fitted.weights[name], self._workers)
            fitted.curves[name] = Curve([h.tolist()], [1.0], early_late.get(name), **estimator.figures(sums, h, w))
        return fitted

    def refit(self, subset: Subset) -> Curves:
        return {name: self._estimators[name].curve(sums)[None] for name, sums in self._sums.of(subset).items()}


def _weights(estimator: Estimator, h: Array, _rows: slice, block: Block) -> Array:
    return estimator.weights(block, h)[:, None]
