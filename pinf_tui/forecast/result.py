"""A forecast of each participant's gain, and how the same method did on the network's own past."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, NamedTuple

from pinf_tui.core.errors import InvalidSettings, option_name
from pinf_tui.core.settings import DEGREES, Settings
from pinf_tui.curves.result import Analysis

# The default horizon: a quarter as many edges again.
DEFAULT_GROWTH = 0.25
COVERAGE = 0.8
# Intervals are tested from this forecast up. Below it, whole numbers are too coarse to hit 80%.
SIZEABLE = 5
# With fewer, there are no earlier periods to learn from.
FEWEST_SNAPSHOTS = 20
FOLLOWED_SETTINGS = ("snapshots", "ties", "since", "until", "exclude", "influence")
# Its W is a participant's gain with its age allowed for. The paper's W mostly measures how early it arrived.
BY_AGE = "pooled"


class Outcome(NamedTuple):
    """An expected gain, and the interval that should hold the true one four times in five."""

    forecast: float
    low: int
    high: int


@dataclass(frozen=True)
class Expected:
    rank: int
    id: int
    participant: str
    gain: int
    # What the average participant has gained by this age. None where there is no pooled curve.
    typical: float | None
    forecast: float
    low: int
    high: int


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
    # Of all those participants together.
    expected_gain: float
    actual_gain: float


@dataclass(frozen=True)
class Projection:
    """What is stored of a forecast, beside its table of all participants."""

    participants: int
    edges: int
    edges_ahead: int
    # How long those take at the recent pace, in `unit`.
    duration: float
    unit: str
    last_time: str
    # Of all participants together.
    gain: int
    expected_gain: float
    backtest: Backtest
    # The first rows of the table.
    leaders: list[Expected]
    scope: list[str]

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Projection":
        leaders = [Expected(**each) for each in values["leaders"]]
        return cls(**{**values, "backtest": Backtest(**values["backtest"]), "leaders": leaders})


@dataclass(frozen=True)
class Forecast:
    network: str
    settings: Settings
    projection: Projection

    @property
    def backtest(self) -> Backtest:
        return self.projection.backtest


def check_settings(settings: Settings) -> None:
    """Refuses any that a forecast cannot follow."""
    for name, value in settings.changed().items():
        if reason := _objection(name, value):
            raise InvalidSettings(f"A forecast {reason}.", options=(name,))


def applicable(settings: Settings, edges: int = FEWEST_SNAPSHOTS) -> Settings | None:
    """Without those that a forecast cannot follow. None for a centrality or too few edges, which have no forecast."""
    if settings.influence not in DEGREES or edges < FEWEST_SNAPSHOTS:
        return None
    return Settings.of(**{name: value for name, value in settings.changed().items() if not _objection(name, value)})


def _objection(name: str, value: Any) -> str | None:
    if name == "influence" and value not in DEGREES:
        return f"counts edges, so --influence may be {', '.join(DEGREES)}, but not {value}"
    if name == "split" or (name, value) == ("ties", "together"):
        return (
            f"needs snapshots of equally many edges. Leave out {option_name(name)} {value}; --horizon sets a duration"
        )
    if name == "snapshots" and value < FEWEST_SNAPSHOTS:
        return f"learns from earlier periods, so --snapshots must be at least {FEWEST_SNAPSHOTS}"
    if name not in FOLLOWED_SETTINGS:
        return f"is made for everyone by one method, so {option_name(name)} cannot apply. Leave it out"
    return None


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
