"""The key of each kind of stored result. The network's version is in the folder's name."""

from enum import Enum

from pinf_tui.core.settings import METHOD_VERSION, Settings, Stage
from store.workspace.files import text_digest


class Kind(Enum):
    """The prefix of a result's files, and the stages whose settings can change it."""

    STATISTICS = "statistics", Stage(0)
    SNAPSHOTS = "snapshots", Stage.SELECTION | Stage.SNAPSHOTS
    CHANGES = "changes", Stage.SELECTION | Stage.SNAPSHOTS | Stage.INFLUENCE
    CELLS = "cells", Stage.UP_TO_MATRIX
    ROLE_SCORE = "score", Stage.UP_TO_MATRIX | Stage.DRAWS
    FIT = "fit", Stage.UP_TO_FIT
    WEIGHTS = "weights", Stage.UP_TO_FIT
    STABILITY = "stability", Stage.UP_TO_RESAMPLING
    LIFETIME = "lifetime", Stage.SELECTION | Stage.READING | Stage.INFLUENCE | Stage.DRAWS
    FORECAST = "forecast", Stage.SELECTION | Stage.SNAPSHOTS | Stage.INFLUENCE | Stage.READING | Stage.FORECAST
    GROUPS = "groups", Stage.UP_TO_MATRIX | Stage.READING | Stage.DRAWS

    def __init__(self, prefix: str, stages: Stage) -> None:
        self.prefix, self.stages = prefix, stages


def key(kind: Kind, settings: Settings, *details: object) -> str:
    """Settings at their defaults are no part of it, so adding a setting keeps every stored result."""
    identity = repr((METHOD_VERSION, sorted(settings.changed(kind.stages).items()), details))
    return f"{kind.prefix}-{text_digest(identity)[:20]}"


def weight_column(estimator: str, role: int) -> str:
    """Its name in the stored table of weights. Roles count from 0."""
    return f"{estimator}{role + 1}"
