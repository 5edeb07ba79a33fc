"""The store's plain values that front ends handle."""

from store.options import ReadOptions
from store.records import ImportReport, Network
from store.resources import MOST_THREADS

__all__ = ["MOST_THREADS", "ImportReport", "Network", "ReadOptions"]
