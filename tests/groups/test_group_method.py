"""The permutation tests of groups, on arrays with a known truth."""

from itertools import combinations

import numpy as np
import pytest
from helpers import as_matrix

from pinf_tui.curves.maths.estimators import pooled
from pinf_tui.groups.maths import permutation
from pinf_tui.groups.maths.arrivals import Veterans, arrived_apart, find_veterans
from pinf_tui.groups.maths.curves import chain_ladder, compare_curves
from pinf_tui.groups.maths.gains import compare_gains, trend, winsorised

AGES = 24


def aged(rng, labels, fading=(6, 6), levels=(1, 1)):
    """Arrivals in row order, each with one edge for arriving."""
    arrival = np.linspace(0, AGES * 0.7, len(labels)).astype(int)
    level = rng.lognormal(0, 1, len(labels)) * np.take(levels, labels)
    counts = rng.poisson(level[:, None] * np.exp(-np.arange(AGES) / np.take(fading, labels)[:, None]))
    counts[:, 0] += 1
    return counts * (np.arange(AGES) < AGES - arrival[:, None]), arrival


def curves_of(counts, arrival, labels, rng):
    return compare_curves(as_matrix(counts, arrival)[0], labels, np.zeros(2, bool), np.arange(len(labels)), rng, 1)


def gains_of(gains, labels, rng, *, by_arrival=False, margin=0):
    values = np.stack([gains, gains > np.median(gains)], axis=1)
    return compare_gains(values, labels, np.ones(labels.max() + 1, bool), rng, by_arrival=by_arrival, margin=margin)


@pytest.mark.parametrize("count", [1, 39, 40, 500, 123_457])
def test_strata_keep_the_order_and_are_never_tiny(count):
    strata = permutation.strata(np.arange(count))
    assert np.array_equal(np.concatenate(strata), np.arange(count))
    assert min(map(len, strata)) >= min(count, 20) and len(strata) < 130


@pytest.mark.parametrize("size", [10, 300], ids=["shuffled", "rotated"])
def test_labels_move_only_within_a_stratum_and_evenly(size):
    rng = np.random.default_rng(0)
    labels = np.tile(np.arange(size) < 0.3 * size, 2).astype(int)
    values = np.stack([np.repeat([1, 0], size), np.arange(2 * size) == 0], axis=1)
    sums = permutation.permuted_sums(values, labels, 2, np.split(np.arange(2 * size), 2), 3000, rng)
    assert sums[:, 0].tolist() == [values[labels == label].sum(axis=0).tolist() for label in (0, 1)]
    assert (sums[1, :, 0] == 0.3 * size).all() and (sums.sum(axis=0) == values.sum(axis=0)).all()
    assert sums[1, :, 1].mean() == pytest.approx(0.3, abs=0.03)


def test_a_p_value_agrees_with_listing_every_labelling():
    values, labels = np.array([9, 7, 4, 5, 3, 2, 1, 1]), np.array([1, 1, 1, 0, 0, 0, 0, 0])
    sums = permutation.permuted_sums(values[:, None], labels, 2, [np.arange(8)], 20_000, np.random.default_rng(0))
    exact = np.mean([sum(chosen) >= 20 for chosen in combinations(values, 3)])
    assert permutation.upper_p(sums[1, :, 0]) == pytest.approx(exact, abs=0.005)


def test_holm_by_hand():
    corrected = permutation.holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert corrected == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True)
    assert permutation.holm(np.array([0.03, np.nan, 0.03])) == pytest.approx([0.03, np.nan, 0.03], nan_ok=True)


def test_a_stronger_group_is_found_and_an_earlier_one_is_not():
    rng = np.random.default_rng(1)
    place = np.linspace(0, 1, 6000)
    gains = rng.poisson(rng.lognormal(3 - 2 * place, 0.7))
    early = (place < rng.random(6000)).astype(int)
    by_arrival = gains_of(gains, early, rng, by_arrival=True)
    assert by_arrival.mean[1, 0] > 1.5 * by_arrival.mean[0, 0] and by_arrival.p.min() > 0.05
    assert by_arrival.ratio == pytest.approx(np.ones((2, 2)), abs=0.08)
    assert gains_of(gains, early, rng).p.max() < 0.01
    doubled = gains_of(gains * (1 + early), early, rng, by_arrival=True)
    assert doubled.p.max() < 0.01 and doubled.ratio[:, 0] == pytest.approx([0.5, 2], rel=0.08)


