"""The store's plain values that front ends handle."""

from store.options import ReadOptions
from store.records import ImportReport, Network

__all__ = ["ImportReport", "Network", "ReadOptions"]
