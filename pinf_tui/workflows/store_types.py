"""The store's plain values that front ends handle."""

from store.options import ReadOptions
from store.records import ImportReport, Network, Ranked

__all__ = ["ImportReport", "Network", "Ranked", "ReadOptions"]
