"""The results of predicting a network's domain."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import Any

WAYS = ("model", "dtw")
# How often the candidates are meant to hold the true domain, and a network of a known domain to pass as usual.
COVERAGE = 0.9


@dataclass(frozen=True)
class Variant:
    """The hyperparameters: the linear model's covariance shrinkage, and the kernel model's share of the blend."""

    shrinkage: float
    kernel: float


@dataclass(frozen=True)
class Calibration:
    """What holding out each of the atlas's families has chosen."""

    variant: Variant
    # For each way of predicting, the score that makes a domain a candidate.
    least_scores: dict[str, float]
    # A network further than this from every known one is unusual.
    widest_usual_gap: float

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Calibration":
        return cls(**{**values, "variant": Variant(**values["variant"])})


@dataclass(frozen=True)
class Neighbour:
    network: str
    domain: str
    distance: float
    # The traits in which both stand out from other networks, in words.
    in_common: list[str]
    # Whether its gains fall with age, why and how soon, in a few words.
    lifetime: str


@dataclass(frozen=True)
class Prediction:
    network: str
    by: str
    # Best first. They sum to 1, but are no probabilities.
    scores: dict[str, float]
    nearest: list[Neighbour]
    reasons: list[str]
    is_unusual: bool
    held_out: list[str]
    # Best first: the domains among which the true one is nine times in ten.
    candidates: list[str]
    notes: list[str]

    @property
    def domain(self) -> str:
        return next(iter(self.scores))

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Prediction":
        return cls(**{**values, "nearest": [Neighbour(**each) for each in values["nearest"]]})


@dataclass(frozen=True)
class Evaluation:
    """One way of predicting, tried on each network with its family held out."""

    way: str
    # For each network, its domain and the candidates that it was given.
    outcomes: list[tuple[str, list[str]]]

    @property
    def right(self) -> int:
        return sum(actual == candidates[0] for actual, candidates in self.outcomes)

    @property
    def covered(self) -> int:
        return sum(actual in candidates for actual, candidates in self.outcomes)

    @property
    def mean_candidates(self) -> float:
        return fmean(len(candidates) for _, candidates in self.outcomes)

    def confusion(self) -> Counter[tuple[str, str]]:
        return Counter((actual, candidates[0]) for actual, candidates in self.outcomes)
