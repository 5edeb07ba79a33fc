"""A job's stage, how far it is, and the time left."""

import time

_SECONDS_BETWEEN_UPDATES = 0.2
_SECONDS_BEFORE_ESTIMATE = 0.5


class ProgressClock:
    def __init__(self) -> None:
        self.stage = ""
        self.fraction: float | None = None
        self._stage_started = self._last_shown = 0.0

    def update(self, stage: str, fraction: float | None) -> bool:
        """Whether it is time to show this. Slow links should not carry every step."""
        now = time.monotonic()
        if stage != self.stage:
            self._stage_started = now
        self.stage, self.fraction = stage, fraction
        due = now - self._last_shown >= _SECONDS_BETWEEN_UPDATES
        if due:
            self._last_shown = now
        return due

    def describe(self) -> str:
        if self.fraction is None:
            return f"{self.stage}…"
        elapsed = time.monotonic() - self._stage_started
        if elapsed < _SECONDS_BEFORE_ESTIMATE or not self.fraction:
            return f"{self.stage} {self.fraction:.0%}"
        left = elapsed * (1 - self.fraction) / self.fraction
        return f"{self.stage} {self.fraction:.0%}, {_duration(left)} left"


def _duration(seconds: float) -> str:
    """In the smallest unit that needs at most two digits."""
    minutes = seconds / 60
    if seconds < 100:
        return f"{seconds:.0f} s"
    if minutes < 100:
        return f"{minutes:.0f} min"
    return f"{minutes / 60:.1f} h"
