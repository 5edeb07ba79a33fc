"""The Python API: a path, a data frame, a graph or arrays in, results out, through the same workflows."""

from pinf_tui.api.findings import Distances, Findings
from pinf_tui.api.functions import analyze, compare, networks, open, report
from pinf_tui.api.result import Result

__all__ = ["Distances", "Findings", "Result", "analyze", "compare", "networks", "open", "report"]