def test_without_a_difference_few_tests_find_one_and_intervals_cover():
    rng = np.random.default_rng(2)
    labellings = [rng.integers(2, size=120) for _ in range(50)]
    gains = [gains_of(rng.geometric(0.1, 120), labels, rng, by_arrival=True) for labels in labellings]
    curves = [curves_of(*aged(rng, labels), labels, rng) for labels in labellings]
    for trials in (gains, curves):
        p = np.array([trial.p.flat[0] for trial in trials])
        assert np.mean(p < 0.05) <= 0.12 and 0.3 < np.mean(p < 0.5) < 0.7
    assert 0.88 < np.mean([(trial.low < 10) & (trial.high > 10) for trial in gains]) < 0.995


def test_another_curve_is_found_and_another_level_is_not():
    rng = np.random.default_rng(3)
    labels = rng.integers(2, size=600)
    assert curves_of(*aged(rng, labels, fading=(6, 3)), labels, rng).p.max() < 0.01
    assert curves_of(*aged(rng, labels, levels=(1, 3)), labels, rng).p.min() > 0.05


def test_a_groups_h_is_its_pooled_fit_and_cosines_use_the_ages_that_both_reach(monkeypatch):
    monkeypatch.setattr("pinf_tui.curves.maths.matrix._PIECE_CELLS", 300)
    rng = np.random.default_rng(4)
    labels = (np.arange(200) >= 100).astype(int)
    counts, arrival = aged(rng, labels)
    found = curves_of(counts, arrival, labels, rng)
    ((_, block),) = as_matrix(counts, arrival)[0].blocks()
    shared = AGES - arrival[100]
    early, late = (pooled.curve(pooled.sums(block, labels == label)) for label in (0, 1))
    assert found.h[0] == pytest.approx(early) and found.h[1] == pytest.approx(late[:shared])
    cosine = early[:shared] @ late[:shared] / np.linalg.norm(early[:shared]) / np.linalg.norm(late)
    assert found.cosine == pytest.approx([cosine, cosine])


def test_with_bins_of_one_age_the_tested_curve_is_the_pooled_one():
    counts, arrival = aged(np.random.default_rng(5), np.zeros(100, int))
    is_observed = np.arange(AGES) < AGES - arrival[:, None]
    ((_, block),) = as_matrix(counts, arrival)[0].blocks()
    binned = chain_ladder(counts.sum(axis=0), (counts.cumsum(axis=1) * is_observed).sum(axis=0))
    assert binned == pytest.approx(pooled.curve(pooled.sums(block)))


def test_an_interval_is_students_for_even_gains_and_reaches_higher_for_skewed_ones():
    def beside_ten_sixes(*gains):
        return gains_of(np.array([*gains, *[6] * 10]), np.repeat([0, 1], [11, 10]), rng)

    rng = np.random.default_rng(0)
    even, skewed = beside_ten_sixes(*range(1, 12)), beside_ten_sixes(*[1] * 8, 2, 5, 51)
    assert (even.low[0], even.high[0]) == pytest.approx((6 - 2.228, 6 + 2.228), abs=0.04)
    assert skewed.mean[0, 0] == 6 and skewed.high[0] > 25 and skewed.low[0] >= 0


def test_a_small_group_without_a_hub_still_covers_the_true_mean():
    # One in ten is a hub, so a third of all groups of ten have none, and their own gains have no spread.
    gains, labels = np.tile([1] * 9 + [91], 40), np.zeros(400, int)
    labels[np.flatnonzero(gains == 1)[:10]] = 1
    found = gains_of(gains, labels, np.random.default_rng(0))
    assert found.mean[1, 0] == 1 and found.high[1] == pytest.approx(10, rel=0.05)


