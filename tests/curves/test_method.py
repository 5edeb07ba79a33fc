import numpy as np
import pytest
from helpers import as_matrix, bump, draw_counts
from sklearn.decomposition import NMF

from pinf_tui.comparison import maths as comparison_maths
from pinf_tui.core.errors import PinfError
from pinf_tui.core.settings import Settings
from pinf_tui.core.workers import start_workers
from pinf_tui.curves.maths import resampling
from pinf_tui.curves.maths.estimators import paper, pooled
from pinf_tui.curves.maths.one_role import OneRole
from pinf_tui.curves.maths.resampling import cosines, matched
from pinf_tui.curves.maths.roles import Roles, squared_error
from pinf_tui.curves.result import Analysis, Curve, Fit, Stability

AGES = 60
DECAY = np.exp(-np.arange(AGES) / 8) / np.exp(-np.arange(AGES) / 8).sum()


@pytest.fixture
def workers():
    with start_workers(2, lambda *_: None) as started:
        yield started


def sparse_counts(seed, participants=400):
    """Both light and heavy rows."""
    rng = np.random.default_rng(seed)
    arrival = rng.integers(AGES, size=participants)
    counts = rng.poisson(rng.pareto(1, (participants, 1)) * 0.2, (participants, AGES))
    counts[:, 0] += 1
    return counts * (np.arange(AGES) < AGES - arrival[:, None]), arrival


def fit(matrix, seed, workers):
    fitted = OneRole(matrix, seed, workers).fit()
    return (
        fitted.curves,
        {name: weigh(*next(matrix.blocks())) for name, weigh in fitted.weights.items()},
        fitted.obstacles,
    )


def resampled(refit, curves, workers, method="folds", rho=5):
    return resampling.resample(
        refit, {name: np.array(each.h) for name, each in curves.items()}, method, (rho,), workers
    )


def leading(rows):
    h = np.abs(np.linalg.svd(rows, full_matrices=False)[2][0])
    return h / h.sum()


def chain_ladder(counts, arrival):
    cumulative = counts.cumsum(axis=1)
    reached = np.ones(AGES)
    for age in range(AGES - 1, 0, -1):
        seen = cumulative[arrival < AGES - age]
        reached[age - 1] = reached[age] * (seen[:, age - 1].sum() / seen[:, age].sum() if seen[:, age].any() else 1)
    return np.diff(reached, prepend=0), counts.sum(axis=1) / reached[AGES - 1 - arrival]


@pytest.mark.parametrize("seed", range(4))
def test_one_role_equals_converged_nmf(seed, workers):
    matrix, dense = as_matrix(*sparse_counts(seed))
    curves, w, _ = fit(matrix, seed, workers)
    model = NMF(1, init="random", random_state=seed, tol=1e-13, max_iter=5000)
    their_w, their_h = model.fit_transform(dense), model.components_
    assert np.abs(curves["paper"].h - their_h / their_h.sum()).sum() < 1e-8
    np.testing.assert_allclose(w["paper"], their_w * their_h.sum(), rtol=1e-6)
    assert curves["paper"].explained == pytest.approx(1 - model.reconstruction_err_**2 / (dense**2).sum())
    assert curves["paper"].is_unique


@pytest.mark.parametrize("seed", range(4))
def test_pooled_equals_the_literal_chain_ladder(seed, workers):
    counts, arrival = sparse_counts(seed)
    curves, w, _ = fit(as_matrix(counts, arrival)[0], 0, workers)
    expected_h, expected_w = chain_ladder(counts, arrival)
    np.testing.assert_allclose(curves["pooled"].h[0], expected_h, atol=1e-12)
    np.testing.assert_allclose(w["pooled"][:, 0], expected_w)


@pytest.mark.parametrize(("method", "rho"), [("folds", 5), ("folds", 20), ("folds", 7), ("bootstrap", 5)])
def test_uniqueness_equals_refitting_each_subset(method, rho, workers):
    counts, arrival = sparse_counts(9)
    matrix, dense = as_matrix(counts, arrival)
    fitter = OneRole(matrix, 3, workers)
    found = resampled(fitter.refit, fitter.fit().curves, workers, method, rho)
    kind = resampling.Bootstrap if method == "bootstrap" else resampling.WithoutFold
    drawn = [
        np.repeat(np.arange(len(dense)), fitter.draws.row_weights(kind(rho, draw)).astype(int)) for draw in range(rho)
    ]
    assert all(abs(len(rows) - len(dense) * (1 - 1 / rho)) <= 1 for rows in drawn)
    fits = {
        "paper": lambda rows: leading(dense[rows]),
        "pooled": lambda rows: chain_ladder(counts[rows], arrival[rows])[0],
    }
    for name, literal_fit in fits.items():
        whole, refits = literal_fit(slice(None)), np.array([literal_fit(rows) for rows in drawn])
        row = found[name].uniqueness[0]
        assert row.l1 == pytest.approx(np.abs(refits - whole).sum(axis=1).mean() / AGES)
        assert row.l2 == pytest.approx(np.linalg.norm(refits - whole, axis=1).mean() / AGES)
        assert row.cosine == pytest.approx(cosines(refits, whole).mean())


