import subprocess
import sys

import numpy as np
import pytest
from helpers import add, random_edges, read
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge

from pinf_tui.core import atlas
from pinf_tui.core.errors import PinfError
from pinf_tui.curves.stored import shipped_analysis
from pinf_tui.datasets import synthetic
from pinf_tui.prediction.compute import as_known
from pinf_tui.prediction.maths import domains
from pinf_tui.prediction.maths.domains import DomainModel, Known, nested
from pinf_tui.prediction.profiles import Profile
from pinf_tui.prediction.result import WAYS, Calibration, Variant
from pinf_tui.prediction.stored import evaluate, predict


def generated(kind, seed):
    return list(zip(*(column.tolist() for column in synthetic.generate(kind, seed)), strict=True))


def test_accuracy_with_families_held_out(session):
    model, dtw = evaluate(session)
    assert len(model.outcomes) == 79
    assert model.right >= 60 and model.covered >= 68 and model.mean_candidates <= 2.2
    assert dtw.right < 40 and dtw.covered >= 68 and dtw.mean_candidates > 4


def test_the_shipped_choices_are_those_of_todays_model_and_unknown_domains_stand_out():
    known, shipped = (
        as_known(list(map(Profile.of_entry, atlas.entries().values()))),
        Calibration.from_json(atlas.calibration()),
    )
    assert domains.choose(known) == (shipped.variant, pytest.approx(shipped.least_scores["model"]))
    usual, foreign = (domains.gaps(known, groups) for groups in (known.families, known.domains))
    assert np.mean(usual > shipped.widest_usual_gap + 1e-6) <= 0.1 and np.mean(foreign[:, None] > usual) > 0.7


def score_on_families_of_twins(seed, effect):
    """The share right and the mean number of candidates, for three domains whose centres are `effect` apart."""
    rng = np.random.default_rng(seed)
    families = np.repeat(np.arange(15), 3)
    domains = families % 3
    points = effect * np.eye(6)[domains] + rng.normal(size=(15, 6))[families] + rng.normal(0, 0.05, (45, 6))
    known = Known.of(points, points, list(map(str, domains)), families.tolist())
    [answers] = nested(known, [points], lambda _done: None)
    return np.mean([answer[0] for answer in answers] == domains), np.mean(list(map(len, answers)))


def test_domains_are_found_where_they_exist_and_twins_cannot_fake_them():
    right, size = score_on_families_of_twins(0, effect=5)
    assert right > 0.9 and size < 1.1
    right, size = np.mean([score_on_families_of_twins(seed, effect=0) for seed in range(5)], axis=0)
    assert right < 0.45 and size > 2.3


