"""What a prediction rests on, in words."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np

from pinf_tui.method.matrix import Array
from pinf_tui.model import traits
from pinf_tui.model.traits import TRAITS, Trait
from pinf_tui.workflows.profiles import Profile

_SHOWN = 3
# In standard deviations over the known networks.
_STANDS_OUT = 0.5


def in_common(ours: Array, theirs: Array) -> list[str]:
    """The traits in which both lie furthest to one side of the known networks, and close together."""
    shared = np.minimum(np.abs(ours), np.abs(theirs))
    strength = np.where((ours * theirs > 0) & (shared >= _STANDS_OUT), shared - np.abs(ours - theirs), 0)
    return [TRAITS[index].high if ours[index] > 0 else TRAITS[index].low for index in _strongest(strength)]


def reasons(evidence: Array, target: Profile, voters: Sequence[Profile], rivals: Sequence[str]) -> list[str]:
    def typical(trait: Trait, domain: str) -> str:
        values = [each.statistics.get(trait.name, math.nan) for each in voters if each.domain == domain]
        known = [value for value in values if not math.isnan(value)]
        return f"{domain} {trait.shown(median(known)) if known else 'unknown'}"

    return [
        f"{trait.meaning}: {trait.shown(target.statistics[trait.name])} "
        f"(typical: {', '.join(typical(trait, domain) for domain in rivals)})"
        for trait in (TRAITS[index] for index in _strongest(evidence))
    ]


def notes(target: Profile, voters: Sequence[Profile], by: str) -> list[str]:
    found = []
    if by == "model":
        if lacking := [f"{what} ({why})" for what, why in traits.lacking(target.statistics).items()]:
            found.append(f"Not used: {', '.join(lacking)}.")
        if target.own and target.statistics["edges"] < target.own.report.edges:
            found.append(f"Judged by its first {target.statistics['edges']:,.0f} edges.")
    if own := sum(1 for each in voters if each.own):
        found.append(f"Of your labelled networks, {own} voted. How often the answer is right is known without them.")
    return found


def _strongest(strength: Array) -> list[int]:
    return [int(index) for index in np.argsort(-strength, kind="stable")[:_SHOWN] if strength[index] > 0]
