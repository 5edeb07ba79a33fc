"""Every estimator's fit with one role."""

from functools import partial

from pinf_tui.method.estimators import Estimator, all_estimators
from pinf_tui.method.fitted import Fitted
from pinf_tui.method.group_sums import GroupSums
from pinf_tui.method.matrix import Array, Block, Matrix
from pinf_tui.method.resampling import Curves, Draws, Subset
from pinf_tui.method.workers import Workers
from pinf_tui.model.results import Curve


class OneRole:
    def __init__(self, matrix: Matrix, seed: int, workers: Workers) -> None:
        self._matrix, self._workers, self._estimators = matrix, workers, all_estimators()
        self.draws = Draws(matrix, seed)
        self._sums = GroupSums(matrix, self._estimators, self.draws, workers)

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
