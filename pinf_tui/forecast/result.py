"""A forecast of each participant's gain with its backtest, and a participant's rank and past."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from pinf_tui.core.errors import InvalidSettings, option_name
from pinf_tui.core.settings import DEGREES, Settings

# The default horizon: a quarter as many edges again.
DEFAULT_GROWTH = 0.25
COVERAGE = 0.8
# Intervals are tested from this forecast up. Below it, whole numbers are too coarse to hit 80%.
SIZEABLE = 5
# With fewer, there are no earlier periods to learn from.
FEWEST_SNAPSHOTS = 20
# Edges with one time always stay together, so any --ties gives the same forecast.
FOLLOWED_SETTINGS = ("snapshots", "ties", "since", "until", "exclude", "influence")
# The title of the error for a log that is too short to forecast.
TOO_LITTLE_PAST = "Too little past"


class Outcome(NamedTuple):
    """An expected gain, and the interval that should hold the true one four times in five."""

    forecast: float
    low: int
    high: int


@dataclass(frozen=True)
class Standing:
    """A participant in some order. `words.GLOSSARY` defines the columns."""

    rank: int
    id: int
    participant: str
    # From its attributes.
    name: str | None
    gain: float
    # None where its age is not known.
    typical: float | None
    percentile: float | None


@dataclass(frozen=True)
class Expected(Standing):
    forecast: float
    low: int
    high: int


@dataclass(frozen=True)
class Backtest:
    """Scores are None where everyone gained the same, or where the past is too short to forecast from."""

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
    # The time of the first edge that the backtest did not see.
    tested_from: str
    # How many edges would have come since, had the pace before it held.
    edges_at_old_pace: int | None
    # What one gain is, such as "citation".
    noun: str
    # Of all participants together.
    gain: int
    expected_gain: float
    backtest: Backtest
    # The first rows of the table, without names.
    leaders: list[Expected]
    # Who and what was counted, and when.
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
    if name == "split":
        return f"needs snapshots of equally many edges. Leave out --split {value}; --horizon sets a duration"
    if name == "snapshots" and value < FEWEST_SNAPSHOTS:
        return f"learns from earlier periods, so --snapshots must be at least {FEWEST_SNAPSHOTS}"
    if name not in FOLLOWED_SETTINGS:
        return f"is made for everyone by one method, so {option_name(name)} cannot apply. Leave it out"
    return None


@dataclass(frozen=True)
class Basis:
    """What a ranking counts."""

    noun: str
    scope: list[str]
    # The estimator whose W gives the order. None where that goes by gain against the peers'.
    estimator: str | None
    # Without an estimator: the ends of an edge that gain by it, and the first and last time that count, as stored.
    ends: list[str]
    span: list[float]


@dataclass(frozen=True)
class Ranked(Standing):
    # None where its age is not known.
    arrived: str | None
    # How many peers it has, and when the first and the last of them arrived.
    peers: int
    peers_from: str
    peers_to: str
    # One for each role, where the order goes by W.
    weights: list[float]
    basis: Basis


def ranks_by_weight(settings: Settings) -> bool:
    """Whether the user asked for something that only the fit of W and H can rank."""
    return bool(settings.asked("estimator")) or settings.roles > 1 or settings.influence not in DEGREES


@dataclass(frozen=True)
class Trajectory:
    """A participant's gain so far at some times, which are in the unit of age from the first of them."""

    times: list[float]
    dates: list[str]
    gain: list[float]
    # The same for the mean of its peers, scaled to end at its own `typical`. Empty where it has none.
    typical: list[float]
    # The default forecast, where there is one, and its own part of that.
    projection: Projection | None = None
    outcome: Outcome | None = None


@dataclass(frozen=True)
class FittedGains:
    """A participant's gains and W times H, by age in snapshots: in units of M* for `paper`, else of gains."""

    actual: list[float]
    fitted: list[float]
