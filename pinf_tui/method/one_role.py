"""Both estimators with one role, and all their refits, from one pass over the matrix.

Each estimator needs only sums over participants. They are taken once for each of 20 random groups; the
sums without a fold, or of a half, then follow from those. The few heaviest rows decide most of the
paper's curve, so they stay out of the groups and are drawn one by one.
"""

from functools import partial
from typing import Protocol

import numpy as np

from pinf_tui.method import paper, pooled, subsets, uniqueness
from pinf_tui.method.matrix import Array, Block, Matrix, Workers
from pinf_tui.model.results import Curve, Stability

GROUPS = 20
_LEADERS = 48


class Estimator(Protocol):
    def sums(self, block: Block, row_weights: Array | None = None) -> Array: ...
    def curve(self, sums: Array, /) -> Array: ...
    def weights(self, block: Block, h: Array) -> Array: ...


ESTIMATORS: dict[str, Estimator] = {"paper": paper, "pooled": pooled}
Sums = dict[str, Array]


def memory_needed(ages: int, threads: int) -> int:
    return 8 * ages**2 * (GROUPS + 4 + 7 * threads)


class GroupSums:
    def __init__(self, matrix: Matrix, seed: int, workers: Workers) -> None:
        self.matrix, self.seed, self.workers = matrix, seed, workers
        self._places = subsets.shuffled_places(len(matrix), seed)
        self._late = subsets.later_half(matrix.arrival)
        self._leader_rows, self._leaders = _heaviest(matrix, workers)
        self._dense_leaders = paper.densify(self._leaders, 1 / self._leaders.present)
        # Two classes for each group, the early and the late arrivals; the leaders come after them all.
        classes = 2 * subsets.folds(self._places, GROUPS).astype(np.uint8) + self._late
        classes[self._leader_rows] = 2 * GROUPS

        ages = matrix.ages
        self._groups = {"paper": np.zeros((GROUPS, ages, ages)), "pooled": np.zeros((GROUPS, 2, ages))}
        late_leaders, no_groups = self._late[self._leader_rows], np.zeros(GROUPS, bool)
        self._halves = [self._combined(no_groups, late_leaders == side) for side in (False, True)]
        for rows, block in matrix.blocks():
            order = np.argsort(classes[rows], kind="stable")
            members = np.split(order, np.cumsum(np.bincount(classes[rows], minlength=2 * GROUPS)))
            for class_, sums in enumerate(workers.map(partial(_sums_of, block), members[: 2 * GROUPS])):
                for name, value in sums.items():
                    self._groups[name][class_ // 2] += value
                    self._halves[class_ % 2][name] += value
                workers.progress("fitting", (rows.start + len(block) * (class_ + 1) / 2 / GROUPS) / len(matrix))
        self.total = {name: self._halves[0][name] + self._halves[1][name] for name in ESTIMATORS}

    def early_late(self, name: str) -> float | None:
        if not self._late.any():
            return None
        shared = self.matrix.ages - int(self.matrix.arrival[self._late].min())
        early, late = (ESTIMATORS[name].curve(half[name])[:shared] for half in self._halves)
        return float(uniqueness.cosines(early, late))

    def resample(self, curves: dict[str, Curve], method: str, rhos: tuple[int, ...]) -> dict[str, Stability]:
        draws = [(rho, index) for rho in rhos for index in range(rho)]

        def refit(draw: tuple[int, int]) -> Sums:
            if method == "bootstrap":
                return _curves(self._weighted(subsets.bootstrap(len(self.matrix), *draw, self.seed)))
            return _curves(self._without_fold(*draw))

        def refit_halves(split: int) -> list[Sums]:
            groups, leaders = (subsets.half(n, split, self.seed) for n in (GROUPS, len(self._leaders)))
            return [_curves(self._combined(groups == side, leaders == side)) for side in (True, False)]

        refits = list(self.workers.map(refit, draws, "testing uniqueness"))
        splits = self.workers.map(refit_halves, range(uniqueness.SPLITS), "comparing halves")
        halves = [half for pair in splits for half in pair]
        return {
            name: uniqueness.stability(
                np.array(curve.h),
                {rho: [fit[name] for fit, draw in zip(refits, draws, strict=True) if draw[0] == rho] for rho in rhos},
                [half[name] for half in halves],
            )
            for name, curve in curves.items()
        }

    def _without_fold(self, rho: int, fold: int) -> Sums:
        if GROUPS % rho:
            return self._weighted((subsets.folds(self._places, rho) != fold).astype(float))
        groups, leaders = np.arange(GROUPS) % rho == fold, self._places[self._leader_rows] % rho == fold
        gram = self.total["paper"] - self._gram(groups, leaders)
        # Where the fold held nearly everything, the difference would be mostly rounding error.
        if np.trace(gram) < 1e-6 * np.trace(self.total["paper"]):
            gram = self._gram(~groups, ~leaders)
        return {"paper": gram, "pooled": self._totals(~groups, ~leaders)}

    def _combined(self, groups: Array, leaders: Array) -> Sums:
        return {"paper": self._gram(groups, leaders), "pooled": self._totals(groups, leaders)}

    def _gram(self, groups: Array, leaders: Array) -> Array:
        dense = self._dense_leaders[leaders]
        gram = dense.T @ dense
        for group in np.flatnonzero(groups):
            gram += self._groups["paper"][group]
        return gram

    def _totals(self, groups: Array, leaders: Array) -> Array:
        return pooled.sums(self._leaders, leaders) + self._groups["pooled"][groups].sum(axis=0)

    def _weighted(self, row_weights: Array) -> Sums:
        total = {name: np.zeros_like(value) for name, value in self.total.items()}
        for rows, block in self.matrix.blocks():
            for name, estimator in ESTIMATORS.items():
                total[name] += estimator.sums(block, row_weights[rows])
        return total


def fit(sums: GroupSums) -> tuple[dict[str, Curve], dict[str, Array], str | None]:
    """The curves, each one's W of shape (participants, 1), and why there is no pooled curve if so."""
    h = {name: each[0] for name, each in _curves(sums.total).items()}
    obstacle = pooled.obstacle(sums.total["pooled"], h["pooled"], sums.matrix.observed())
    if obstacle:
        del h["pooled"]
    w = {name: np.empty((len(sums.matrix), 1)) for name in h}

    def weigh(rows: slice, block: Block) -> None:
        for name in h:
            w[name][rows, 0] = ESTIMATORS[name].weights(block, h[name])

    sums.matrix.map(weigh, sums.workers)
    gram = sums.total["paper"]
    curves = {
        "paper": Curve(
            [h["paper"].tolist()],
            [1.0],
            sums.early_late("paper"),
            paper.explained(gram, h["paper"]),
            paper.effective_participants(w["paper"][:, 0]),
            paper.is_unique(gram, h["paper"]),
        )
    }
    if not obstacle:
        curves["pooled"] = Curve([h["pooled"].tolist()], [1.0], sums.early_late("pooled"))
    return curves, w, obstacle


def _curves(sums: Sums) -> Sums:
    return {name: ESTIMATORS[name].curve(value)[None] for name, value in sums.items()}


def _sums_of(block: Block, rows: Array) -> Sums:
    if not len(rows):
        return {}
    chosen = block.take(rows)
    return {name: estimator.sums(chosen) for name, estimator in ESTIMATORS.items()}


def _heaviest(matrix: Matrix, workers: Workers) -> tuple[Array, Block]:
    """The rows with the largest total in M*, and those with the largest in c."""

    def largest(sizes: Array) -> Array:
        keep = min(_LEADERS, len(sizes))
        rows = np.flatnonzero(sizes >= np.partition(sizes, -keep)[-keep])
        return rows[np.argsort(-sizes[rows], kind="stable")[:keep]]

    def top(block: Block) -> Array:
        return np.array(sorted({*largest(block.totals), *largest(block.totals / block.present)}))

    def candidates(rows: slice, block: Block) -> tuple[Array, Block]:
        chosen = top(block)
        return rows.start + chosen, block.take(chosen)

    places, blocks = zip(*matrix.map(candidates, workers), strict=True)
    finalists = Block.stack(blocks)
    chosen = top(finalists)
    return np.concatenate(places)[chosen], finalists.take(chosen)