@pytest.mark.parametrize("planted", [DECAY, bump(AGES, 15, 6), np.full(AGES, 1 / AGES)])
def test_a_planted_curve_comes_back(planted, workers):
    matrix, _ = as_matrix(*draw_counts(np.random.default_rng(1), lambda _: planted, 600))
    fitter = OneRole(matrix, 0, workers)
    curves = fitter.fit().curves
    assert np.abs(curves["pooled"].h[0] - planted).sum() < 0.1
    assert cosines(np.array(curves["paper"].h[0]), planted) > 0.98
    band = resampled(fitter.refit, curves, workers)["pooled"]
    assert band.split_half > 0.98 and curves["pooled"].early_late > 0.98
    assert np.mean((band.low[0] <= planted + 1e-6) & (planted <= np.add(band.high[0], 1e-6))) > 0.75


def test_early_and_late_arrivals_that_differ_are_reported(workers):
    counts, arrival = draw_counts(np.random.default_rng(2), lambda row: bump(AGES, 3 if row < 300 else 14, 3), 600, 0.5)
    fitter = OneRole(as_matrix(counts, arrival)[0], 0, workers)
    curves = fitter.fit().curves
    analysis = Analysis(
        "n", "", "", Settings(), Fit(curves, 600, 1, [], 0.1, 0), resampled(fitter.refit, curves, workers)
    )
    assert analysis.verdict("pooled") == "stable; early and late arrivals differ"
    assert "early and late arrivals differ" in analysis.verdict("paper")


def test_three_planted_roles_come_back(workers):
    planted = np.array([bump(AGES, centre, 3) for centre in (2, 12, 24)])
    matrix, dense = as_matrix(*draw_counts(np.random.default_rng(3), lambda row: planted[row % 3], 450, 0.5))
    roles = Roles(matrix, 0, workers)
    fitted = roles.fit(3)
    curve, w = fitted.curves["paper"], fitted.weights["paper"](*next(matrix.blocks()))
    h = np.array(curve.h)
    assert cosines(planted, matched(planted, h)).min() > 0.95
    assert curve.shares == sorted(curve.shares, reverse=True)
    assert all(len(set(w[kind::3].argmax(axis=1))) == 1 for kind in range(3))
    theirs = NMF(3, init="nndsvda", tol=1e-10, max_iter=5000, random_state=0).fit(dense).reconstruction_err_ ** 2
    assert squared_error(roles.rows, w, h) <= theirs * (1 + 1e-5)
    assert resampled(roles.refitter(3), fitted.curves, workers)["paper"].split_half > 0.95


def test_more_roles_than_the_rank_are_refused(workers):
    matrix, _ = as_matrix(np.array([[1, 0, 0], [2, 0, 0], [1, 1, 0]]), np.zeros(3, int))
    with pytest.raises(PinfError, match="1 to 2 roles"):
        Roles(matrix, 0, workers).fit(3)


def test_equal_eigenvalues_are_not_unique():
    gram = np.diag([2.0, 2.0, 1.0])
    np.testing.assert_allclose(paper.curve(gram), [0.5, 0.5, 0], atol=1e-12)
    assert not paper.figures(gram, paper.curve(gram), [np.ones((2, 1))])["is_unique"]


def test_pooled_gives_a_reason_in_place_of_infinite_weight(workers):
    matrix, _ = as_matrix(np.array([[0, 0, 4], [3, 0, 0]]), np.array([0, 2]))
    curves, _, reasons = fit(matrix, 0, workers)
    assert list(curves) == ["paper"] and "infinite" in reasons["pooled"]
    assert not pooled.curve(np.zeros((2, 5))).any()


@pytest.mark.parametrize(("agreement", "grade"), [(0.95, "stable"), (0.8, "fairly stable"), (0.79, "unstable")])
def test_verdict_cut_offs(agreement, grade):
    fit = Fit({"paper": Curve([[0.5, 0.3, 0.2]], [1], 0.9)}, 9, 9, [], 0.6, 0)
    analysis = Analysis("n", "", "", Settings(), fit, {"paper": Stability([], agreement, [], [])})
    assert analysis.verdict("paper") == f"{grade}; age is mostly calendar time (try --burn-in 20)"


def test_half_life():
    assert Curve([[0.25, 0.25, 0.2, 0.2, 0.1]], [1], None).half_life() == 1
    assert not Curve([[0.01] * 100], [1], None).decays()


def test_distances_worked_by_hand():
    a, b = np.array([[2.0, 1, 1]]), np.array([[1.0, 0, 2]])
    assert comparison_maths.distance(a, b, "dtw") == pytest.approx(3**0.5)
    assert comparison_maths.distance(a, b, "euclidean") == pytest.approx(3**0.5)
    assert comparison_maths.distance(a, b, "cosine") == pytest.approx(1 - 4 / 30**0.5)
    assert not comparison_maths.scaled(np.full(4, 0.25)).any()


def test_roles_are_matched_before_networks_are_compared():
    roles = comparison_maths.scaled(np.array([DECAY, bump(AGES, 20, 4)]))
    assert comparison_maths.distance(roles, roles[::-1].copy(), "dtw") == 0


def test_clusters_follow_the_gaps():
    points = np.array([0, 10, 0.1, 10.2, 0.3, 20])
    order, labels = comparison_maths.clustered(np.abs(points[:, None] - points), None)
    groups = {frozenset(place for place, own in zip(order, labels, strict=True) if own == label) for label in labels}
    assert groups == {frozenset({0, 2, 4}), frozenset({1, 3}), frozenset({5})}
