"""What ships with pinf-tui about public networks: reference results, and a catalogue of downloads.

The results are JSON files in one zip archive, so that a command unpacks only those that it needs.
"""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pinf_tui.model.errors import PinfError
from pinf_tui.model.lifetime import Lifetime
from pinf_tui.model.prediction import Calibration
from pinf_tui.model.results import Analysis, Fit, Stability
from pinf_tui.model.settings import Settings

PREFIX = "atlas:"
REFERENCE_FILE = Path(__file__).with_name("reference.zip")
# The other measures take no time to compute.
SHIPPED_MEASURES = ("dtw", "dtw-avg")
_DIGITS, _DIGITS_OF_ESTIMATES = 11, 4

# (network, network, distance)
Distances = Sequence[tuple[str, str, float]]


@dataclass(frozen=True)
class Entry:
    """One reference network, analysed with the default settings."""

    name: str
    domain: str
    family: str
    statistics: dict[str, float]
    dropped: int
    credit: str

    @cached_property
    def analysis(self) -> Analysis:
        values = _read(_analysis_file(self.name))
        stability = {name: Stability.from_json(each) for name, each in values["stability"].items()}
        fit, lifetime = Fit.from_json(values["fit"]), Lifetime.from_json(values["lifetime"])
        return Analysis(
            self.name, self.domain, self.family, Settings(), fit, stability, in_atlas=True, lifetime=lifetime
        )

    def analysis_for(self, settings: Settings, *, resampled: bool) -> Analysis:
        if (settings.for_resampling() if resampled else settings.for_fit()) != Settings():
            raise PinfError(
                "The atlas holds results for the default settings only, and curves made differently cannot be "
                f"compared. Leave out {settings.for_resampling().options()}, or leave out the atlas."
            )
        return replace(self.analysis, settings=settings)


@cache
def entries() -> dict[str, Entry]:
    return {values["name"]: Entry(**values) for values in _read("networks.json")}


@cache
def calibration() -> Calibration:
    return Calibration.from_json(_read("calibration.json"))


def distances(measure: str, estimator: str) -> Distances:
    return _read(_distances_file(measure, estimator)) if measure in SHIPPED_MEASURES else []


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
            yield _distances_file(measure, estimator), _rounded(pairs, _DIGITS)
        for entry, analysis in networks:
            stability = {name: asdict(each) for name, each in analysis.stability.items()}
            values = {
                "fit": _rounded(asdict(analysis.fit), _DIGITS),
                "stability": _rounded(stability, _DIGITS_OF_ESTIMATES),
                "lifetime": analysis.lifetime and _rounded(asdict(analysis.lifetime), _DIGITS),
            }
            yield _analysis_file(entry.name), values

    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members():
            # A ZipInfo carries a fixed date, so that equal results give an equal file.
            archive.writestr(zipfile.ZipInfo(name), json.dumps(content, separators=(",", ":")), zipfile.ZIP_DEFLATED)


@cache
def _archive() -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(REFERENCE_FILE.read_bytes()))


def _read(name: str) -> Any:
    return json.loads(_archive().read(name))


def _analysis_file(name: str) -> str:
    return f"analyses/{name.removeprefix(PREFIX)}.json"


def _distances_file(measure: str, estimator: str) -> str:
    return f"distances/{measure}-{estimator}.json"


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(each, digits) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each, digits) for each in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value
