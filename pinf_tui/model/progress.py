"""A job's stage, how far it is, and the time left."""

import time

_SECONDS_BETWEEN_UPDATES = 0.2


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
        self._last_shown = now if due else self._last_shown
        return due

    def describe(self) -> str:
        if self.fraction is None:
            return f"{self.stage}…"
        elapsed = time.monotonic() - self._stage_started
        if elapsed < 0.5 or not self.fraction:
            return f"{self.stage} {self.fraction:.0%}"
        left = elapsed * (1 - self.fraction) / self.fraction
        shown = f"{left:.0f} s" if left < 100 else f"{left / 60:.0f} min" if left < 6000 else f"{left / 3600:.1f} h"
        return f"{self.stage} {self.fraction:.0%}, {shown} left"
