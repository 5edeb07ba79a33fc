"""What a prediction rests on, in words."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from pinf_tui.method.domains import DomainModel
from pinf_tui.method.matrix import Array
from pinf_tui.model import traits
from pinf_tui.model.traits import TRAITS, Trait
from pinf_tui.workflows.profiles import Profile

_SHOWN = 3
# In standard deviations over the known networks.
_STANDS_OUT = 0.5


def in_common(model: DomainModel, target: Profile, neighbour: Profile) -> list[str]:
    """The traits in which both lie furthest to one side of the known networks, and close together."""
    ours, theirs = (model.standard(np.array(traits.as_question(each.statistics))) for each in (target, neighbour))
    shared = np.minimum(np.abs(ours), np.abs(theirs))
    strength = np.where((ours * theirs > 0) & (shared >= _STANDS_OUT), shared - np.abs(ours - theirs), 0)
    strongest = _strongest(strength, [target, neighbour])
    return [TRAITS[index].high if ours[index] > 0 else TRAITS[index].low for index in strongest]


def reasons(evidence: Array, target: Profile, voters: Sequence[Profile], rivals: Sequence[str]) -> list[str]:
    def typical(trait: Trait, domain: str) -> str:
        members = [each.statistics for each in voters if each.domain == domain]
        known = [statistics[trait.name] for statistics in members if trait.can_be_told(statistics)]
        return f"{domain} {trait.shown(median(known)) if known else 'unknown'}"

    return [
        f"{trait.meaning}: {trait.shown(target.statistics[trait.name])} "
        f"(typical: {', '.join(typical(trait, domain) for domain in rivals)})"
        for trait in (TRAITS[index] for index in _strongest(evidence, [target]))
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


def _strongest(strength: Array, about: Sequence[Profile]) -> list[int]:
    ranked = [index for index in np.argsort(-strength, kind="stable").tolist() if strength[index] > 0]
    return [index for index in ranked if all(TRAITS[index].can_be_told(each.statistics) for each in about)][:_SHOWN]
