"""Moved to `typed`."""

from store.readers import read_frame
from store.readers.typed import LABEL, with_index

__all__ = ["LABEL", "read_frame", "with_index"]
