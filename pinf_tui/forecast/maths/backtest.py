"""Each participant's gain while the network grows by a given share, and the backtest of that forecast."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array, Workers
from pinf_tui.curves.maths.matrix import Block, Matrix
from pinf_tui.forecast.maths import mixture
from pinf_tui.forecast.maths.mixture import learn
from pinf_tui.forecast.maths.signals import before, gains_between
from pinf_tui.forecast.result import SIZEABLE, Backtest

# The weights are learnt on a sample of at most this many participants.
_SAMPLE_ROWS = 6_000
# A score adds this share of its mean to every forecast, so that a forecast of 0 is not infinitely wrong.
_FLOOR = 0.05
# Later digits are rounding error, which would rank equal participants by the order of a file's rows.
_DECIMALS = 6


@dataclass(frozen=True)
class Outlook:
    """One entry for each participant that arrived before the cut, in the matrix's order."""

    gain: Array
    expected: Array
    low: Array
    high: Array


def forecast_from(matrix: Matrix, cut: int, growth: float, workers: Workers, stage: str = "forecasting") -> Outlook:
    """From the snapshots before `cut`, for `growth` times as many again. Snapshots hold equally many edges."""
    gain = _by_row(matrix, lambda block: gains_between(block, 0, cut), workers, stage)
    by_name = np.argsort(matrix.in_row_order(np.arange(len(matrix))))
    present = by_name[matrix.arrival[by_name] < cut]
    stands_for = np.zeros(len(matrix))
    stands_for[present] = _draw_sample(gain[present])
    sample = Block.stack(matrix.map(lambda rows, block: block.take(np.flatnonzero(stands_for[rows])), workers))
    mixture = learn(before(sample, cut), stands_for[stands_for > 0], growth)
    gain = gain[matrix.arrival < cut]
    if mixture is None:
        return Outlook(gain, *np.zeros((3, len(gain))))
    expected = _by_row(matrix, lambda block: mixture.expected(before(block, cut)), workers, stage)
    expected = np.round(expected * (mixture.total / expected.sum()), _DECIMALS)
    return Outlook(gain, expected, *mixture.intervals.around(expected))


def run_backtest(matrix: Matrix, growth: float, workers: Workers) -> Backtest:
    """Forecast the latest period in which the network grew by that share, from what came before it."""
    end, stage = matrix.ages, "testing on the past"
    cut = mixture.period_start(end, growth)
    outlook = forecast_from(matrix, cut, (end - cut) / cut, workers, stage)

    def gained(start: int, stop: int) -> Array:
        return _by_row(matrix, lambda block: gains_between(block, start, stop), workers, stage)[matrix.arrival < cut]

    outcome, sizeable = gained(cut, end), outlook.expected >= SIZEABLE
    covered = (outlook.low <= outcome) & (outcome <= outlook.high)
    return Backtest(
        past_share=cut / end,
        participants=len(outcome),
        score=score(outlook.expected, outcome),
        last_period=score(gained(2 * cut - end, cut), outcome),
        total_so_far=score(outlook.gain, outcome),
        sizeable=int(sizeable.sum()),
        covered=int(covered[sizeable].sum()),
        expected_gain=float(outlook.expected.sum()),
        actual_gain=float(outcome.sum()),
    )


def score(expected: Array, outcome: Array) -> float | None:
    """1 is perfect, and 0 is as good as one forecast for all. None where all outcomes are the same."""
    if not len(outcome) or outcome.min() == outcome.max():
        return None
    if not expected.any():
        return 0.0
    gained = outcome > 0

    def deviance(forecasts: Array) -> float:
        floored = forecasts + _FLOOR * forecasts.mean()
        scaled = floored[gained] * (outcome.sum() / floored.sum())
        return float(outcome[gained] @ np.log(outcome[gained] / scaled))

    return 1 - deviance(expected) / deviance(np.ones(len(outcome)))


def _draw_sample(gain: Array) -> Array:
    """How many participants each one stands for, 0 if it is left out. Those who gained much are all in."""
    if len(gain) <= _SAMPLE_ROWS or not gain.any():
        return np.ones(len(gain))
    chance = np.minimum(_SAMPLE_ROWS * (gain / gain.sum() + 1 / len(gain)) / 2, 1)
    # Even steps through the participants in order of gain: no random draw, and all sizes are represented.
    order = np.argsort(gain, kind="stable")
    drawn = order[np.diff(np.floor(np.cumsum(chance[order])), prepend=0) > 0]
    stands_for = np.zeros(len(gain))
    stands_for[drawn] = 1 / chance[drawn]
    return stands_for


def _by_row(matrix: Matrix, measure: Callable[[Block], Array], workers: Workers, stage: str) -> Array:
    measured: list[Array] = []
    for rows, block in matrix.blocks():
        measured += workers.map(measure, (piece for _, piece in block.pieces()))
        workers.progress(stage, rows.stop / len(matrix))
    return np.concatenate(measured)
