import subprocess
import sys

import numpy as np
import pytest
from helpers import add, random_edges

from pinf_tui import atlas
from pinf_tui.method import synthetic
from pinf_tui.model.errors import PinfError
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.comparison import compare
from pinf_tui.workflows.prediction import evaluate, predict


def generated(kind, seed):
    return list(zip(*(column.tolist() for column in synthetic.generate(kind, seed)), strict=True))


def test_accuracy_with_families_held_out(session):
    right = {each.way: each.right for each in evaluate(session)}
    assert right["model"] >= 25 and right["dtw"] == 13


def test_one_file_in_an_empty_workspace_gets_an_answer(cli, session):
    add(session, "papers", generated("citation", 1))
    shown = cli("predict").stdout
    assert "papers: citation" in shown and "What decided it" in shown and "nearest known" in shown
    assert "model: " in cli("atlas", "evaluate").stdout


@pytest.mark.parametrize("by", ["model", "dtw"])
def test_own_labels_vote_but_never_on_themselves_or_their_family(session, by):
    add(session, "one", random_edges(1, 3000, 60), domain="mine", family="f")
    add(session, "copy", random_edges(1, 3000, 60), domain="mine")
    add(session, "sibling", random_edges(2, 4000, 60), domain="mine", family="f")
    add(session, "stranger", random_edges(3, 3500, 60))
    one, stranger = predict(session, ["one", "stranger"], by)
    assert "mine" not in one.scores and sorted(one.held_out) == ["copy", "sibling"]
    assert stranger.domain == "mine" and sum(stranger.scores.values()) == pytest.approx(1)


def test_a_network_unlike_all_others_is_called_so(session):
    add(session, "loops", [(step % 2, step % 2, step // 400) for step in range(20_000)])
    assert predict(session, ["loops"])[0].is_unusual
    assert np.mean([each.is_unusual for each in predict(session, list(atlas.entries()))]) < 0.3


def test_too_small_a_network_is_refused(session):
    add(session, "tiny", random_edges(1, 50))
    with pytest.raises(PinfError, match="at least 400"):
        predict(session, ["tiny"])


def test_within_and_between_leave_out_families(session):
    names = ["atlas:cit-HepPh", "atlas:cit-HepTh", "atlas:cora", "atlas:dnc-email"]
    found = compare(session, names, Settings())
    d = found.distances
    assert found.within_and_between() == pytest.approx(((d[0][2] + d[1][2]) / 2, sum(d[3]) / 3))
    clustered = compare(session, names, Settings(), clusters=2)
    assert clustered.clusters.count(clustered.clusters[clustered.names.index("atlas:dnc-email")]) == 1


@pytest.mark.parametrize("domain", [None, "social"])
def test_a_copy_in_the_family_keeps_the_originals_family_from_voting(session, domain):
    edges = random_edges(1, 3000, 60)
    add(session, "original", edges, domain="mine", family="theirs")
    add(session, "cousin", random_edges(2, 5000, 90), domain="mine", family="theirs")
    add(session, "copy", edges, domain=domain, family="ours")
    add(session, "part", edges[:2000], family="ours")
    [found] = predict(session, ["part"])
    assert "mine" not in found.scores and {"original", "cousin"} <= set(found.held_out)


def test_as_many_clusters_as_asked_for_or_a_refusal(session):
    for name in "abc":
        add(session, name, random_edges(1))
    for count in (1, 2, 3):
        assert len(set(compare(session, [], Settings(), clusters=count).clusters)) == count
    assert compare(session, ["a", "b"], Settings(), clusters=2).clusters == [1, 2]
    with pytest.raises(PinfError, match="at most 2"):
        compare(session, ["a", "b"], Settings(), clusters=3)


def test_the_workflows_load_no_heavy_library():
    code = "import sys; from pinf_tui.workflows import comparison, prediction, reference; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "duckdb", "sklearn"} & set(loaded)
