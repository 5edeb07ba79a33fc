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
    return f"{kind}-{text_digest(_relevant(kind, settings).identity())[:20]}"


def _relevant(kind: Kind, settings: Settings) -> Settings:
    match kind:
        case Kind.STABILITY:
            return settings.for_resampling()
        case Kind.ROLE_SCORE:
            return replace(settings.for_fit(), seed=settings.seed)
        case Kind.SNAPSHOTS:
            return replace(settings, roles=1, changes="gains", influence="degree", burn_in=0).for_fit()
        case Kind.CELLS:
            return replace(settings, roles=1).for_fit()
        case Kind.CHANGES:
            return replace(settings, roles=1, changes="gains", burn_in=0).for_fit()
        case _:
            return settings.for_fit()
