"""A network's gains by age in real time, and the verdict on whether they fall."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import combinations
from typing import Any

# A sure fall of this much is a finding.
LEAST_FALL = 1.5
LEAST_NEWCOMERS = 40
LEAST_GAINS = 200
LEAST_SHARE = 0.1
# For undated participants, a fall from a bin that ends by this share of the span is only a first burst.
_BURST = 1 / 100


class Ageing(StrEnum):
    AGES = "ages"
    BURST = "burst"
    NONE = "none"
    UNKNOWN = "unknown"


class Lack(StrEnum):
    """Why the verdict is unknown."""

    SHARE = "share"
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
    # The same participants as they get older, with its 95% band.
    rate: float
    low: float
    high: float
    # Young and old at one moment.
    same_time: float
    # The share with a gain in the bin, among those who lived through it.
    active: float | None


@dataclass(frozen=True)
class Fall:
    """How many times as much one bin gains as an older one, less three standard errors. The bins go by index."""

    fold: float
    younger: int
    older: int


@dataclass(frozen=True)
class Lifetime:
    # "days", "years", or "" for plain numbers.
    unit: str
    span: float
    # Such as "2009-09-29 to 2016-03-06".
    period: str
    is_dated: bool
    # The degree whose gains are counted.
    influence: str
    newcomers: int
    gains: int
    # Of all gains, the newcomers'.
    share: float
    # Which edges were used, where that is not all of them.
    scope: list[str] = field(default_factory=list)
    median_stay: float | None = None
    lack: Lack | None = None
    bins: list[AgeBin] = field(default_factory=list)
    # The largest in both views: after the first burst, and from any age. Then the largest in `rate` alone.
    lasting_fall: Fall | None = None
    any_fall: Fall | None = None
    rate_fall: Fall | None = None

    @property
    def ageing(self) -> Ageing:
        if self.lack:
            return Ageing.UNKNOWN
        if is_finding(self.lasting_fall):
            return Ageing.AGES
        return Ageing.BURST if is_finding(self.any_fall) else Ageing.NONE

    @property
    def fall(self) -> float | None:
        return self.lasting_fall.fold if self.lasting_fall else None

    @property
    def burst_bins(self) -> int:
        return 0 if self.is_dated else sum(each.age_to <= _BURST * self.span for each in self.bins)

    @property
    def halving(self) -> tuple[AgeBin, AgeBin] | None:
        """The first bin that has half the gains of an earlier one after the burst, in both views, and the last such."""
        if not self.fall or self.fall < 2:
            return None
        pairs = combinations(self.bins[self.burst_bins :], 2)
        halved = [
            (young, old) for young, old in pairs if min(young.rate / old.rate, young.same_time / old.same_time) >= 2
        ]
        return min(halved, key=lambda pair: (pair[1].age_to, -pair[0].age_from))

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Lifetime":
        falls = {name: values[name] and Fall(**values[name]) for name in ("lasting_fall", "any_fall", "rate_fall")}
        lack = values["lack"] and Lack(values["lack"])
        return cls(**{**values, **falls, "lack": lack, "bins": [AgeBin(**each) for each in values["bins"]]})


def is_finding(fall: Fall | None) -> bool:
    return fall is not None and fall.fold >= LEAST_FALL
