"""Scoring domains from traits, and testing that by cross-validation that leaves one family out.

Both models have a closed form and train in a millisecond, so none is stored.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.prediction.result import COVERAGE, Variant

# These put the two models' outputs on one scale of log odds.
_LINEAR_SCALE, _KERNEL_SCALE = 0.25, 7.0
_KERNEL_RIDGE = 0.1
_TINY = 1e-12
VARIANTS = [Variant(shrinkage, kernel) for kernel in (0.0, 0.5) for shrinkage in (0.1, 0.2, 0.4)] + [Variant(0.1, 1.0)]


@dataclass(frozen=True)
class Known:
    """The labelled networks. `domains` and `families` are numbers, of shape (networks,).

    `training` and `queries` are of shape (networks, traits), with NaN where unknown: the row with which a network
    trains the model, and the one with which it is predicted.
    """

    training: Array
    queries: Array
    domains: Array
    families: Array
    domain_names: list[str]

    @classmethod
    def of(cls, training: Array, queries: Array, domains: Sequence[str], families: Sequence[object]) -> "Known":
        names, numbers = np.unique(domains, return_inverse=True)
        return cls(training, queries, numbers, np.unique(np.array(families), return_inverse=True)[1], names.tolist())

    def only(self, chosen: Array) -> "Known":
        columns = (self.training, self.queries, self.domains, self.families)
        training, queries, domains, families = (column[chosen] for column in columns)
        return Known(training, queries, domains, families, self.domain_names)


class DomainModel:
    """A blend of linear discriminant analysis and kernel ridge regression, each on the traits that a query has."""

    def __init__(self, known: Known) -> None:
        self._members = np.eye(len(known.domain_names))[known.domains]
        self._weights = _family_weights(known)
        weighted = self._members * self._weights[:, None]
        is_known = ~np.isnan(known.training)
        total = np.maximum(self._weights @ is_known, _TINY)
        self._centre = self._weights @ np.where(is_known, known.training, 0) / total
        centred = np.where(is_known, known.training - self._centre, 0)
        spread = np.sqrt(self._weights @ centred**2 / total)
        self._spread = np.where(spread > _TINY, spread, np.inf)
        self._means = weighted.T @ (centred / self._spread) / np.maximum(weighted.T @ is_known, _TINY)
        # What a known network lacks is taken to be typical of its domain.
        self.training = np.where(is_known, centred / self._spread, self._means[known.domains])
        residuals = self.training - self._means[known.domains]
        self._covariance = (residuals.T * self._weights) @ residuals / self._weights.sum()
        self._priors = weighted.sum(axis=0)

    def standard(self, queries: Array) -> Array:
        return (queries - self._centre) / self._spread

    def scores(self, queries: Array, variants: Sequence[Variant]) -> Array:
        """Of shape (variants, queries, domains), summing to 1 over the domains."""
        # Beyond the known range a linear model would grow ever surer.
        rows = np.clip(self.standard(queries), self.training.min(axis=0), self.training.max(axis=0))
        odds = np.empty((len(variants), len(rows), len(self._priors)))
        supported = ~np.isnan(rows)
        for columns in {each.tobytes(): each for each in supported}.values():
            alike = (supported == columns).all(axis=1)
            asked = rows[alike][:, columns]
            kernel = self._kernel(asked, columns)
            linear = {each: self._linear(asked, columns, each) for each in {each.shrinkage for each in variants}}
            for place, variant in enumerate(variants):
                odds[place, alike] = variant.kernel * kernel + (1 - variant.kernel) * linear[variant.shrinkage]
        odds[..., self._priors == 0] = -np.inf
        chances = np.exp(odds - odds.max(axis=-1, keepdims=True))
        return chances / chances.sum(axis=-1, keepdims=True)

    def distances(self, query: Array) -> Array:
        """To each known network: the root mean square gap over the query's traits, in standard deviations."""
        return np.sqrt(np.nanmean((self.training - self.standard(query)) ** 2, axis=1))

    def evidence(self, query: Array, winner: int, rival: int) -> Array:
        """How much each trait, taken alone, speaks for the winner against the rival."""
        gaps = np.nan_to_num(self.standard(query) - self._means[[winner, rival]]) ** 2
        within = np.diag(self._covariance)
        return (gaps[1] - gaps[0]) / (within + within.mean() + _TINY)

    def _linear(self, rows: Array, columns: Array, shrinkage: float) -> Array:
        """The linear discriminant x' S⁻¹ m - m' S⁻¹ m / 2 + log(prior) of each domain with mean m.

        S is the pooled covariance, shrunk towards a multiple of the identity (Hastie et al. 2009, 4.10 and 4.14).
        """
        spherical = np.eye(columns.sum()) * max(np.diag(self._covariance).mean(), _TINY)
        covariance = (1 - shrinkage) * self._covariance[columns][:, columns] + shrinkage * spherical
        means = self._means[:, columns].T
        slopes = np.linalg.solve(covariance, means)
        return _LINEAR_SCALE * (rows @ slopes - (means * slopes).sum(axis=0) / 2 + np.log(self._priors + _TINY))

    def _kernel(self, rows: Array, columns: Array) -> Array:
        """Weighted kernel ridge regression on the domains' indicators Y: k(x)' (K + ridge / weights)⁻¹ Y."""
        training = self.training[:, columns]
        among_known = _rbf_kernel(training, training) + np.diag(_KERNEL_RIDGE / self._weights)
        return _KERNEL_SCALE * _rbf_kernel(rows, training) @ np.linalg.solve(among_known, self._members)


