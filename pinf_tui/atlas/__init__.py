"""What ships with pinf-tui about public networks: reference results, and a catalogue of downloads."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from pinf_tui.model.errors import PinfError
from pinf_tui.model.results import Analysis, Fit, Stability
from pinf_tui.model.settings import Settings

PREFIX = "atlas:"
REFERENCE_FILE = Path(__file__).with_name("reference.jsonl")


@dataclass(frozen=True)
class Entry:
    """One reference network, analysed with the default settings."""

    analysis: Analysis
    statistics: dict[str, float]
    dropped: int
    credit: str

    def analysis_for(self, settings: Settings, *, resampled: bool) -> Analysis:
        if (settings.for_resampling() if resampled else settings.for_fit()) != Settings():
            raise PinfError(
                "The atlas holds results for the default settings only, and curves made differently cannot be "
                f"compared. Leave out {replace(settings, estimator='paper').options()}, or leave out the atlas."
            )
        return replace(self.analysis, settings=settings)

    def to_json(self) -> str:
        analysis = self.analysis
        values = {
            "name": analysis.network,
            "domain": analysis.domain,
            "family": analysis.family,
            "credit": self.credit,
            "dropped": self.dropped,
            "statistics": _rounded(self.statistics, 10),
            "fit": _rounded(asdict(analysis.fit), 12),
            "stability": _rounded({name: asdict(each) for name, each in analysis.stability.items()}, 4),
        }
        return json.dumps(values, separators=(",", ":"))


@cache
def entries() -> dict[str, Entry]:
    found = {}
    for values in map(json.loads, REFERENCE_FILE.read_text("utf-8").splitlines()):
        stability = {name: Stability.from_json(each) for name, each in values["stability"].items()}
        name, fit = PREFIX + values["name"], Fit.from_json(values["fit"])
        analysis = Analysis(name, values["domain"], values["family"], Settings(), fit, stability, in_atlas=True)
        found[name] = Entry(analysis, values["statistics"], values["dropped"], values["credit"])
    return found


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(each, digits) for name, each in value.items()}
    if isinstance(value, list):
        return [_rounded(each, digits) for each in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value
