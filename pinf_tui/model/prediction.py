"""The results of predicting a network's domain."""

from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Neighbour:
    network: str
    domain: str
    distance: float


@dataclass(frozen=True)
class Prediction:
    network: str
    by: str
    # Best first; they sum to 1.
    scores: dict[str, float]
    nearest: list[Neighbour]
    reasons: list[str]
    is_unusual: bool
    held_out: list[str]

    @property
    def domain(self) -> str:
        return next(iter(self.scores))


@dataclass(frozen=True)
class Evaluation:
    """One way of predicting, tried on each network with its family held out."""

    way: str
    # (network, its domain, the predicted domain)
    outcomes: list[tuple[str, str, str]]

    @property
    def right(self) -> int:
        return sum(actual == predicted for _, actual, predicted in self.outcomes)

    def confusion(self) -> Counter[tuple[str, str]]:
        return Counter((actual, predicted) for _, actual, predicted in self.outcomes)
