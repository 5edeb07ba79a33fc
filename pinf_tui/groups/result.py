"""Groups of a network's participants, compared at one age."""

import re
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from pinf_tui.core.errors import InvalidSettings
from pinf_tui.core.settings import DEGREES, Settings, Stage
from pinf_tui.core.wording import SIGNIFICANT, counted, listed

# The months in each period that has a name. Bands of years are written as "10y".
PERIODS = {"year": 12, "quarter": 3, "month": 1}
COHORTS_METAVAR = "year|quarter|month|10y|DATE[,DATE]"
MOST_GROUPS = 50
FEWEST_TESTED = 10
# Members whose mean is steady enough to be quoted as the size of a trend.
ENOUGH_TO_QUOTE = 100
NO_VALUE = "(no value)"


@dataclass(frozen=True)
class Grouping:
    """By the time of arrival, or by the values of an attribute."""

    cohorts: str | None = None
    group: str | None = None

    def __post_init__(self) -> None:
        if (self.cohorts is None) == (self.group is None):
            raise InvalidSettings(
                f"Choose the groups with either --cohorts {COHORTS_METAVAR} or --group COLUMN.",
                options=("cohorts", "group"),
            )
        if not all(re.fullmatch(r"[+-]?\d[\d\-:.+ TWZ]*", date) for date in self.dates):
            raise InvalidSettings(
                f"--cohorts takes {', '.join(PERIODS)}, a number of years such as 10y, or dates such as 2015-01-01 "
                f"with commas between them, not {self.cohorts!r}.",
                options=("cohorts",),
            )

    @property
    def months(self) -> int | None:
        """The width of calendar cohorts."""
        if years := re.fullmatch(r"([1-9]\d{0,3})y", self.cohorts or ""):
            return PERIODS["year"] * int(years[1])
        return PERIODS.get(self.cohorts or "")

    @property
    def dates(self) -> list[str]:
        """Those at which a new cohort starts, where cohorts are not by the calendar."""
        if self.cohorts is None or self.months:
            return []
        return [date.strip().removesuffix(" 00:00:00") for date in self.cohorts.split(",")]

    @property
    def title(self) -> str:
        if self.dates:
            return f"arrival before and after {listed(self.dates, most=3)}"
        if self.cohorts in PERIODS:
            return f"{self.cohorts} of arrival"
        if self.cohorts:
            return f"arrival in bands of {counted(int(self.cohorts.removesuffix('y')), 'year')}"
        return f"column {self.group}" if str(self.group).isdigit() else str(self.group)


@dataclass(frozen=True)
class Group:
    """A figure is None where the group is too small for it, or is in no test."""

    name: str
    # All of its members, and those who were observed for as long as the horizon.
    members: int
    participants: int
    gain: float | None = None
    low: float | None = None
    high: float | None = None
    retained: float | None = None
    p: float | None = None
    p_retained: float | None = None
    # `gain` and `retained` over those of the other tested groups; for an attribute, at equal times of arrival.
    # Also None where the others have nothing.
    gain_ratio: float | None = None
    retained_ratio: float | None = None
    # Gains for each participant and unit of age, in each bin of `Groups.ages`.
    rates: list[float] = field(default_factory=list)
    # A cohort from the start of the log. It is in no test.
    may_hold_veterans: bool = False
    # An attribute's group among whose members few others arrived. It is in no test.
    arrived_apart: bool = False
    # The rest is for attributes only.
    h: list[float] | None = None
    cosine: float | None = None
    p_curve: float | None = None
    # In snapshots, over the ages that both reach.
    half_life: int | None = None
    half_life_of_rest: int | None = None

    @property
    def gain_differs(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANT

    @property
    def retention_differs(self) -> bool:
        return self.p_retained is not None and self.p_retained < SIGNIFICANT

    @property
    def curve_differs(self) -> bool:
        return self.p_curve is not None and self.p_curve < SIGNIFICANT


@dataclass(frozen=True)
class Trend:
    """With the time of arrival, over the cohorts that hold no veterans."""

    p: float
    rises: bool

    @property
    def is_shown(self) -> bool:
        return self.p < SIGNIFICANT


@dataclass(frozen=True)
class Groups:
    network: str
    settings: Settings
    grouping: Grouping
    # Of ages: "days", "years", or "" for plain numbers.
    unit: str
    # The bounds of the bins of age, from 0 to the horizon.
    ages: list[float]
    # What one gain is, such as "citation".
    noun: str
    groups: list[Group]
    gain_trend: Trend | None
    retention_trend: Trend | None
    # In a log that starts in mid-life, the rise that veterans could still explain, as a share. The tests allow for it.
    margin: float
    # Cohorts in which nobody was observed for as long as the horizon.
    too_young: list[str]
    # How the log was read, and which edges were used.
    scope: list[str]

    @property
    def horizon(self) -> float:
        return self.ages[-1]

    @property
    def mean_gain(self) -> float:
        return fmean([group.gain or 0 for group in self.groups], [group.participants for group in self.groups])

    @classmethod
    def from_json(cls, fields: dict[str, Any], network: str, settings: Settings) -> "Groups":
        """The name is not taken from what was stored, since a network can be renamed."""
        nested: dict[str, Any] = {
            name: Trend(**fields[name]) for name in ("gain_trend", "retention_trend") if fields[name]
        }
        grouping, groups = Grouping(**fields["grouping"]), [Group(**each) for each in fields["groups"]]
        return replace(cls(**fields | nested), network=network, settings=settings, grouping=grouping, groups=groups)


def stages(cohorts: str | None) -> Stage:
    """Whose settings have an effect. Cohorts have no H, and so no snapshots."""
    return Stage.READING | Stage.DRAWS | (Stage.SELECTION | Stage.INFLUENCE if cohorts else Stage.UP_TO_MATRIX)


def applicable(settings: Settings, cohorts: str | None) -> Settings:
    return settings.only(stages(cohorts))


def check_influence(settings: Settings) -> None:
    if settings.influence not in DEGREES:
        raise InvalidSettings(
            f"Groups are compared by their gains in real time, which {settings.influence} does not have. "
            f"Use --influence {', '.join(DEGREES)}.",
            options=("influence",),
        )
