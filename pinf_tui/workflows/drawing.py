"""Figures for those who show them, rather than write them to a file."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from pinf_tui.model.errors import PinfError
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.report import Picture
from pinf_tui.model.results import Analysis
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.exports import KINDS, kind_named
from pinf_tui.workflows.on_demand import figures
from pinf_tui.workflows.session import Session

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def is_possible() -> bool:
    return find_spec("matplotlib") is not None


def require() -> None:
    """Without the `plot` extra, the error gives the command that installs it."""
    import_module("pinf_tui.figures")


@workflow
def draw(session: Session, request: ExportRequest) -> "Figure":
    if not (figure := kind_named(request.kind).figure):
        drawn = ", ".join(name for name, kind in KINDS.items() if kind.figure)
        raise PinfError(f"Only these have a figure: {drawn}. Export {request.kind} as a table instead.")
    return figure(session, request)


def pictures(analysis: Analysis) -> list[Picture]:
    """The lifetime, where there is one to draw, and H."""
    found = []
    if analysis.lifetime and analysis.lifetime.bins:
        found.append(picture(figures.lifetimes_of([analysis]), f"Gains by age in {analysis.network}"))
    return [*found, picture(figures.curves([analysis]), f"The curve H of {analysis.network}")]


def picture(figure: "Figure", description: str) -> Picture:
    return Picture(figures.as_svg(figure), description, figure.get_figwidth())
