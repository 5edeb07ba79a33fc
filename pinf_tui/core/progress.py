"""Moved to `session`."""

from pinf_tui.core.session import ProgressClock as ProgressClock
