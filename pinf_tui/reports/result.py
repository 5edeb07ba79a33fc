"""A request for a report, and the parts that one is made of."""

from base64 import b64encode
from dataclasses import dataclass, field

from pinf_tui.core.errors import as_options
from pinf_tui.core.exports import command_line
from pinf_tui.core.settings import Settings
from pinf_tui.core.wording import TextRows
from pinf_tui.curves.result import Analysis
from pinf_tui.groups.result import Groups


@dataclass(frozen=True)
class ReportRequest:
    names: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    output: str = "report.html"
    force: bool = False
    # How many leading participants of each network to name. With 0, the report names nobody.
    top: int = 0
    # Rankings are by the pooled W unless the user named an estimator.
    estimator_given: bool = False

    def outcome(self) -> str:
        return f"Wrote a report to {self.output}."

    def command(self) -> str:
        values = self.settings.changed()
        if self.top:
            values["top"] = self.top
        if self.top and self.estimator_given:
            values["estimator"] = self.settings.estimator
        return command_line(["report"], self.names, [*as_options(values), "-o", self.output])


@dataclass(frozen=True)
class Picture:
    svg: bytes
    description: str
    inches: float

    @property
    def address(self) -> str:
        """A browser runs nothing inside an image, and fetches nothing for it."""
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"


@dataclass(frozen=True)
class Section:
    """One network's part of a report."""

    # Its name may have been made to differ from the other sections'.
    analysis: Analysis
    stored_name: str
    # The import report, or for a network of the atlas its credit.
    provenance: list[str]
    import_command: str | None = None
    groups: list[Groups] = field(default_factory=list)
    leaders: TextRows = field(default_factory=list)
    leaders_caption: str = ""
    estimator_given: bool = False
