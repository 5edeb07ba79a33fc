"""One network as the app knows it, and the kinds of change that the panes redraw for."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto

from pinf_tui.core.errors import Exists, PinfError, Question
from pinf_tui.curves.result import Analysis
from pinf_tui.datasets.importing import ImportRequest
from pinf_tui.datasets.result import Network
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.ui.jobs import Job, JobState


class Change(Flag):
    ROWS = auto()
    SELECTION = auto()
    MATRIX = auto()
    JOBS = auto()
    ALL = ROWS | SELECTION | MATRIX | JOBS


class RowState(StrEnum):
    READY = auto()
    WORKING = auto()
    NOT_STARTED = "not started"
    CANCELLED = auto()
    FAILED = auto()
    NEEDS_ANSWER = "needs an answer"
    NOT_IMPORTED = "not imported"


@dataclass(frozen=True)
class Parked:
    """An import that stopped, and waits in the list until the user turns to it."""

    request: ImportRequest
    error: PinfError

    @property
    def is_question(self) -> bool:
        return isinstance(self.error, Question | Exists) or bool(self.error.remedies)


@dataclass(eq=False)
class Row:
    name: str
    domain: str
    edges: int
    # None for a network of the atlas, and for a parked import.
    network: Network | None
    analysis: Analysis | None = None
    # The last job that analysed it, or tried to.
    job: Job[Analysis] | None = None
    parked: Parked | None = None

    @property
    def state(self) -> RowState:
        if self.parked:
            return RowState.NEEDS_ANSWER if self.parked.is_question else RowState.NOT_IMPORTED
        if self.analysis and (not self.network or (self.analysis.stability and self.analysis.lifetime)):
            return RowState.READY
        if self.job is None:
            return RowState.NOT_STARTED
        if self.job.is_active:
            return RowState.WORKING
        return RowState.FAILED if self.job.state is JobState.FAILED else RowState.CANCELLED

    @property
    def lifetime(self) -> Lifetime | None:
        return self.analysis.lifetime if self.analysis else None

    @property
    def has_lifetime(self) -> bool:
        """Where ageing is unknown, there is none to draw."""
        return bool(self.lifetime and self.lifetime.bins)

    @property
    def h(self) -> list[float] | None:
        """The chosen estimator's first curve, if it has one."""
        curve = self.analysis and self.analysis.fit.curves.get(self.analysis.settings.estimator)
        return curve.h[0] if curve else None