def test_one_file_gets_an_answer_and_a_repeat_loads_no_heavy_library(cli, session):
    add(session, "papers", generated("citation", 1))
    shown = cli("predict").stdout
    assert shown.startswith("papers: citation") and "Why citation rather than" in shown
    assert "ages; gains halve by" in shown and all(shipped_analysis(name).lifetime for name in atlas.entries())
    assert shown.index("nearest known") < shown.index("In common with atlas:") < shown.index("Not used: ")
    best, *_, worst = cli("export", "predictions").rows()
    assert (best["domain"], best["candidate"], worst["candidate"]) == ("citation", "yes", "no")
    code = """if True:
        import sys
        import pinf_tui.comparison.stored
        from pinf_tui.core import session
        from pinf_tui.prediction import stored as prediction
        print(prediction.predict(session.Session(), [])[0].domain, *sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert loaded[0] == "citation" and not {"numpy", "duckdb", "sklearn"} & set(loaded)


@pytest.mark.parametrize("by", WAYS)
def test_own_labels_vote_but_never_on_themselves_or_their_family(session, by):
    edges = random_edges(1, 3000, 60)
    add(session, "one", edges, domain="mine", family="f")
    add(session, "copy", edges + [(b, a, time) for a, b, time in edges], domain="mine")
    add(session, "sibling", random_edges(2, 4000, 60), domain="mine", family="f")
    add(session, "stranger", random_edges(3, 3500, 60))
    one, stranger = predict(session, ["one", "stranger"], by)
    assert "mine" not in one.scores and sorted(one.held_out) == ["copy", "sibling"]
    assert stranger.domain == "mine" and sum(stranger.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize("domain", [None, "social"])
def test_a_copy_in_the_family_keeps_the_originals_family_from_voting(session, domain):
    edges = random_edges(1, 3000, 60)
    add(session, "original", edges, domain="mine", family="theirs")
    add(session, "cousin", random_edges(2, 5000, 90), domain="mine", family="theirs")
    add(session, "copy", edges[:-10], domain=domain, family="ours")
    add(session, "part", edges[:2000], family="ours")
    [found] = predict(session, ["part"])
    assert "mine" not in found.scores and {"original", "cousin"} <= set(found.held_out)


def test_a_copy_with_coarser_times_does_not_vote(session):
    edges = random_edges(1, 2000, 90)
    add(session, "original", edges, domain="mine")
    add(session, "coarse", [(a, b, time // 50) for a, b, time in edges])
    assert predict(session, ["coarse"])[0].held_out == ["original"]


def test_strangers_of_one_size_with_flat_curves_are_no_copies(session):
    for seed, name in enumerate(["one", "other"]):
        rng = np.random.default_rng(seed)
        appeal = rng.dirichlet(np.full(12, 8))
        ends = rng.choice(12, (2, 20_000), p=appeal).tolist()
        add(session, name, list(zip(*ends, range(20_000), strict=True)), domain="mine")
    [found] = predict(session, ["one"])
    assert not found.held_out and (found.nearest[0].network, found.nearest[0].lifetime) == ("other", "unknown")


def test_no_words_about_repeats_where_there_are_hardly_any(session):
    assert not any(
        "replies" in words for each in predict(session, ["atlas:cora"])[0].nearest for words in each.in_common
    )
    assert "many replies" in predict(session, ["atlas:list-r-devel"])[0].nearest[0].in_common


def test_a_stored_prediction_follows_names_and_labels(session):
    add(session, "target", random_edges(1, 3000, 60))
    add(session, "other", random_edges(2, 4000, 60))
    before = predict(session, ["target"])
    assert predict(session, ["target"]) == before and "mine" not in before[0].scores
    session.workspace.update("other", domain="mine")
    assert predict(session, ["target"])[0].domain == "mine"
    session.workspace.update("target", name="renamed")
    assert predict(session, ["renamed"])[0].network == "renamed"
    session.workspace.update("other", family="f")
    session.workspace.update("renamed", family="f")
    assert predict(session, ["renamed"])[0].held_out == ["other"]


@pytest.mark.parametrize(
    "edges",
    [[(0, 1, step) for step in range(500)], [(0, step, 7 + step // 499) for step in range(1, 501)]],
    ids=["one pair", "a star"],
)
def test_a_network_unlike_all_others_is_called_so(session, edges):
    add(session, "odd", edges)
    [found] = predict(session, ["odd"])
    assert found.is_unusual and sum(found.scores.values()) == pytest.approx(1)


def test_a_network_with_too_little_to_go_on_is_refused(session):
    add(session, "tiny", random_edges(1, 50))
    add(session, "loops", [(step % 2, step % 2, step) for step in range(500)], domain="mine")
    with pytest.raises(PinfError, match="at least 400"):
        predict(session, ["tiny"])
    read(session, "user,time\n" + "".join(f"u{step % 7},{step}\n" for step in range(50)), no_target=True)
    for name in ("loops", "n"):
        with pytest.raises(PinfError, match=r"needs a graph.*activity log"):
            predict(session, [name])
    assert "mine" not in predict(session, ["atlas:cora"])[0].scores


def test_a_family_counts_once_and_a_domain_by_the_root_of_its_families():
    """Domain a has one family of two networks, and b has four families of one: 1/2 each, and 1/sqrt(4) each.

    Domain c has a family of three and one of one: 1/3 and 1, both over sqrt(2).
    """
    points = np.zeros((10, 1))
    known = Known.of(points, points, list("aabbbbcccc"), [0, 0, 1, 2, 3, 4, 5, 5, 5, 6])
    by_hand = np.array([*[1 / 2] * 6, *[1 / 3 / 2**0.5] * 3, 1 / 2**0.5])
    assert domains._family_weights(known) == pytest.approx(by_hand / by_hand.mean())


def test_both_models_equal_scikit_learns_and_twins_add_nothing():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], 8)
    points = rng.normal(size=(24, 4)) + np.eye(4)[labels]
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    asked, variants = points[:5] / 2, [Variant(0, 0), Variant(0, 1)]

    def scores(rows):
        return DomainModel(Known.of(points[rows], points[rows], labels[rows].astype(str), list(rows))).scores(
            asked, variants
        )

    linear, kernel = scores(np.arange(24))
    discriminants = LinearDiscriminantAnalysis(solver="lsqr").fit(points, labels).decision_function(asked)
    assert linear == pytest.approx(softmax(discriminants / 4, axis=1))
    ridge = KernelRidge(alpha=0.1, kernel="rbf", gamma=1 / 8).fit(points, np.eye(3)[labels])
    assert kernel == pytest.approx(softmax(7 * ridge.predict(asked), axis=1))
    assert scores(np.array([*range(24), 0, 0, 0]))[0] == pytest.approx(linear)


def test_the_order_of_an_undirected_edges_ends_has_no_say(session):
    scores = []
    for order in (tuple, sorted):
        lines = ("{} {} 1 {}\n".format(*order((a + 1, b + 1)), time) for a, b, time in random_edges(1, 3000, 60))
        read(session, "% sym positive\n" + "".join(lines), "out.n")
        scores.append(predict(session, ["n"])[0].scores)
    assert scores[0] == pytest.approx(scores[1])
