"""Where a value falls on an axis, and which round numbers to label."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

# A log axis goes no further below its top: the last ages of H are near zero, and would flatten the rest.
_MOST_DECADES = 4
# It spans at least this ratio, so that a level curve looks level.
_LEAST_RATIO = 6


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    is_log: bool

    @classmethod
    def for_ages(cls, ages: list[float], *, is_log: bool) -> "Scale":
        low = min(ages) if is_log else 0
        return cls(low, max(ages) if max(ages) > low else low + 1, is_log)

    @classmethod
    def for_values(cls, values: Iterable[float], *, is_log: bool) -> "Scale":
        positive = [value for value in values if value > 0] or [1]
        low, high = min(positive), max(positive)
        if not is_log:
            return cls(0, high, is_log)
        margin = math.sqrt(max(_LEAST_RATIO * low / high, 1))
        return cls(max(low / margin, high / 10**_MOST_DECADES), high * margin, is_log)

    def share(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end."""
        low, at, high = map(self._warped, (self.low, min(max(value, self.low), self.high), self.high))
        return (at - low) / (high - low)

    def ticks(self, most: int) -> list[float]:
        """As many round numbers as fit."""
        most = max(most, 2)
        if not self.is_log:
            lowest_power = math.floor(math.log10(self.high / most))
            steps = (size * 10.0**power for power in count(lowest_power) for size in (1, 2, 5))
            step = next(step for step in steps if self.high // step < most)
            return [step * index for index in range(int(self.high // step) + 1)]
        powers = range(math.floor(math.log10(self.low or 1)), math.floor(math.log10(self.high)) + 1)
        for sizes in ((1, 2, 5), (1, 3), (1,)):
            ticks = [size * 10.0**power for power in powers for size in sizes]
            ticks = [tick for tick in (0, *ticks) if self.low <= tick <= self.high]
            if len(ticks) <= most:
                return ticks
        return ticks[:: -math.ceil(len(ticks) / most)][::-1]

    def _warped(self, value: float) -> float:
        if not self.is_log:
            return value
        return math.log(value) if self.low else math.log1p(value)


def short_number(value: float, digits: int = 2) -> str:
    if 100 <= value < 1e6:
        return f"{value:,.0f}"
    if value == 0 or 0.0001 <= value < 100:
        return f"{float(f'{value:.{digits}g}'):g}"
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):g}e{int(power)}"
