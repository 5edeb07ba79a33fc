"""The forecast on gains with a known truth."""

from dataclasses import astuple

import numpy as np
import pytest

from pinf_tui.core.workers import start_workers
from pinf_tui.curves.maths.matrix import Block, Matrix
from pinf_tui.forecast.maths import backtest
from pinf_tui.forecast.maths.signals import gains_between

SNAPSHOTS, CUT, GROWTH = 100, 80, 0.25


@pytest.fixture(scope="module")
def workers():
    with start_workers(2, lambda *_: None) as started:
        yield started


def matrix_of(by_snapshot, arrival, blocks=1):
    rows, when = np.nonzero(by_snapshot)
    starts = np.searchsorted(rows, np.arange(len(arrival) + 1))
    gain = by_snapshot[rows, when].astype(np.uint32)
    whole = Block(SNAPSHOTS, arrival, np.ones(len(arrival)), starts, when - arrival[rows], gain)
    parts = np.array_split(np.arange(len(arrival)), blocks)
    return Matrix(SNAPSHOTS, arrival, [(slice(p[0], p[-1] + 1), lambda p=p: whole.take(p)) for p in parts])


def world(participants, ageing=0.5, spread=1.0, closed=False, seed=0):
    """Poisson gains, their means and the arrivals. Every snapshot expects the same total, as in the product."""
    rng = np.random.default_rng(seed)
    arrival = np.zeros(participants, int) if closed else rng.integers(SNAPSHOTS, size=participants)
    arrival[0] = 0
    age = np.arange(SNAPSHOTS) - arrival[:, None]
    means = rng.lognormal(0, spread, (participants, 1)) * (age >= 0) * (1.0 + np.abs(age)) ** -ageing
    means *= participants / means.sum(axis=0)
    return rng.poisson(means), means, arrival


def test_the_score_of_a_case_worked_by_hand():
    # Floored and scaled, the forecast (3, 1) becomes 4 * (3.1, 1.1) / 4.2.
    assert backtest.score(np.array([3.0, 1.0]), np.array([4.0, 0.0])) == pytest.approx(
        1 - np.log(4.2 / 3.1) / np.log(2)
    )
    assert backtest.score(np.full(3, 7.0), np.array([1.0, 2.0, 6.0])) == pytest.approx(0)
    assert backtest.score(np.array([1.0, 2.0]), np.array([5.0, 5.0])) is None


@pytest.mark.parametrize(("participants", "ageing"), [(1_000, 0), (1_000, 1), (12_000, 0.5)])
def test_planted_rates_come_back_with_honest_intervals(workers, participants, ageing):
    gains, means, arrival = world(participants, ageing)
    matrix, present = matrix_of(gains, arrival), arrival < CUT
    tested = backtest.run_backtest(matrix, GROWTH, workers)
    knowing_the_truth = backtest.score(means[present, CUT:].sum(axis=1), gains[present, CUT:].sum(axis=1))
    assert max(tested.last_period, tested.total_so_far) < tested.score < knowing_the_truth
    assert tested.score > knowing_the_truth - 0.08
    assert tested.expected_gain == pytest.approx(tested.actual_gain, rel=0.1)
    assert 0.75 < tested.covered / tested.sizeable < 0.9


def test_no_skill_is_claimed_where_all_are_alike(workers):
    gains, _, arrival = world(1_000, ageing=0, spread=0, closed=True)
    tested = backtest.run_backtest(matrix_of(gains, arrival), GROWTH, workers)
    assert tested.score == pytest.approx(0, abs=0.03) and tested.last_period < -0.5


@pytest.mark.parametrize("participants", [300, 9_000])
def test_nothing_after_the_cut_is_used(workers, participants):
    gains, _, arrival = world(participants)
    present = arrival < CUT
    # Another future: the gains go to others, three times over, and nobody arrives.
    other = gains[present]
    other[:, CUT:] = 3 * other[::-1, CUT:]
    first = backtest.forecast_from(matrix_of(gains, arrival), CUT, GROWTH, workers)
    second = backtest.forecast_from(matrix_of(other, arrival[present]), CUT, GROWTH, workers)
    np.testing.assert_allclose(astuple(first), astuple(second), rtol=1e-12)
    tested = backtest.run_backtest(matrix_of(gains, arrival), GROWTH, workers)
    assert tested.score == backtest.score(first.expected, gains[present, CUT:].sum(axis=1))
    assert tested.last_period == backtest.score(gains[present, 60:CUT].sum(axis=1), gains[present, CUT:].sum(axis=1))


def test_blocks_do_not_matter(workers):
    gains, _, arrival = world(2_000)
    whole, split = (backtest.forecast_from(matrix_of(gains, arrival, n), SNAPSHOTS, GROWTH, workers) for n in (1, 7))
    np.testing.assert_allclose(astuple(whole), astuple(split), rtol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_any_sparse_gains_give_ordered_finite_forecasts(workers, seed):
    rng = np.random.default_rng(seed)
    arrival = np.append(0, rng.integers(SNAPSHOTS, size=rng.integers(12)))
    gains = rng.poisson(10 ** rng.uniform(-3, 0), (len(arrival), SNAPSHOTS)) * rng.integers(1, 1000)
    gains *= np.arange(SNAPSHOTS) >= arrival[:, None]
    matrix, growth = matrix_of(gains, arrival), rng.choice([0.01, 0.25, 1])
    with np.errstate(all="raise", under="ignore"):
        outlook = backtest.forecast_from(matrix, SNAPSHOTS, growth, workers)
        backtest.run_backtest(matrix, growth, workers)
    assert (outlook.low >= 0).all() and (outlook.low <= outlook.expected).all()
    assert (outlook.expected <= outlook.high).all() and np.isfinite(outlook.high).all()
    assert outlook.expected.sum() <= growth * gains.sum() + 1e-4
    np.testing.assert_array_equal(gains_between(next(matrix.blocks())[1], 0, SNAPSHOTS), outlook.gain)
