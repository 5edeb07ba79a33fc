"""A network's gains by age in real time, whether they fall, and why."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import Any

# A sure fall of this much is a finding.
LEAST_FALL = 1.5
LEAST_NEWCOMERS = 40
LEAST_GAINS = 200
LEAST_SHARE = 0.1
# A bin of age counts if so many newcomers gain in it, and this share of them reach it.
FEWEST_IN_A_BIN, LEAST_REACHING = 10, 0.1
# For undated participants, a fall from a bin that ends by this share of the span is only a first burst.
_BURST = 1 / 100
# Newcomers leave if under this share come back from a silence.
_FEW_RETURN = 0.5


class Ageing(StrEnum):
    AGES = "ages"
    BURST = "burst"
    NONE = "none"
    UNKNOWN = "unknown"


class Cause(StrEnum):
    LEAVING = "leaving"
    SLOWING = "slowing"
    BOTH = "both"


class Pace(StrEnum):
    """How the gains of those who stay change over their stay."""

    SLOWS = "slows"
    QUICKENS = "quickens"
    NONE = "none"
    UNKNOWN = "unknown"


class Lack(StrEnum):
    """Why the verdict is unknown."""

    SHARE = "share"
    RETURNS = "returns"
    NEWCOMERS = "newcomers"
    GAINS = "gains"
    BINS = "bins"
    SPREAD = "spread"


@dataclass(frozen=True)
class AgeBin:
    """The ages from `age_from` to just under `age_to`. Rates are gains for each newcomer and unit of time."""

    age_from: float
    age_to: float
    reached: int
    gains: int
    # Following the same participants as they get older, with its 95% band.
    rate: float
    low: float
    high: float
    # Comparing ages at one time.
    same_time: float
    # The share with a gain in the bin, among those who lived through it.
    active: float | None
    # Gains over the time that newcomers lived in the bin.
    observed: float


@dataclass(frozen=True)
class Fall:
    """How many times as much one bin gains as an older one, less three standard errors. The bins go by index."""

    fold: float
    younger: int
    older: int


@dataclass(frozen=True)
class Careers:
    """What undated newcomers do. Shares are of those who arrive in the first half, and None where they are few."""

    # The sure fall with age in the share who are active.
    retention_fall: float | None
    pace: Pace
    # Gains in the first half of a stay over those in the second: as they are, and with the calendar allowed for.
    pace_ratios: tuple[float, float] | None
    # Who never gained after arriving.
    once: float | None
    # Who gained nothing for the time `silence`, and the share of those who gained again within the time `wait`.
    silent: float | None
    returns: float | None
    silence: float
    wait: float


@dataclass(frozen=True)
class Cohort:
    name: str
    # How many of its members are active at each age, in periods. At age 0 all are.
    active: list[int]


@dataclass(frozen=True)
class Share:
    """Of `participants`, the `active` ones, with the 95% interval of that share."""

    participants: int
    active: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.active / self.participants


@dataclass(frozen=True)
class Retention:
    # Such as "month" or "5 years", and its length in the unit of ages.
    period: str
    length: float
    cohorts: list[Cohort]
    # At each age, over the cohorts that reach it.
    by_age: list[Share]


@dataclass(frozen=True)
class Lifetime:
    # "days", "years", or "" for plain numbers.
    unit: str
    span: float
    # Such as "2009-09-29 to 2016-03-06".
    period: str
    is_dated: bool
    # The degree whose gains are counted, and what one of them is called.
    influence: str
    noun: str
    # Who counts, and when and how finely they were observed, in one line.
    reading: str
    # Of time, or 0 where times are fine.
    step: float
    newcomers: int
    gains: int
    # Of all gains, the newcomers'.
    share: float
    # Which edges were asked for, where that is not all of them.
    scope: list[str] = field(default_factory=list)
    median_stay: float | None = None
    lack: Lack | None = None
    bins: list[AgeBin] = field(default_factory=list)
    # The largest in both views: after the first burst, and from any age. Then the largest in `rate` alone.
    lasting_fall: Fall | None = None
    any_fall: Fall | None = None
    rate_fall: Fall | None = None
    careers: Careers | None = None
    retention: Retention | None = None

    @property
    def ageing(self) -> Ageing:
        if self.lack:
            return Ageing.UNKNOWN
        if self.falls and (self.is_dated or self.cause):
            return Ageing.AGES
        return Ageing.BURST if self.falls or is_finding(self.any_fall) else Ageing.NONE

    @property
    def falls(self) -> bool:
        """Whether gains, or the share who are active, surely fall after the first burst."""
        retention_fall = (self.careers and self.careers.retention_fall) or 0
        return not self.lack and (is_finding(self.lasting_fall) or retention_fall >= LEAST_FALL)

    @property
    def cause(self) -> Cause | None:
        """None where nothing falls, or where spells of activity can explain the fall."""
        if not self.falls:
            return None
        if self.pace is Pace.SLOWS:
            return Cause.BOTH if self.few_return else Cause.SLOWING
        return Cause.LEAVING if self.few_return else None

    @property
    def pace(self) -> Pace | None:
        """None for dated participants, which have no stay."""
        return self.careers.pace if self.careers else None if self.is_dated else Pace.UNKNOWN

    @property
    def returns(self) -> float | None:
        return self.careers.returns if self.careers else None

    @property
    def few_return(self) -> bool:
        return self.returns is not None and self.returns < _FEW_RETURN

    @property
    def fall(self) -> float | None:
        return self.lasting_fall.fold if self.lasting_fall else None

    @property
    def burst_bins(self) -> int:
        return 0 if self.is_dated else sum(each.age_to <= _BURST * self.span for each in self.bins)

    @property
    def peak(self) -> int:
        """The bin after the first burst that is surely highest, in both views."""
        lows = [min(each.low, each.same_time * each.low / each.rate) for each in self.bins]
        return max(range(min(self.burst_bins, len(lows) - 1), len(lows)), key=lows.__getitem__)

    @property
    def halving_age(self) -> float | None:
        """When both views have fallen to half of the peak. Between the middles of two bins, the fall is exponential."""
        if self.ageing is not Ageing.AGES or not is_finding(self.lasting_fall):
            return None
        peak = self.bins[self.peak]
        points = [
            ((each.age_from + each.age_to) / 2, -math.log2(max(each.rate / peak.rate, each.same_time / peak.same_time)))
            for each in self.bins[self.peak :]
        ]
        for (age, halvings), (next_age, next_halvings) in pairwise(points):
            if next_halvings >= 1:
                return age + (next_age - age) * (1 - halvings) / (next_halvings - halvings)
        return None

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Lifetime":
        falls = ("lasting_fall", "any_fall", "rate_fall")
        parts: dict[str, Any] = {name: values[name] and Fall(**values[name]) for name in falls}
        parts |= {"lack": values["lack"] and Lack(values["lack"]), "bins": [AgeBin(**each) for each in values["bins"]]}
        if careers := values["careers"]:
            ratios = careers["pace_ratios"] and tuple(careers["pace_ratios"])
            parts["careers"] = Careers(**{**careers, "pace": Pace(careers["pace"]), "pace_ratios": ratios})
        if table := values["retention"]:
            cohorts, by_age = [Cohort(**each) for each in table["cohorts"]], [Share(**each) for each in table["by_age"]]
            parts["retention"] = Retention(table["period"], table["length"], cohorts, by_age)
        return cls(**values | parts)


def is_finding(fall: Fall | None) -> bool:
    return fall is not None and fall.fold >= LEAST_FALL
