from dataclasses import replace

import numpy as np
import pytest
from helpers import add, random_edges

from pinf_tui.comparison import maths as comparison_maths
from pinf_tui.comparison.maths import permute_families
from pinf_tui.comparison.stored import compare
from pinf_tui.core.errors import PinfError
from pinf_tui.core.settings import Settings

FOUR = ["atlas:cit-HepPh", "atlas:cit-HepTh", "atlas:cora", "atlas:dnc-email"]


@pytest.fixture
def computed(monkeypatch):
    """The pairs of curves whose distance is computed."""
    pairs, real = [], comparison_maths.distance
    monkeypatch.setattr(comparison_maths, "distance", lambda *pair: pairs.append(pair) or real(*pair))
    return pairs


def test_a_new_network_costs_one_row_of_distances(session, computed):
    for seed in range(3):
        add(session, f"n{seed}", random_edges(seed))
    compare(session, [], Settings())
    add(session, "a new one", random_edges(9))
    compare(session, [], Settings())
    compare(session, [], Settings())
    assert len(computed) == 3 + 3


@pytest.mark.parametrize("estimator", ["paper", "pooled"])
@pytest.mark.parametrize("measure", ["dtw", "dtw-avg"])
def test_the_atlas_ships_its_distances(session, computed, measure, estimator):
    found = compare(session, [], Settings(estimator=estimator), measure, with_atlas=True)
    assert len(found.names) == 79 and not computed
    curves = [comparison_maths.scaled(each.h) for each in found.analyses]
    expected = [comparison_maths.distance(curves[0], curve, measure) for curve in curves[::10]]
    assert found.distances[0][::10] == pytest.approx(expected)


def test_as_many_clusters_as_asked_for_or_a_refusal(session):
    for name in "abc":
        add(session, name, random_edges(1))
    for count in (1, 2, 3):
        assert len(set(compare(session, [], Settings(), clusters=count).clusters)) == count
    assert compare(session, ["a", "b"], Settings(), clusters=2).clusters == [1, 2]
    with pytest.raises(PinfError, match="at most 2"):
        compare(session, ["a", "b"], Settings(), clusters=3)


def test_within_and_between_leave_out_families(session):
    found = compare(session, FOUR, Settings())
    d = found.distances
    means = found.domain_test.within, found.domain_test.between
    assert means == pytest.approx(((d[0][2] + d[1][2]) / 2, sum(d[3]) / 3))
    assert "3 families are too few" in found.domain_test.sentence()
    clustered = compare(session, FOUR, Settings(), clusters=2)
    assert clustered.domain_test == found.domain_test
    assert clustered.clusters.count(clustered.clusters[clustered.names.index("atlas:dnc-email")]) == 1
    assert compare(session, [*FOUR[:2], FOUR[3]], Settings()).domain_test is None


def families_of_points(seed, effect):
    """Twelve families of near twins in three domains, whose centres are `effect` apart."""
    rng = np.random.default_rng(seed)
    families = np.repeat(np.arange(12), rng.integers(1, 7, 12))
    domains = families % 3
    points = effect * np.eye(3)[domains] + rng.normal(size=(12, 3))[families] + rng.normal(0, 0.1, (len(families), 3))
    return np.linalg.norm(points[:, None] - points, axis=2), list(map(str, domains)), list(map(str, families))


def test_the_domain_test_finds_an_effect_and_is_not_fooled_by_families():
    assert "nearer within domains" in permute_families(*families_of_points(0, effect=4), seed=0).sentence()
    worlds = [families_of_points(seed, effect=0) for seed in range(40)]
    tests = [permute_families(*world, seed=0) for world in worlds]
    assert sum(test.p < 0.05 for test in tests) <= 5 and 0.35 < np.mean([test.p for test in tests]) < 0.65
    assert "could be chance" in max(tests, key=lambda test: test.p).sentence()


def test_comparing_reports_progress_and_can_be_cancelled(session, computed):
    def cancel_half_way(stage, fraction):
        if stage == "comparing by dtw" and fraction >= 0.5:
            raise KeyboardInterrupt

    add(session, "n", random_edges(1))
    with pytest.raises(KeyboardInterrupt):
        compare(replace(session, progress=cancel_half_way), [], Settings(), with_atlas=True)
    assert len(computed) == 40
