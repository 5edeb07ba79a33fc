"""Prediction intervals, from the empirical quantiles of outcome over forecast among earlier forecasts of like size."""

from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.forecast.result import COVERAGE

# Earlier forecasts are similar within this factor, and never fewer than this many are.
_SIMILAR = 1.5
_FEWEST = 40
# Smaller forecasts all get the interval 0 to 1.
_SMALLEST = 1 / 16


@dataclass(frozen=True)
class Intervals:
    """The bounds as multiples of the forecast, at some sizes of forecast. All of shape (sizes,)."""

    log_sizes: Array
    low: Array
    high: Array

    @classmethod
    def learn(cls, forecasts: Array, outcomes: Array, weights: Array) -> "Intervals":
        usable = forecasts >= _SMALLEST
        if not usable.any():
            return cls(np.zeros(1), np.zeros(1), np.ones(1))
        ratios = outcomes[usable] / forecasts[usable]
        order = np.argsort(ratios, kind="stable")
        ratios, logs, weights = ratios[order], np.log(forecasts[usable][order]), weights[usable][order]
        step, fewest = np.log(_SIMILAR), min(_FEWEST, len(logs))
        log_sizes = np.arange(logs.min(), logs.max() + step, step)
        bounds = []
        for log_size in log_sizes:
            distance = np.abs(logs - log_size)
            similar = distance <= max(step, np.partition(distance, fewest - 1)[fewest - 1])
            bounds.append(_bounds(ratios[similar], weights[similar]))
        return cls(log_sizes, *np.transpose(bounds))

    def around(self, forecasts: Array) -> tuple[Array, Array]:
        """Whole numbers, which always hold the forecast between them."""
        logs = np.log(np.maximum(forecasts, _SMALLEST))
        low, high = (np.rint(forecasts * np.interp(logs, self.log_sizes, each)) for each in (self.low, self.high))
        return np.minimum(low, np.floor(forecasts)), np.maximum(high, np.ceil(forecasts))


def _bounds(sorted_ratios: Array, weights: Array) -> tuple[float, float]:
    """Half of the misses lie below, unless the lower bound is 0: then they can only lie above."""
    # Hazen's plotting positions, (i - 1/2) / n, with weights.
    positions = (np.cumsum(weights) - weights / 2) / weights.sum()
    below = (1 - COVERAGE) / 2
    low = float(np.interp(below, positions, sorted_ratios))
    return low, float(np.interp(COVERAGE + (below if low else 0), positions, sorted_ratios))
