"""Moved to `time_parsing`."""

from store.importing.time_parsing import IS_ANY_NUMBER, WHOLE, TimeReading, fractional_reading

__all__ = ["IS_ANY_NUMBER", "WHOLE", "TimeReading", "fractional_reading"]
