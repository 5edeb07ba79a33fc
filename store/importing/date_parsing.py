"""Moved to `time_parsing`."""

from store.importing.time_parsing import choose_reading

__all__ = ["choose_reading"]
