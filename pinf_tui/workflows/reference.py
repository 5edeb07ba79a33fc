"""The atlas of reference networks: reading it, and building it again from their files."""

from dataclasses import replace
from pathlib import Path

from pinf_tui import atlas
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.on_demand import atlas_building
from pinf_tui.workflows.session import Session


def atlas_analyses(settings: Settings) -> list[Analysis]:
    """Those that can be shown beside results with these settings."""
    if not settings.fits_as_default():
        return []
    same_draws = settings.for_resampling() == Settings()
    analyses = [entry.analysis for entry in atlas.entries().values()]
    return [replace(each, settings=settings, stability=each.stability if same_draws else {}) for each in analyses]


@workflow
def build_atlas(session: Session, folder: Path, output: Path | None) -> tuple[int, Path]:
    """Gives the number of networks and where they went."""
    output = output or atlas.REFERENCE_FILE
    return atlas_building.build(session, folder, output), output
