"""What can be exported, and a request for it."""

import shlex
from dataclasses import dataclass, field

from pinf_tui.model.errors import as_options
from pinf_tui.model.settings import Settings

KINDS = {
    "curves": "H at each age, with its band",
    "summary": "the figures of trust and the verdict",
    "uniqueness": "L1, L2 and cosine for each rho",
    "weights": "W for each participant",
    "similarity": "the matrix of distances",
    "distances": "the distance of each pair",
    "clusters": "the cluster of each network",
    "predictions": "the score of each domain",
    "snapshots": "each snapshot's times and counts",
    "matrix": "the non-zero cells of M*",
    "networks": "names, domains and counts",
}
COMPARING_KINDS = ("similarity", "distances", "clusters")
FIGURE_SUFFIXES = (".svg", ".png", ".pdf")


@dataclass(frozen=True)
class ExportRequest:
    kind: str
    names: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    output: str | None = None
    measure: str = "dtw"
    atlas: bool = False
    order: str = "domain"
    clusters: int | None = None
    by: str = "model"
    by_domain: bool = False
    force: bool = False
    raw: bool = False

    def options(self) -> list[str]:
        """Those beside the settings that differ from the defaults."""
        names = ("measure", "atlas", "order", "clusters", "by", "by_domain", "raw")
        plain = ExportRequest(self.kind)
        return as_options({name: value for name in names if (value := getattr(self, name)) != getattr(plain, name)})

    def outcome(self, rows: int | None) -> str:
        return f"Wrote {'a figure' if rows is None else f'{rows:,} rows'} to {self.output}."

    def command(self) -> str:
        options = [
            *as_options(self.settings.changed()),
            *self.options(),
            *["-o", self.output or ""] * bool(self.output),
        ]
        dashed = any(name.startswith("-") for name in self.names)
        words = [*options, "--", *self.names] if dashed else [*self.names, *options]
        return shlex.join(["pinf-tui", "export", self.kind, *words])
