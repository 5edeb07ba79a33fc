"""Computing the atlas from its networks' files."""

import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from pinf_tui.comparison import maths as comparison_maths
from pinf_tui.comparison.stored import distance_matrix
from pinf_tui.core import atlas
from pinf_tui.core.atlas import Distances, Entry, analysis_file, distances_file
from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import analyse_network
from pinf_tui.datasets.fetching import listed_networks
from pinf_tui.datasets.importing import import_network
from pinf_tui.prediction.compute import calibrate
from pinf_tui.prediction.profiles import Profile, profiling
from pinf_tui.prediction.result import Calibration
from store.workspace import files

# With fewer, holding one out leaves nothing to choose between.
_FEWEST_FAMILIES = 3
_DIGITS, _DIGITS_OF_ESTIMATES = 11, 4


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
        write(draft, networks, calibration, between)
    return len(networks)


def _distances(session: Session, analyses: Sequence[Analysis], measure: str, estimator: str) -> atlas.Distances:
    curves = {
        atlas.PREFIX + each.network: comparison_maths.scaled(each.curve(estimator).h)
        for each in analyses
        if estimator in each.fit.curves
    }
    session.progress(f"comparing by {measure}", None)
    return [(a, b, comparison_maths.distance(curves[a], curves[b], measure)) for a, b in combinations(curves, 2)]


def write(
    path: Path,
    networks: Sequence[tuple[Entry, Analysis]],
    calibrated: Calibration,
    between: Mapping[tuple[str, str], Distances],
) -> None:
    """`between` is keyed by measure and estimator."""

    def members() -> Iterator[tuple[str, Any]]:
        yield "networks.json", [_rounded(asdict(entry), _DIGITS) for entry, _ in networks]
        yield "calibration.json", _rounded(asdict(calibrated), _DIGITS)
        for (measure, estimator), pairs in between.items():
            yield distances_file(measure, estimator), _rounded(pairs, _DIGITS)
        for entry, analysis in networks:
            stability = {name: asdict(each) for name, each in analysis.stability.items()}
            values = {
                "fit": _rounded(asdict(analysis.fit), _DIGITS),
                "stability": _rounded(stability, _DIGITS_OF_ESTIMATES),
                "lifetime": analysis.lifetime and _rounded(asdict(analysis.lifetime), _DIGITS),
            }
            yield analysis_file(entry.name), values

    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members():
            # A ZipInfo carries a fixed date, so that equal results give an equal file.
            archive.writestr(zipfile.ZipInfo(name), json.dumps(content, separators=(",", ":")), zipfile.ZIP_DEFLATED)


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(each, digits) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each, digits) for each in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value
