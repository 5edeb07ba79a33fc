"""Moved to `time_columns`."""

from store.importing.time_columns import TimeColumns

__all__ = ["TimeColumns"]
