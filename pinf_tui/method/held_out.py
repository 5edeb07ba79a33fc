"""Choosing a model and its cut-offs by holding out families, and scoring that whole procedure the same way."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pinf_tui.method.domains import DomainModel, Known, nearest_scores
from pinf_tui.method.matrix import Array
from pinf_tui.model.prediction import COVERAGE, Variant

VARIANTS = [Variant(shrinkage, kernel) for kernel in (0.0, 0.5) for shrinkage in (0.1, 0.2, 0.4)] + [Variant(0.1, 1.0)]


def folds(known: Known) -> Iterator[tuple[Array, Known]]:
    """The members of each family in turn, and all the other networks."""
    for family in np.unique(known.families):
        members = known.families == family
        yield members, known.only(~members)


def choose(known: Known) -> tuple[Variant, float]:
    """The variant with the best Brier score on held-out families, and the least score of a candidate under it."""
    scores = np.empty((len(VARIANTS), len(known.domains), len(known.domain_names)))
    for members, others in folds(known):
        scores[:, members] = DomainModel(others).scores(known.questions[members], VARIANTS)
    truth = np.eye(len(known.domain_names))[known.domains]
    best = int(np.argmin(((scores - truth) ** 2).sum(axis=(1, 2))))
    return VARIANTS[best], least_score(scores[best], known)


def nested(known: Known, writings: Sequence[Array], progress: Callable[[float], None]) -> list[list[list[int]]]:
    """The candidates for each writing of the questions and each network. No choice has seen that network's family."""
    answers: list[dict[int, list[int]]] = [{} for _ in writings]
    for members, others in folds(known):
        progress(len(answers[0]) / len(members))
        variant, least = choose(others)
        model = DomainModel(others)
        for found, questions in zip(answers, writings, strict=True):
            for index, scores in zip(
                np.flatnonzero(members).tolist(), model.scores(questions[members], [variant])[0], strict=True
            ):
                found[index] = candidates(scores, least)
    return [[found[index] for index in sorted(found)] for found in answers]


def nested_nearest(known: Known, distances: Array) -> list[list[int]]:
    """The same for the paper's way."""
    found = {}
    for members, others in folds(known):
        least = least_score_of_nearest(others, distances[~members][:, ~members])
        for index in np.flatnonzero(members).tolist():
            found[index] = candidates(nearest_scores(distances[index, ~members], others), least)
    return [found[index] for index in sorted(found)]


def least_score_of_nearest(known: Known, distances: Array) -> float:
    """`distances` is of shape (networks, networks)."""
    scores = np.empty((len(known.domains), len(known.domain_names)))
    for members, others in folds(known):
        scores[members] = [nearest_scores(row[~members], others) for row in distances[members]]
    return least_score(scores, known)


def least_score(scores: Array, known: Known) -> float:
    """The highest cut-off that the true domain reaches for COVERAGE of the networks."""
    return -_upper_bound(-scores[np.arange(len(scores)), known.domains])


def candidates(scores: Array, least: float) -> list[int]:
    """Best first, and never none."""
    best, *rest = np.argsort(-scores, kind="stable").tolist()
    return [best, *(domain for domain in rest if scores[domain] >= least and scores[domain] > 0)]


def gaps(known: Known, groups: Array) -> Array:
    """Each network's distance to the nearest one, without its family and all others of its group."""
    found = np.empty(len(groups))
    for index, question in enumerate(known.questions):
        others = known.only((groups != groups[index]) & (known.families != known.families[index]))
        found[index] = DomainModel(others).distances(question).min()
    return found


def widest_usual_gap(known: Known) -> float:
    return _upper_bound(gaps(known, known.families))


def _upper_bound(values: Array) -> float:
    return float(np.quantile(values, COVERAGE, method="inverted_cdf"))
