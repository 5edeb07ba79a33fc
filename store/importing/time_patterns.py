"""Moved to `time_parsing`."""

from store.importing.time_parsing import fitting_patterns

__all__ = ["fitting_patterns"]
