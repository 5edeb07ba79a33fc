"""The key of each kind of stored result. The network's version is in the folder's name."""

from dataclasses import replace
from enum import StrEnum

from pinf_tui.model.settings import Settings
from store.files import text_digest


class Kind(StrEnum):
    FIT = "fit"
    STABILITY = "stability"
    ROLE_SCORE = "score"
    STATISTICS = "statistics"
    SNAPSHOTS = "snapshots"
    WEIGHTS = "weights"
    CELLS = "cells"
    CHANGES = "changes"


def key(kind: Kind, settings: Settings) -> str:
    """Covers just the settings that can change that kind of result."""
    fit = settings.for_fit()
    matrix = replace(fit, roles=1).for_fit()
    relevant = {
        Kind.STABILITY: settings.for_resampling(),
        Kind.ROLE_SCORE: replace(fit, seed=settings.seed),
        Kind.SNAPSHOTS: replace(matrix, changes="gains", influence="degree", burn_in=0).for_fit(),
        Kind.CELLS: matrix,
        Kind.CHANGES: replace(matrix, changes="gains", burn_in=0),
    }
    return f"{kind}-{text_digest(relevant.get(kind, fit).identity())[:20]}"
