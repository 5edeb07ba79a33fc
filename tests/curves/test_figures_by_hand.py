"""Each reported figure, on input small enough to work out on paper."""

import numpy as np
import pytest
from helpers import add, exported

from pinf_tui.core.keys import Kind, key
from pinf_tui.core.settings import Settings, Stage
from pinf_tui.curves.maths import resampling
from pinf_tui.curves.result import RoleScore, suggested_roles
from pinf_tui.curves.stored import analyse

# In two snapshots, a and b arrive in the first with n = 2, and c in the second with n = 3.
# Gains by age: a (2, 2), b (2, 0), c (2, -). So M* has the rows (1, 1), (1, 0) and (2/3, 0).
EDGES = [("a", "b", 1), ("a", "b", 2), ("a", "c", 2), ("a", "c", 3)]


def test_the_summary(session):
    add(session, "n", EDGES)
    (paper,), (pooled,) = (exported(session, "summary", snapshots=2, estimator=each) for each in ("paper", "pooled"))
    # G = [[22/9, 1], [1, 1]] has the trace 31/9 and the determinant 13/9.
    largest = (31 + 493**0.5) / 18
    second_age = 1 / (largest - 1)
    squares = np.array([1 + second_age, 1, 2 / 3]) ** 2
    assert float(paper["explained"]) == pytest.approx(largest / (31 / 9))
    assert float(paper["effective_participants"]) == pytest.approx(squares.sum() ** 2 / (squares**2).sum())
    assert float(paper["opening_share"]) == 6 / 8
    assert (paper["peak_age"], paper["half_life"], paper["tie_share"], paper["role_shares"]) == ("0", "0", "1.0", "1.0")
    assert (pooled["explained"], pooled["early_late"]) == ("", "1.0")


def test_the_pooled_curve_and_weights(session):
    add(session, "n", EDGES)
    curve = exported(session, "curves", snapshots=2, estimator="pooled")
    assert [(float(row["h"]), row["observed"]) for row in curve] == [
        (pytest.approx(4 / 6), "3"),
        (pytest.approx(2 / 6), "2"),
    ]
    weights = exported(session, "weights", snapshots=2, estimator="pooled")
    assert {row["participant"]: float(row["w"]) for row in weights} == pytest.approx({"a": 4, "b": 2, "c": 3})


def test_the_opening_is_the_first_twentieth_of_the_snapshots(session):
    add(session, "n", [(time, time, time) for time in range(40)])
    assert analyse(session, "n", Settings(40)).fit.opening_share == 2 / 40


def test_the_share_of_gains(session):
    """The star's centre rises to a betweenness of 3, and falls to 2 when two of its leaves are linked."""
    add(session, "n", [("o", "a", 1), ("o", "b", 2), ("o", "c", 3), ("a", "b", 4)])
    assert analyse(session, "n", Settings(4, influence="betweenness")).fit.gains_share == 3 / 4


def test_the_band_split_half_and_uniqueness():
    halves = [np.array([[share, 1 - share]]) for share in np.linspace(0, 1, 21)]
    whole = np.array([[0.5, 0.5]])
    band = resampling.stability(whole, {2: [np.array([[1.0, 0]]), whole]}, [*halves, *halves])
    assert (band.low, band.high) == ([pytest.approx([0.05, 0.05])], [pytest.approx([0.95, 0.95])])
    (row,) = band.uniqueness
    assert (row.l1, row.l2, row.cosine) == pytest.approx((1 / 4, 0.5**0.5 / 4, (1 + 0.5**0.5) / 2))
    assert resampling.split_half([np.array([h]) for h in ([3, 4], [4, 3], [1, 0], [0, 1])]) == pytest.approx(
        24 / 25 / 2
    )


@pytest.mark.parametrize(
    ("scan", "suggested"),
    [
        ([(0.3, 1), (0.5, 0.9), (0.6, 0.85), (0.62, 0.9)], 3),
        ([(0.3, 1), (0.5, 0.7)], 1),
        ([(0.3, 1), (0.34, 0.9), (0.39, 0.9)], 1),
        ([(0.3, 1), (0.34, 0.9), (0.41, 0.9)], 3),
    ],
)
def test_suggested_roles(scan, suggested):
    assert suggested_roles([RoleScore(roles, *figures, []) for roles, figures in enumerate(scan, 1)]) == suggested


def test_a_key_covers_just_the_settings_that_can_change_its_result():
    def same(kind, **settings):
        return key(kind, Settings(**settings)) == key(kind, Settings())

    assert same(Kind.FIT, seed=1, estimator="pooled", exact=True, rho=[3]) and not same(Kind.STABILITY, seed=1)
    assert same(Kind.SNAPSHOTS, influence="pagerank", burn_in=2, roles=2) and not same(Kind.CELLS, burn_in=2)
    for random_fit in ({"roles": 2}, {"influence": "betweenness"}):
        assert key(Kind.FIT, Settings(**random_fit)) != key(Kind.FIT, Settings(seed=1, **random_fit))
    assert Settings(50, split="year", ties="split").changed(Stage.ALL) == {"split": "year"}