def test_a_group_without_gains_has_the_poisson_limit():
    found = gains_of(np.zeros(200, int), np.repeat([0, 1], 100), np.random.default_rng(0))
    assert found.high == pytest.approx([0.0369, 0.0369], abs=1e-4) and (found.p == 1).all()


def test_a_strong_group_among_sparse_gains_keeps_a_narrow_interval():
    gains, labels = np.tile([0] * 9 + [10], 40), np.zeros(400, int)
    gains[:10], labels[:10] = 20, 1
    found = gains_of(gains, labels, np.random.default_rng(0))
    assert found.high[1] == pytest.approx(20 + gains.mean(), abs=0.1)


def test_two_cohorts_get_the_p_of_one_plain_permutation_test():
    rng = np.random.default_rng(0)
    gains, labels = rng.pareto(2.5, 3000).round(), np.repeat([0, 1], 1500)
    gains[:1500] += rng.random(1500) < 0.05
    sums = np.array([rng.permutation(gains)[:1500].sum() for _ in range(4000)])
    plain = 2 * min(np.mean(sums >= gains[:1500].sum()), np.mean(sums <= gains[:1500].sum()))
    assert 0.06 < plain < 0.4 and gains_of(gains, labels, rng).p[:, 0] == pytest.approx([plain, plain], abs=0.03)


def test_the_trend_of_a_share_by_hand():
    # Cochran-Armitage for 10, 20 and 30 of 50: T = 20, and its variance is 0.4 × 0.6 × 100 × 150 / 149, so z = 4.069.
    values = np.concatenate([np.arange(50) < count for count in (10, 20, 30)]).astype(float)
    scores = np.repeat([0, 1, 2], 50)
    rising, falling = trend(values, scores), trend(values, -scores)
    assert rising.p == pytest.approx(4.72e-5, rel=0.01) == falling.p and rising.rises and not falling.rises
    # A margin of half the mean takes away half of the rise, so z = 2.034.
    assert trend(values, scores, margin=0.5).p == pytest.approx(0.0419, rel=0.01)
    assert trend(values, -scores, margin=0.5) == falling and trend(np.arange(150) < 9, scores) is None


def test_one_hub_neither_hides_a_trend_nor_do_rare_gains():
    scores = np.repeat([0, 1], 500)
    gains = np.random.default_rng(0).poisson(np.where(scores, 3, 5))
    gains[-1] = 5000
    assert not trend(gains, scores).is_shown
    assert trend(winsorised(gains), scores).is_shown and not trend(winsorised(gains), scores).rises
    assert trend(winsorised((np.arange(1000) < 20).astype(int)), scores).is_shown


def test_a_margin_excuses_a_small_rise_but_no_fall():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 2000)
    slight, steep = (rng.poisson(np.where(labels, level, 100)) for level in (108, 114))
    p = [gains_of(gains, labels, rng, margin=0.1).p[0, 0] for gains in (slight, slight[::-1], steep)]
    assert p[0] > 0.5 and max(p[1:]) < 0.01


def test_veterans_are_an_excess_of_early_arrivals():
    def veterans(*extra, first_date=None):
        births = np.sort(np.concatenate([np.arange(0, 1000), *extra]))
        return find_veterans(births, span=1000, step=1, opening=50, first_date=first_date)

    assert veterans() == veterans(np.arange(0, 300, 7)) == Veterans(50, 0)
    assert veterans(np.arange(0, 200, 2)) == Veterans(200 - 1, 0)
    assert veterans(np.repeat(np.arange(100, 400), 3)) == Veterans(50, 0)
    crowd = np.repeat(np.arange(150), 3)
    assert veterans(crowd) == Veterans(300, 0.1)
    assert veterans(crowd, first_date=200).until == 150 and veterans(crowd, first_date=100).until == 300


def test_a_group_arrived_apart_at_any_size_unless_others_came_among_it():
    rng = np.random.default_rng(0)
    for count in (40, 100_000):
        late = np.arange(count) >= 0.3 * count
        assert arrived_apart(late.astype(int), 2).all()
        assert arrived_apart(late * rng.integers(1, 3, count), 3).tolist() == [True, False, False]
        assert not arrived_apart((rng.random(count) < np.linspace(0, 1, count)).astype(int), 2).any()
