"""The forecast's maths: values worked by hand, and gains with a known truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from pinf_tui.core.workers import start_workers
from pinf_tui.forecast.maths import backtest, mixture, peers, signals
from pinf_tui.forecast.maths.history import History, Log, period_start

SNAPSHOTS, CUT, GROWTH = 100, 80, 0.25


@pytest.fixture(scope="module")
def workers():
    with start_workers(2, lambda *_: None) as started:
        yield started


def history_of(gains, arrival=None, sent=None):
    """Of in-degree. Unless told otherwise, each participant arrives by sending one edge, and direction is not used."""
    gains = np.array(gains, float)
    arrival = np.zeros(len(gains), int) if arrival is None else np.array(arrival)
    edges = np.arange(gains.shape[1]) == arrival[:, None] if sent is None else sent
    return History(arrival, csr_array(np.array(edges, float)), csr_array(gains), ("target",), sent is not None)


def log_of(history, blocks=1):
    parts = np.array_split(np.arange(len(history)), blocks)
    return Log(np.ones(history.snapshots, int), [lambda rows=rows: history.take(rows) for rows in parts])


def world(participants, ageing=0.5, spread=1.0, closed=False, seed=0):
    """Poisson gains, their means and the arrivals. Every snapshot expects the same total, as in the product."""
    rng = np.random.default_rng(seed)
    arrival = np.zeros(participants, int) if closed else rng.integers(SNAPSHOTS, size=participants)
    arrival[0] = 0
    age = np.arange(SNAPSHOTS) - arrival[:, None]
    means = rng.lognormal(0, spread, (participants, 1)) * (age >= 0) * (1.0 + np.abs(age)) ** -ageing
    means *= participants / means.sum(axis=0)
    return rng.poisson(means), means, arrival


def test_the_score_by_hand():
    # Floored and scaled, the forecast (3, 1) becomes 4 * (3.1, 1.1) / 4.2.
    expected = 1 - np.log(4.2 / 3.1) / np.log(2)
    assert backtest.score(np.array([3.0, 1.0]), np.array([4.0, 0.0])) == pytest.approx(expected)
    assert backtest.score(np.full(3, 7.0), np.array([1.0, 2.0, 6.0])) == pytest.approx(0)
    assert backtest.score(np.array([1.0, 2.0]), np.array([5.0, 5.0])) is None


def test_the_signals_by_hand():
    # The chain ladder gives H = (4, 2, 1) / 7, which then stays at 1/7. The ages are 2, 1 and 0.
    past = history_of([[4, 2, 1], [0, 8, 4], [0, 0, 4]], [0, 1, 2], sent=np.zeros((3, 3)))
    past = replace(past, is_directed=False)
    table = signals.Signals.of(past, np.ones(3), horizon=2).table(past)
    recent, returning, sustained, young, presence, level_ahead = table[3:24:4]
    ahead, youth, everyone = table[24:]
    # With the longest memory, an edge fades by this much in each snapshot.
    d = np.exp(-1 / 3)
    assert recent == pytest.approx([4 * d * d + 2 * d + 1, 8 * d + 4, 4])
    assert returning == pytest.approx([(d * d + d + 1) * 2 / 3, (d + 1) / 2, 0])
    assert sustained == pytest.approx(recent * [d * d + d + 1, d + 1, 1])
    assert youth == pytest.approx(np.exp([-4, -2, 0])) and young == pytest.approx(sustained * youth)
    assert ahead == pytest.approx([2 / 7, 2 / 7, 3 / 7]) and list(everyone) == [1, 1, 1]
    # They have lived through 7, 6 and 4 sevenths of H, and 23 edges over 17 sevenths is the mean level.
    level = (np.array([7, 12, 4]) + 0.3) / (np.array([7, 6, 4]) / 7 + 0.3 * 17 / 7 / 23)
    assert list(presence) == [1, 1, 1] and level_ahead == pytest.approx(level * ahead)
    silent = replace(past, received=csr_array(np.array([[4.0, 0, 0], [0, 8, 0], [0, 0, 4]])))
    presence = signals.Signals.of(past, np.ones(3), horizon=2).table(silent)[19]
    assert presence == pytest.approx(np.exp([-4 / 9, -1 / 9, 0]))


def test_the_total_by_hand():
    # Those present took 1/2 of the gains in the last period, which counts 1, and all in the one before, which counts
    # 2/3. So they keep (1/2 + 2/3) / (1 + 2/3) = 7/10 of as many gains again.
    sample = history_of([[5, 5, 5], [0, 0, 5]], [0, 2])
    assert mixture.learn(sample, np.ones(2), np.array([1, 1, 2]), growth=1).total == pytest.approx(0.7 * 20)


def test_mixing_proportions_by_hand():
    # Half of (1, 0) and half of (1/2, 1/2) give the observed (3/4, 1/4).
    found = mixture.mixing_proportions(np.array([[1, 0], [0.5, 0.5]]), np.array([3.0, 1.0]))
    assert found == pytest.approx([0.5, 0.5])


def test_periods_start_at_the_nearest_whole_snapshot():
    edges = np.array([10, 60, 15, 15])
    assert [period_start(edges, end, GROWTH) for end in (4, 3, 2, 1)] == [3, 2, 1, 0]
    assert period_start(edges, 4, growth=0.5) == 2


def test_peers_by_hand():
    # A tie is not cut, so the runs are of 40 and 24, with middles at 20 and 52. The last one's arrival is not known.
    arrived, gain = np.repeat([5, 7, 9, 0], [16, 24, 24, 1]), np.repeat([2, 7, 0, 4, 99], [16, 24, 18, 6, 1])
    found = peers.compare(arrived, gain, gain < 99)
    # The second tie is centred on 28, a quarter of the way from one middle to the next.
    rows = [0, 30, 40, 63, 64]
    np.testing.assert_allclose(found["typical"][rows], [5, 0.75 * 5 + 0.25 * 1, 1, 1, np.nan])
    np.testing.assert_allclose(found["percentile"][rows], [20, 0.75 * 70 + 0.25 * 100, 37.5, 87.5, np.nan])
    assert list(found["peers"][rows]) == [40, 40, 24, 24, 0]
    assert (found["peers_from"][0], found["peers_to"][0]) == (5, 7)
    assert np.isnan(peers.compare(arrived, gain, gain < 0)["typical"]).all()


def ranked_world(seed, strength=1, head_start=0):
    """Three arrive on each of 1,000 days, and their rate halves every 100. Gives the top 20, and all percentiles."""
    day = np.arange(3000) // 3
    mean = 29 * (1 - 0.5 ** ((1000 - day) / 100)) * (1 + head_start / np.sqrt(day + 10))
    gain = 1 + np.random.default_rng(seed).poisson(strength * mean)
    found = peers.compare(day, gain, gain > 0)
    return np.argsort(-peers.lead(gain, found["typical"]))[:20], found["percentile"]


@pytest.mark.parametrize("head_start", [0, 5])
def test_where_all_are_alike_no_time_of_arrival_ranks_higher(head_start):
    tops, percentiles = zip(*(ranked_world(seed, head_start=head_start) for seed in range(30)), strict=True)
    np.testing.assert_allclose(np.bincount(np.ravel(tops) // 600) / np.size(tops), 0.2, atol=0.08)
    np.testing.assert_allclose(np.mean(percentiles, 0).reshape(-1, 30).mean(1), 50, atol=7)


def test_stars_of_every_age_come_first():
    stars, strength = np.linspace(0, 2940, 15).astype(int), np.ones(3000)
    strength[stars] = 5
    found = np.mean([np.isin(stars, ranked_world(seed, strength)[0]) for seed in range(20)], 0)
    assert found.min() >= 0.9


@pytest.mark.parametrize(("participants", "ageing"), [(1_000, 0), (1_000, 1), (12_000, 0.5)])
def test_planted_rates_come_back_with_honest_intervals(workers, participants, ageing):
    gains, means, arrival = world(participants, ageing)
    tested, present = backtest.run_backtest(log_of(history_of(gains, arrival)), GROWTH, workers), arrival < CUT
    knowing_the_truth = backtest.score(means[present, CUT:].sum(axis=1), gains[present, CUT:].sum(axis=1))
    assert max(tested.last_period, tested.total_so_far) < tested.score < knowing_the_truth
    assert tested.score > knowing_the_truth - 0.08
    assert tested.expected_gain == pytest.approx(tested.actual_gain, rel=0.1)
    assert 0.75 < tested.covered / tested.sizeable < 0.9


def test_no_skill_is_claimed_where_all_are_alike(workers):
    gains, _, arrival = world(1_000, ageing=0, spread=0, closed=True)
    tested = backtest.run_backtest(log_of(history_of(gains, arrival)), GROWTH, workers)
    assert tested.score == pytest.approx(0, abs=0.03) and tested.last_period < -0.5


def test_where_all_keep_one_rate_until_they_leave_luck_makes_no_star(workers):
    rng = np.random.default_rng(0)
    arrival = rng.integers(SNAPSHOTS, size=5_000)
    age, stay = np.arange(SNAPSHOTS) - arrival[:, None], rng.exponential(25, (5_000, 1))
    history = history_of(rng.poisson(0.5 * ((age >= 0) & (age < stay))), arrival)
    forecast = backtest.forecast_from(log_of(history), CUT, GROWTH, workers).forecast
    top, outcome = np.argsort(-forecast)[:100], history.gains(CUT)[arrival < CUT]
    assert forecast[top].sum() / forecast.sum() == pytest.approx(outcome[top].sum() / outcome.sum(), rel=0.15)


def test_direction_tells_those_who_go_on_from_those_who_stop(workers):
    # All arrive alike, but half do so by sending edges, and never have another.
    rng = np.random.default_rng(0)
    arrival = np.arange(2_000) % SNAPSHOTS
    age, is_sender = np.arange(SNAPSHOTS) - arrival[:, None], rng.random((2_000, 1)) < 0.5
    received = ~is_sender * (3 * (age == 0) + rng.poisson(0.03 * (age > 0)))
    history = replace(history_of(received, arrival, 3 * is_sender * (age == 0)), ends=("source", "target"))
    with_it, without = (
        backtest.run_backtest(log_of(replace(history, is_directed=each)), GROWTH, workers) for each in (True, False)
    )
    assert with_it.score > without.score + 0.15


@pytest.mark.parametrize("participants", [300, 9_000])
def test_neither_the_future_nor_the_order_of_rows_nor_blocks_matter(workers, participants):
    gains, _, arrival = world(participants)
    log, present = log_of(history_of(gains, arrival)), arrival < CUT
    # Another future: the gains go to others, three times over, and nobody arrives.
    other = gains[present]
    other[:, CUT:] = 3 * other[::-1, CUT:]
    first = backtest.forecast_from(log, CUT, GROWTH, workers)
    second = backtest.forecast_from(log_of(history_of(other[::-1], arrival[present][::-1]), 3), CUT, GROWTH, workers)
    np.testing.assert_allclose(first, np.array(second)[:, ::-1], atol=2e-6)
    tested, outcome = backtest.run_backtest(log, GROWTH, workers), gains[present, CUT:].sum(axis=1)
    assert tested.score == backtest.score(first.forecast, outcome)
    assert tested.last_period == backtest.score(gains[present, 60:CUT].sum(axis=1), outcome)


@pytest.mark.parametrize("seed", range(20))
def test_any_sparse_gains_give_ordered_finite_forecasts(workers, seed):
    rng = np.random.default_rng(seed)
    snapshots = rng.choice([2, 3, SNAPSHOTS])
    arrival = np.append(0, rng.integers(snapshots, size=rng.integers(12)))
    gains = rng.poisson(10 ** rng.uniform(-3, 0), (len(arrival), snapshots)) * rng.integers(1, 1000)
    gains *= np.arange(snapshots) >= arrival[:, None]
    log = log_of(replace(history_of(gains, arrival), is_directed=bool(seed % 2)))
    log, growth = replace(log, edges=rng.integers(1, 100, snapshots)), rng.choice([0.01, 0.25, 1])
    with np.errstate(all="raise", under="ignore"):
        forecast, low, high = backtest.forecast_from(log, snapshots, growth, workers)
        backtest.run_backtest(log, growth, workers)
    assert (low >= 0).all() and (low <= forecast).all() and (forecast <= high).all() and np.isfinite(high).all()
    assert forecast.sum() <= growth * gains.sum() + 1e-4
