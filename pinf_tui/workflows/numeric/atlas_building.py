"""Computing the atlas from its networks' files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pinf_tui import atlas
from pinf_tui.method import similarity
from pinf_tui.model.errors import PinfError
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.analysis import analyse_network
from pinf_tui.workflows.comparison import distance_matrix
from pinf_tui.workflows.importing import import_network
from pinf_tui.workflows.listed_networks import listed_networks
from pinf_tui.workflows.numeric.voting import calibrate
from pinf_tui.workflows.profiles import Profile, profiling
from pinf_tui.workflows.session import Session
from store import files

# With fewer, holding one out leaves nothing to choose between.
_FEWEST_FAMILIES = 3


def build(session: Session, folder: Path, output: Path) -> int:
    """Works in a workspace of its own, and gives the number of networks."""
    folders = [folder, *sorted(listing.parent for listing in folder.glob("*/networks.csv"))]
    requests = list(chain(*map(listed_networks, folders)))
    families = {request.family or request.name for request, _ in requests}
    if len(families) < _FEWEST_FAMILIES or not all(request.domain for request, _ in requests):
        raise PinfError(f"An atlas needs at least {_FEWEST_FAMILIES} families, and a domain for every network.")
    networks = []
    with TemporaryDirectory(dir=session.temp_dir) as home:
        session = replace(session, home=Path(home))
        for request, credit in requests:
            network = import_network(session, request).network
            analysis = analyse_network(session, network, Settings(), resample=True, with_lifetime=True)
            with profiling(session) as profile:
                statistics = profile(network).statistics
            if not statistics:
                raise PinfError(f"{network.name} has only self-loops.")
            name, dropped = atlas.PREFIX + network.name, sum(network.report.dropped.values())
            networks.append((atlas.Entry(name, network.domain, network.family, statistics, dropped, credit), analysis))
        analyses = [analysis for _, analysis in networks]
        dtw = np.array(distance_matrix(session, analyses, "dtw"))
    calibration = calibrate([Profile.of_entry(entry) for entry, _ in networks], dtw)
    between = {
        (measure, estimator): _distances(session, analyses, measure, estimator)
        for measure in atlas.SHIPPED_MEASURES
        for estimator in sorted({name for analysis in analyses for name in analysis.fit.curves})
    }
    with files.replacing(output) as draft:
        atlas.write(draft, networks, calibration, between)
    return len(networks)


def _distances(session: Session, analyses: Sequence[Analysis], measure: str, estimator: str) -> atlas.Distances:
    curves = {
        atlas.PREFIX + each.network: similarity.scaled(each.curve(estimator).h)
        for each in analyses
        if estimator in each.fit.curves
    }
    names = list(combinations(curves, 2))
    batches = similarity.distances([(curves[a], curves[b]) for a, b in names], measure, session.resources.threads)
    return [(a, b, distance) for (a, b), distance in zip(names, chain(*batches), strict=True)]
