"""Which known networks must not vote on one another: a family, its members' copies, and their families."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from pinf_tui.method.matrix import Array
from pinf_tui.model.traits import BUSIEST
from pinf_tui.workflows.profiles import Profile
from pinf_tui.workflows.session import Session

# Listing edges both ways, or dropping self-loops, changes none of these.
_COUNTS = ("participants", "links", "events")
_GRAPH = ("participants", "links", "partner_gini")
_NEARLY_COMPLETE = 0.9
# Copies from different publishers differ by a few rows. The more the counts differ, the closer the curves must be.
_NEAR, _COSINE_IF_NEAR = 0.02, 0.95
_FAR, _COSINE_IF_FAR = 0.1, 0.995
_HUB_SLACK, _HUB_GAP_PER_MISSING_EVENT = 0.01, 3


class Kinship:
    def __init__(self, session: Session, known: Sequence[Profile]) -> None:
        self._known = known
        self._counts = np.array([_values(each, _COUNTS) for each in known])
        self._busiest = np.array([_values(each, BUSIEST) for each in known])
        self._graphs = np.array([_values(each, _GRAPH) for each in known])
        self._families = np.array([each.family for each in known])
        self._direction = cache(lambda profile: _direction(session, profile))
        # Related networks share a number.
        self.clans = np.arange(len(known))
        # A labelled copy takes the place of the atlas's network, so that it does not vote twice.
        self.votes = np.array([bool(each.domain) for each in known])
        in_atlas = np.array([not each.own for each in known])
        for index, profile in enumerate(known):
            copies = self._copies(profile) if profile.own else np.zeros(len(known), bool)
            self.clans[self._with_clans(copies | self._family(profile))] = self.clans[index]
            if profile.domain:
                self.votes[copies & in_atlas] = False

    def relatives(self, target: Profile) -> Array:
        """Of shape (known,), and true for the target itself where it is known."""
        return self._with_clans(self._copies(target) | self._family(target))

    def _with_clans(self, chosen: Array) -> Array:
        return np.isin(self.clans, self.clans[chosen])

    def _family(self, profile: Profile) -> Array:
        return (self._families == profile.family) & bool(profile.family)

    def _copies(self, profile: Profile) -> Array:
        counts, busiest = _values(profile, _COUNTS), _values(profile, BUSIEST)
        gaps = (np.abs(self._counts - counts) / np.maximum(self._counts, counts)).max(axis=1)
        # Networks of one size and with flat curves still differ in how active their hubs are.
        hub_gaps = np.abs(self._busiest - busiest).sum(axis=1) / busiest.sum()
        missing_events = np.abs(self._counts[:, -1] / counts[-1] - 1)
        may_be_copy = (gaps <= _FAR) & (hub_gaps <= _HUB_SLACK + _HUB_GAP_PER_MISSING_EVENT * missing_events)
        is_copy = (may_be_copy & (gaps == 0)) | self._has_same_graph(profile)
        for index in np.flatnonzero(may_be_copy & ~is_copy).tolist():
            cosine = self._direction(profile) @ self._direction(self._known[index])
            is_copy[index] = cosine > (_COSINE_IF_NEAR if gaps[index] <= _NEAR else _COSINE_IF_FAR)
        return is_copy

    def _has_same_graph(self, profile: Profile) -> Array:
        """As a copy with coarser times has. Nearly complete graphs are equal by chance."""
        participants, links, _ = graph = _values(profile, _GRAPH)
        is_telling = participants < links < _NEARLY_COMPLETE * participants * (participants - 1) / 2
        return np.isclose(self._graphs, graph, rtol=1e-9).all(axis=1) & is_telling


def _values(profile: Profile, names: Sequence[str]) -> Array:
    return np.array([profile.statistics[name] for name in names])


def _direction(session: Session, profile: Profile) -> Array:
    h = np.array(profile.analysis(session).h[0])
    return h / np.linalg.norm(h)
