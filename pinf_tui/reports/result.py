"""A request for a report, and the parts that one is made of."""

from base64 import b64encode
from dataclasses import dataclass, field

from pinf_tui.core import durations
from pinf_tui.core.errors import InvalidSettings, PinfError, as_options
from pinf_tui.core.exports import command_line
from pinf_tui.core.settings import Settings
from pinf_tui.curves.result import Analysis
from pinf_tui.forecast.result import Forecast, Ranked
from pinf_tui.groups.result import Grouping, Groups


@dataclass(frozen=True)
class ReportRequest:
    names: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    output: str = "report.html"
    force: bool = False
    # How many leading participants of each network to name. With 0, the report names nobody.
    top: int = 0
    cohorts: str | None = None
    group: str | None = None
    # The age at which groups are compared, and how far the forecast looks ahead.
    horizon: str | None = None

    def check(self) -> None:
        """Refuses what is wrong whatever the networks."""
        if self.top < 0:
            raise InvalidSettings("--top takes 0 or more.", options=("top",))
        if self.horizon is not None:
            durations.parse_horizon(self.horizon, durations.DAYS)
        self.groupings()

    def groupings(self) -> list[Grouping]:
        """Those that were asked for."""
        asked = {"cohorts": self.cohorts, "group": self.group}
        return [Grouping(**{name: value}) for name, value in asked.items() if value is not None]

    def outcome(self) -> str:
        return f"Wrote a report to {self.output}."

    def command(self) -> str:
        values = {"top": self.top or None, "cohorts": self.cohorts, "group": self.group, "horizon": self.horizon}
        options = as_options(self.settings.changed() | values)
        return command_line(["report"], self.names, [*options, "-o", self.output])


@dataclass(frozen=True)
class Picture:
    svg: bytes
    description: str
    inches: float

    @property
    def address(self) -> str:
        """As an image and not inline SVG, since a browser runs no script inside an image."""
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"


@dataclass
class Section:
    """One network's part of a report."""

    # Where a report has several periods of one network, the name in here says which.
    analysis: Analysis
    stored_name: str
    # The import report, or for a network of the atlas its credit.
    provenance: list[str]
    import_command: str | None = None
    groups: list[Groups] = field(default_factory=list)
    forecast: Forecast | None = None
    leaders: list[Ranked] = field(default_factory=list)
    # Why this network cannot be grouped as asked.
    refusals: dict[Grouping, PinfError] = field(default_factory=dict)
