"""Participants ranked by weight, and one participant's gains against the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from pinf_tui.model.forecast import Outcome
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings

# Its W is a participant's gain with its age allowed for. The paper's W mostly measures how early it arrived.
BY_AGE = "pooled"


@dataclass(frozen=True)
class Ranked:
    rank: int
    id: int
    participant: str
    arrival: int
    # One for each role.
    weights: list[float]
    gain: float
    # What the average participant has gained by this age. None where there is no pooled curve.
    typical: float | None


@dataclass(frozen=True)
class Trajectory:
    """By age: in units of M* for `paper`, and of gains for `pooled`."""

    actual: list[float]
    fitted: list[float]
    # The forecast, spread evenly over the ages that follow. Empty where there is none.
    ahead: list[float] = field(default_factory=list)
    # The same as one sum, and always in gains.
    outcome: Outcome | None = None


def ranking_settings(analysis: Analysis, estimator_given: bool) -> Settings:
    """The settings to rank by: pooled, unless the user chose otherwise or there is no such curve."""
    if estimator_given or BY_AGE not in analysis.fit.curves:
        return analysis.settings
    return replace(analysis.settings, estimator=BY_AGE)


def typical_gains(h: Sequence[float], observed: Sequence[int], total_gain: float) -> list[float]:
    """By snapshot of arrival: the gains so far if all had one weight under the pooled H. They add up to the total."""
    weight = total_gain / sum(share * reached for share, reached in zip(h, observed, strict=True))
    return [weight * share for share in accumulate(h)][::-1]
