"""Each network of the demo shows what its name says."""

from statistics import fmean

import pytest
from helpers import add, random_edges

from pinf_tui.comparison.stored import compare
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse_all
from pinf_tui.datasets import demo
from pinf_tui.prediction.stored import predict


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    session = Session(tmp_path_factory.mktemp("demo") / "home", threads=1)
    for kind, seed in demo.NETWORKS:
        demo.generate(session, kind, seed)
    return session


def test_the_demo_shows_what_was_planted(generated):
    found = {each.network: each for each in analyse_all(generated, [], Settings(), resample=False, with_lifetime=True)}
    verdicts = {name: (each.lifetime.ageing, each.lifetime.cause) for name, each in found.items()}
    assert verdicts == {
        "forum-leaving": ("ages", "leaving"),
        "forum-slowing": ("ages", "slowing"),
        "forum-both": ("ages", "both"),
        "papers-fading-1": ("ages", None),
        "papers-fading-2": ("ages", None),
        "office-closed-1": ("unknown", None),
        "office-closed-2": ("unknown", None),
        "spells-no-ageing": ("burst", None),
        "growth-no-ageing": ("none", None),
    }
    # With room to spare: the cut-offs are a half for those who return, 1.2 for the pace and 1.5 for a fall.
    for name, leaves, slows in [
        ("forum-leaving", True, False),
        ("forum-slowing", False, True),
        ("forum-both", True, True),
        ("spells-no-ageing", False, False),
    ]:
        careers = found[name].lifetime.careers
        assert careers.retention_fall > 2
        assert careers.returns < 0.3 if leaves else careers.returns > 0.7
        assert min(careers.pace_ratios) > 1.7 if slows else max(careers.pace_ratios) < 1.15
    growing = found["growth-no-ageing"]
    assert growing.lifetime.fall < 1.2 and sum(growing.h[0][:40]) > 2 * sum(growing.h[0][200:240])

    predicted = {each.network: each.domain for each in predict(generated, [])}
    assert all(predicted[name] == each.domain for name, each in found.items() if each.domain)
    matrix = compare(generated, [], Settings())
    for place, (domain, distances) in enumerate(zip(matrix.groups, matrix.distances, strict=True)):
        to = {name: [] for name in matrix.groups if name}
        for other, name in enumerate(matrix.groups):
            if name and other != place:
                to[name].append(distances[other])
        assert not domain or min(to, key=lambda name: fmean(to[name])) == domain


def test_an_earlier_demo_is_cleared_but_the_users_networks_stay(session):
    for name in ("synthetic-email-2", "synthetic-mine"):
        add(demo.demo_session(session), name, random_edges(1, 50, 10))
    assert [each.name for each in demo.demo_session(session).workspace.networks()] == ["synthetic-mine"]
