"""The atlas of reference networks: reading it, and building it again from their files."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pinf_tui import atlas
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.analysis import analyse_network
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.importing import import_network
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.listed_networks import listed_networks
from pinf_tui.workflows.session import Session
from store import files
from store.records import Network


def atlas_analyses(settings: Settings) -> list[Analysis]:
    """Those that can be shown beside results with these settings."""
    if not settings.fits_as_default():
        return []
    same_draws = settings.for_resampling() == Settings()
    analyses = [entry.analysis for entry in atlas.entries().values()]
    return [replace(each, settings=settings, stability=each.stability if same_draws else {}) for each in analyses]


def edge_statistics(session: Session, network: Network) -> dict[str, float]:
    results = session.results(network)
    if (statistics := results.get(key(Kind.STATISTICS, Settings()))) is None:
        from store import statistics as measured

        with session.reading(network) as engine:
            session.progress("edge statistics", None)
            results.put(key(Kind.STATISTICS, Settings()), statistics := measured.edge_statistics(engine))
    return statistics


@workflow
def build_atlas(session: Session, folder: Path, output: Path | None) -> tuple[int, Path]:
    """Works in a workspace of its own, and gives the number of networks and where they went."""
    lines, output = [], output or atlas.REFERENCE_FILE
    with TemporaryDirectory(dir=session.temp_dir) as home:
        session = replace(session, home=Path(home))
        for request, credit in listed_networks(folder):
            network = import_network(session, request).network
            analysis = analyse_network(session, network, Settings(), resample=True)
            dropped = sum(network.report.dropped.values())
            lines.append(atlas.Entry(analysis, edge_statistics(session, network), dropped, credit).to_json() + "\n")
    with files.replacing(output) as draft:
        draft.write_text("".join(lines), "utf-8")
    return len(lines), output
