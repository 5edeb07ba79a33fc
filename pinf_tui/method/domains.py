"""Predicting a network's domain from its curves and edge statistics."""

from collections.abc import Mapping, Sequence

import numpy as np

from pinf_tui.method.matrix import Array
from pinf_tui.model.results import Fit
from pinf_tui.model.wording import log_bins

_AGE_BINS = 8
STATISTICS = {
    "edges_per_node": "edges per participant",
    "repeated_pairs": "share of edges that repeat a directed pair",
    "reciprocated_pairs": "share of pairs that are reciprocated",
    "self_loops": "share of self-loops",
    "same_source_and_time": "share of edges that repeat a source and a time",
}
CURVES = np.arange(2 * _AGE_BINS)
EDGES = len(CURVES) + np.arange(len(STATISTICS))
BOTH = np.concatenate([CURVES, EDGES])
# The columns of each thing that can be said to have decided a prediction.
PARTS = {
    "paper": CURVES[:_AGE_BINS],
    "pooled": CURVES[_AGE_BINS:],
    **{name: EDGES[index : index + 1] for index, name in enumerate(STATISTICS)},
}


def features(fit: Fit, statistics: Mapping[str, float]) -> Array:
    """The log of each curve's mass in log-spaced bins of age, then the statistics."""
    curves = [fit.curves.get(name, fit.curves["paper"]).h[0] for name in ("paper", "pooled")]
    masses = [sum(h[start:end]) for h in curves for start, end in log_bins(len(h), _AGE_BINS)]
    values = {
        **statistics,
        "edges_per_node": np.log(statistics["edges_per_node"]),
        "self_loops": np.log(statistics["self_loops"] + 1e-4),
    }
    return np.concatenate([np.log(np.add(masses, 1e-3)), [values[name] for name in STATISTICS]])


class DomainModel:
    """Balanced logistic regression on standardised features. It trains in milliseconds, so none is stored."""

    def __init__(self, known: Array, domains: Sequence[str], columns: Array = BOTH) -> None:
        from sklearn.linear_model import LogisticRegression

        self._mean, spread = known.mean(axis=0), known.std(axis=0)
        self._scale = np.zeros(len(spread))
        self._scale[columns] = 1 / np.where(spread > 0, spread, np.inf)[columns]
        # The 16 curve columns largely repeat each other: together they weigh as much as the statistics.
        self._scale[CURVES] *= np.sqrt(len(EDGES) / len(CURVES))
        self._known = self._standard(known)
        self._model = LogisticRegression(class_weight="balanced", max_iter=1000).fit(self._known, domains)

    def scores(self, row: Array) -> dict[str, float]:
        chances = self._model.predict_proba(self._standard(row)[None])[0]
        return {str(self._model.classes_[index]): float(chances[index]) for index in np.argsort(-chances)}

    def evidence(self, row: Array, winner: str, runner_up: str) -> dict[str, float]:
        """What each part adds to the log odds of the winner against the runner-up, largest first."""
        slopes = self._model.coef_
        by_domain = dict(zip(self._model.classes_, slopes if len(slopes) > 1 else [0, slopes[0]], strict=True))
        effects = (by_domain[winner] - by_domain[runner_up]) * self._standard(row)
        totals = {name: float(effects[columns].sum()) for name, columns in PARTS.items()}
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    def distances(self, row: Array) -> Array:
        return np.linalg.norm(self._known - self._standard(row), axis=1)

    def known_distances(self) -> Array:
        return np.linalg.norm(self._known[:, None] - self._known[None], axis=2)

    def _standard(self, rows: Array) -> Array:
        return (rows - self._mean) * self._scale


def nearest_scores(distances: Array, domains: Sequence[str]) -> dict[str, float]:
    """The paper's way: each domain by its nearest network. Scores go as 1 / distance and sum to 1."""
    closeness: dict[str, float] = {}
    for index in np.argsort(distances, kind="stable"):
        closeness.setdefault(domains[index], 1 / max(float(distances[index]), 1e-12))
    return {domain: value / sum(closeness.values()) for domain, value in closeness.items()}


def is_unusual(distances: Array, known_distances: Array, families: Sequence[str]) -> bool:
    """Further from everything known than nine in ten known networks are from any other family."""
    related = np.equal.outer(np.array(families), np.array(families))
    gaps = np.where(related, np.inf, known_distances).min(axis=1)
    return bool(distances.min() > np.quantile(gaps[np.isfinite(gaps)], 0.9)) if np.isfinite(gaps).any() else False
