"""Each participant's gain while the network grows by a given share, and the backtest of that forecast."""

from typing import NamedTuple

import numpy as np

from pinf_tui.core.workers import Array, Workers
from pinf_tui.forecast.maths.history import History, Log, period_start
from pinf_tui.forecast.maths.mixture import learn
from pinf_tui.forecast.result import SIZEABLE, Backtest

# The mixture is learnt on a sample of at most this many participants.
_SAMPLE_SIZE = 6_000
# A score adds this share of its mean to every forecast, so that a forecast of 0 is not infinitely wrong.
_FLOOR = 0.05
# Later digits are rounding error, which would rank equal participants by the order of a file's rows.
_DECIMALS = 6


class Outlook(NamedTuple):
    """One entry for each participant that arrived before the cut, in the log's order."""

    forecast: Array
    low: Array
    high: Array


def forecast_from(log: Log, cut: int, growth: float, workers: Workers, stage: str = "forecasting") -> Outlook:
    """From the snapshots before `cut`, for `growth` times as many edges again."""
    sample, weights, present = _sample(log, cut, workers, stage)
    mixture = learn(sample, weights, log.edges[:cut], growth)
    if mixture is None:
        return Outlook(*np.zeros((3, present)))
    shares = np.concatenate(log.map(lambda _, each: mixture.shares(each.before(cut)), workers, stage))
    forecast = np.round(shares * (mixture.total / shares.sum()), _DECIMALS)
    return Outlook(forecast, *mixture.intervals.around(forecast))


def run_backtest(log: Log, growth: float, workers: Workers) -> Backtest:
    """Forecast the latest period in which the network grew by that share, from what came before it."""
    edges, stage = log.edges, "testing on the past"
    cut = period_start(edges, len(edges), growth)
    growth = edges[cut:].sum() / edges[:cut].sum()
    forecast, low, high = forecast_from(log, cut, growth, workers, stage)

    # The rival looks back over as many edges as are forecast.
    edges_since = np.cumsum(edges[:cut][::-1])
    last_start = cut - 1 - int(np.abs(edges_since - edges[cut:].sum()).argmin())

    def gains(_: slice, everyone: History) -> Array:
        present = everyone.take(everyone.arrival < cut)
        return np.stack([present.gains(0, cut), present.gains(last_start, cut), present.gains(cut)])

    so_far, last_period, outcome = np.hstack(log.map(gains, workers, stage))
    sizeable, covered = forecast >= SIZEABLE, (low <= outcome) & (outcome <= high)
    return Backtest(
        past_share=float(edges[:cut].sum() / edges.sum()),
        participants=len(outcome),
        # One snapshot has no earlier period to learn from.
        score=score(forecast, outcome) if cut > 1 else None,
        last_period=score(last_period, outcome),
        total_so_far=score(so_far, outcome),
        sizeable=int(sizeable.sum()),
        covered=int(covered[sizeable].sum()),
        expected_gain=float(forecast.sum()),
        actual_gain=float(outcome.sum()),
    )


def score(expected: Array, outcome: Array) -> float | None:
    """The share of the Poisson deviance that is explained: 1 is perfect, and 0 is as good as one forecast for all.

    None where all outcomes are the same.
    """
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


def _sample(log: Log, cut: int, workers: Workers, stage: str) -> tuple[History, Array, int]:
    """A sample as it stood before the cut, its weights, and the number of participants that it is drawn from."""

    def keys(_: slice, each: History) -> tuple[Array, Array]:
        return each.arrival < cut, each.gains(0, cut) + _hash(each, cut)

    present, key = map(np.concatenate, zip(*log.map(keys, workers, stage), strict=True))
    weights = np.zeros(len(present))
    weights[present] = _sampling_weights(key[present])
    sample = History.stack(log.map(lambda rows, each: each.take(weights[rows] > 0), workers, stage))
    return sample.before(cut), weights[weights > 0], int(present.sum())


def _sampling_weights(key: Array) -> Array:
    """Horvitz-Thompson weights: 1 / the chance of being drawn for those in the sample, and 0 for the rest.

    Half of the chances go by gain, so all who gained much are in. The sample is systematic, in even steps through
    the participants in order of gain, so it needs no seed. `key` is the gain, plus a fraction that breaks ties.
    """
    gain = np.floor(key)
    if len(gain) <= _SAMPLE_SIZE:
        return np.ones(len(gain))
    chance = np.minimum(_SAMPLE_SIZE * (gain / max(gain.sum(), 1) + 1 / len(gain)) / 2, 1)
    order = np.argsort(key)
    drawn = order[np.diff(np.floor(np.cumsum(chance[order])), prepend=0) > 0]
    weights = np.zeros(len(gain))
    weights[drawn] = 1 / chance[drawn]
    return weights


def _hash(history: History, cut: int) -> Array:
    """Of each participant's edges before the cut, from 0 to under 1. Ids would make the sample depend on names."""
    salt = np.zeros((2, history.snapshots))
    salt[:, :cut] = np.random.default_rng(0).random((2, cut))
    direction = history.sent @ salt[1] if history.is_directed else 0
    return (history.activity @ salt[0] + direction) % 1
