"""A forecast of each participant's gain, and how the same method did on the network's own past."""

from dataclasses import dataclass

COVERAGE = 0.8
# Intervals are tested from this forecast up. Below it whole numbers are too coarse to hit 80%.
SIZEABLE = 5


@dataclass(frozen=True)
class Backtest:
    """Scores are None where everyone gained the same, so that there was nothing to tell apart."""

    # The share of the edges that the forecast was made from.
    past_share: float
    participants: int
    score: float | None
    last_period: float | None
    total_so_far: float | None
    # How many had a sizeable forecast, and how many of those ended inside their interval.
    sizeable: int
    covered: int
    expected_gain: float
    actual_gain: float