def nearest_scores(distances: Array, known: Known) -> Array:
    """The paper's way: each domain by its nearest network. Scores go as 1 / distance and sum to 1."""
    closeness = np.zeros(len(known.domain_names))
    np.maximum.at(closeness, known.domains, 1 / np.maximum(distances, _TINY))
    return closeness / closeness.sum()


def _family_weights(known: Known) -> Array:
    """A family counts once in a domain, and a domain by the root of its number of families."""
    pairs = known.families * len(known.domain_names) + known.domains
    weights = 1 / np.bincount(pairs)[pairs]
    weights /= np.sqrt(np.bincount(known.domains, weights)[known.domains])
    return weights / weights.mean()


def _rbf_kernel(a: Array, b: Array) -> Array:
    """exp(-|a - b|² / 2p), for p traits."""
    squares = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T
    return np.exp(-squares / a.shape[1] / 2)


def folds(known: Known) -> Iterator[tuple[Array, Known]]:
    """The members of each family in turn, and all the other networks."""
    for family in np.unique(known.families):
        members = known.families == family
        yield members, known.only(~members)


def choose(known: Known) -> tuple[Variant, float]:
    """The variant with the best Brier score on held-out families, and the least score of a candidate under it."""
    scores = np.empty((len(VARIANTS), len(known.domains), len(known.domain_names)))
    for members, others in folds(known):
        scores[:, members] = DomainModel(others).scores(known.queries[members], VARIANTS)
    truth = np.eye(len(known.domain_names))[known.domains]
    best = int(np.argmin(((scores - truth) ** 2).sum(axis=(1, 2))))
    return VARIANTS[best], least_score(scores[best], known)


def nested(known: Known, query_sets: Sequence[Array], progress: Callable[[float], None]) -> list[list[list[int]]]:
    """Nested cross-validation: the candidates for each set of queries and each network, chosen without its family."""
    answers: list[dict[int, list[int]]] = [{} for _ in query_sets]
    for members, others in folds(known):
        progress(len(answers[0]) / len(members))
        variant, least = choose(others)
        model = DomainModel(others)
        for found, queries in zip(answers, query_sets, strict=True):
            for index, scores in zip(
                np.flatnonzero(members).tolist(), model.scores(queries[members], [variant])[0], strict=True
            ):
                found[index] = candidates(scores, least)
    return [[found[index] for index in sorted(found)] for found in answers]


def nested_nearest(known: Known, distances: Array) -> list[list[int]]:
    """The same for the nearest curve by DTW."""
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
    """The highest cut-off that the true domain reaches for COVERAGE of the networks (Sadinle et al. 2019)."""
    return -_upper_bound(-scores[np.arange(len(scores)), known.domains])


def candidates(scores: Array, least: float) -> list[int]:
    """Best first, and never none."""
    best, *rest = np.argsort(-scores, kind="stable").tolist()
    return [best, *(domain for domain in rest if scores[domain] >= least and scores[domain] > 0)]


def gaps(known: Known, groups: Array) -> Array:
    """Each network's distance to the nearest one, without its family and all others of its group."""
    found = np.empty(len(groups))
    for index, query in enumerate(known.queries):
        others = known.only((groups != groups[index]) & (known.families != known.families[index]))
        found[index] = DomainModel(others).distances(query).min()
    return found


def widest_usual_gap(known: Known) -> float:
    return _upper_bound(gaps(known, known.families))


def _upper_bound(values: Array) -> float:
    return float(np.quantile(values, COVERAGE, method="inverted_cdf"))
