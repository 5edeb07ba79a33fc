"""A request for an export."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from pinf_tui.model.errors import as_options
from pinf_tui.model.settings import Settings
from pinf_tui.model.wording import counted

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".json", ".jsonl")
FIGURE_SUFFIXES = (".svg", ".png", ".pdf")
SCALES = ("auto", "linear", "log")
_NOT_OPTIONS = ("kind", "names", "settings", "output", "force")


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
    age_scale: str = "auto"
    y_scale: str = "auto"
    force: bool = False
    raw: bool = False
    horizon: str | None = None
    cohorts: str | None = None
    group: str | None = None

    @property
    def suffix(self) -> str:
        """Any name that is not of another format means CSV."""
        suffix = Path(self.output or "").suffix.lower()
        return suffix if suffix in (*TABLE_SUFFIXES, *FIGURE_SUFFIXES) else ".csv"

    @property
    def is_figure(self) -> bool:
        return self.suffix in FIGURE_SUFFIXES

    @property
    def is_for_spreadsheets(self) -> bool:
        return self.suffix in (".csv", ".tsv")

    def options(self) -> dict[str, Any]:
        """Those beside the settings that differ from the defaults."""
        given = (each for each in fields(self) if each.name not in _NOT_OPTIONS)
        return {each.name: getattr(self, each.name) for each in given if getattr(self, each.name) != each.default}

    def outcome(self, rows: int | None) -> str:
        return f"Wrote {'a figure' if rows is None else counted(rows, 'row')} to {self.output}."

    def command(self) -> str:
        options = as_options(self.settings.changed() | self.options())
        if self.output:
            options += ["-o", self.output]
        return command_line(["export", self.kind], self.names, options)


def command_line(command: Sequence[str], names: Sequence[str], options: Sequence[str]) -> str:
    """For a shell. Names that would be taken for options go last."""
    is_dashed = any(name.startswith("-") for name in names)
    words = [*options, "--", *names] if is_dashed else [*names, *options]
    return shlex.join(["pinf-tui", *command, *words])
