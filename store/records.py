"""What the workspace knows about a network without opening its edges."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ImportReport:
    files: list[str]
    columns: dict[str, str]
    rows: int
    edges: int
    nodes: int
    # Whether every participant is a plain whole number, which then is its own id.
    integer_ids: bool
    dropped: dict[str, int]
    self_loops: int
    repeated_across_files: int
    first_time: str
    last_time: str
    # "date" is microseconds since 1970; None is a plain number.
    time_unit: str | None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Network:
    """`id` names the folder and lasts as long as the network; `version` changes with its edges."""

    id: str
    version: str
    name: str
    domain: str
    family: str
    fingerprint: str
    report: ImportReport

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Network":
        return cls(**{**fields, "report": ImportReport(**fields["report"])})
