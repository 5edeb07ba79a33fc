"""The known networks' vote on a domain: who may vote, what it rests on, and how it fares on the atlas."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from pinf_tui.comparison.stored import distance_matrix, distance_table
from pinf_tui.core import atlas
from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import Session
from pinf_tui.core.workers import Array
from pinf_tui.prediction.maths import domains
from pinf_tui.prediction.maths.domains import DomainModel, Known, candidates, nearest_scores
from pinf_tui.prediction.maths.statistics import BUSIEST
from pinf_tui.prediction.profiles import TRAITS, Profile, Trait, lacking, query_row, training_row
from pinf_tui.prediction.result import Calibration, Evaluation, Neighbour, Prediction
from pinf_tui.prediction.words import lifetime_cell

_NEIGHBOURS = 5
# Listing edges both ways, or dropping self-loops, changes none of these.
_COUNTS = ("participants", "links", "events")
_GRAPH = ("participants", "links", "partner_gini")
_NEARLY_COMPLETE = 0.9
# Copies from different publishers differ by a few rows. The more the counts differ, the closer the curves must be.
_NEAR, _COSINE_IF_NEAR = 0.02, 0.95
_FAR, _COSINE_IF_FAR = 0.1, 0.995
_HUB_SLACK, _HUB_GAP_PER_MISSING_EVENT = 0.01, 3
_SHOWN = 3
# In standard deviations over the known networks.
_STANDS_OUT = 0.5


def predict(session: Session, targets: Sequence[Profile], known: Sequence[Profile], by: str) -> list[Prediction]:
    # The matrices are too small to gain from threads, and results must not depend on their number.
    with threadpool_limits(1):
        return list(_Vote(session, known).predictions(targets, by))


def evaluate(session: Session, profiles: Sequence[Profile]) -> list[Evaluation]:
    known = as_known(profiles)
    dtw = np.array(distance_matrix(session, [each.analysis(session) for each in profiles], "dtw"))
    with threadpool_limits(1):
        by_model = domains.nested(known, [known.queries], lambda done: session.progress("holding out", done))[0]
    return [evaluation("model", known, by_model), evaluation("dtw", known, domains.nested_nearest(known, dtw))]


def evaluation(way: str, known: Known, answers: Sequence[list[int]]) -> Evaluation:
    names = known.domain_names
    pairs = zip(known.domains, answers, strict=True)
    return Evaluation(way, [(names[actual], [names[each] for each in answer]) for actual, answer in pairs])


def calibrate(profiles: Sequence[Profile], dtw: Array) -> Calibration:
    known = as_known(profiles)
    variant, least_score = domains.choose(known)
    least_scores = {"model": least_score, "dtw": domains.least_score_of_nearest(known, dtw)}
    return Calibration(variant, least_scores, domains.widest_usual_gap(known))


def as_known(profiles: Sequence[Profile], families: Sequence[object] | None = None) -> Known:
    return Known.of(
        np.array([training_row(each.statistics) for each in profiles]),
        np.array([query_row(each.statistics) for each in profiles]),
        [each.domain for each in profiles],
        families or [each.family or each.name for each in profiles],
    )


class _Vote:
    def __init__(self, session: Session, known: Sequence[Profile]) -> None:
        self._session = session
        self._relatives = Relatives(session, known)
        self._voters = [each for each, votes in zip(known, self._relatives.votes, strict=True) if votes]
        self._known = as_known(self._voters, self._relatives.components[self._relatives.votes].tolist())
        # Most targets have no relatives, and so share a model.
        self._model_of = lru_cache(2)(lambda places: DomainModel(self._known.only(np.array(places))))
        self._lifetime_of = cache(lambda voter: lifetime_cell(voter.lifetime(session)))

    def predictions(self, targets: Sequence[Profile], by: str) -> Iterator[Prediction]:
        dtw = None
        if by == "dtw":
            rows, columns = ([each.analysis(self._session) for each in side] for side in (targets, self._voters))
            dtw = np.array(distance_table(self._session, rows, columns, "dtw"))
        for index, target in enumerate(targets):
            self._session.progress("predicting", index / len(targets))
            yield self._prediction(target, by, None if dtw is None else dtw[index])

    def _prediction(self, target: Profile, by: str, dtw: Array | None) -> Prediction:
        is_related = self._relatives.of(target)[self._relatives.votes]
        places = np.flatnonzero(~is_related)
        voters, names = [self._voters[place] for place in places], self._known.domain_names
        domains = {each.domain for each in voters}
        if len(domains) < 2:
            raise PinfError(f"Without the family of {target.name}, fewer than two domains are known.")
        model, calibration = self._model_of(tuple(places)), Calibration.from_json(atlas.calibration())
        query = np.array(query_row(target.statistics))
        gaps = model.distances(query)
        if dtw is None:
            distances, scores = gaps, model.scores(query[None], [calibration.variant])[0, 0]
        else:
            distances, scores = dtw[places], nearest_scores(dtw[places], self._known.only(places))
        ranking = [domain for domain in np.argsort(-scores, kind="stable") if names[domain] in domains]
        nearest = [
            Neighbour(
                voters[index].name,
                voters[index].domain,
                float(distances[index]),
                _in_common(model, target, voters[index]),
                self._lifetime_of(voters[index]),
            )
            for index in np.argsort(distances, kind="stable")[:_NEIGHBOURS]
        ]
        if dtw is None:
            winner, rival = ranking[:2]
            evidence = model.evidence(query, winner, rival)
            reasons = _reasons(evidence, target, voters, (names[winner], names[rival]))
        else:
            reasons = [f"its curve H is nearest in shape to that of {nearest[0].network}"]
        relatives = [self._voters[place].name for place in np.flatnonzero(is_related)]
        return Prediction(
            target.name,
            by,
            {names[domain]: float(scores[domain]) for domain in ranking},
            nearest,
            reasons,
            is_unusual=bool(gaps.min() > calibration.widest_usual_gap),
            held_out=[name for name in relatives if name != target.name],
            candidates=[names[domain] for domain in candidates(scores, calibration.least_scores[by])],
            notes=_notes(target, voters, by),
        )


class Relatives:
    """Which known networks must not vote on a target: its copies, its family, and theirs in turn."""

    def __init__(self, session: Session, known: Sequence[Profile]) -> None:
        self._known = known
        self._counts = np.array([_values(each, _COUNTS) for each in known])
        self._busiest = np.array([_values(each, BUSIEST) for each in known])
        self._graphs = np.array([_values(each, _GRAPH) for each in known])
        self._families = np.array([each.family for each in known])
        self._unit_curve = cache(lambda profile: _unit_curve(session, profile))
        # The connected components of being a copy or of one family.
        self.components = np.arange(len(known))
        # A labelled copy takes the place of the atlas's network, so that it does not vote twice.
        self.votes = np.array([bool(each.domain) for each in known])
        in_atlas = np.array([not each.own for each in known])
        for index, profile in enumerate(known):
            copies = self._copies(profile) if profile.own else np.zeros(len(known), bool)
            self.components[self._with_components(copies | self._family(profile))] = self.components[index]
            if profile.domain:
                self.votes[copies & in_atlas] = False

    def of(self, target: Profile) -> Array:
        """Of shape (known,), and true for the target itself where it is known."""
        return self._with_components(self._copies(target) | self._family(target))

    def _with_components(self, chosen: Array) -> Array:
        return np.isin(self.components, self.components[chosen])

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
            cosine = self._unit_curve(profile) @ self._unit_curve(self._known[index])
            is_copy[index] = cosine > (_COSINE_IF_NEAR if gaps[index] <= _NEAR else _COSINE_IF_FAR)
        return is_copy

    def _has_same_graph(self, profile: Profile) -> Array:
        """As a copy with coarser times has. Nearly complete graphs are equal by chance."""
        participants, links, _ = graph = _values(profile, _GRAPH)
        is_telling = participants < links < _NEARLY_COMPLETE * participants * (participants - 1) / 2
        return np.isclose(self._graphs, graph, rtol=1e-9).all(axis=1) & is_telling


def _values(profile: Profile, names: Sequence[str]) -> Array:
    return np.array([profile.statistics[name] for name in names])


def _unit_curve(session: Session, profile: Profile) -> Array:
    h = np.array(profile.analysis(session).h[0])
    return h / np.linalg.norm(h)


def _in_common(model: DomainModel, target: Profile, neighbour: Profile) -> list[str]:
    """The traits in which both lie furthest to one side of the known networks, and close together."""
    ours, theirs = (model.standard(np.array(query_row(each.statistics))) for each in (target, neighbour))
    shared = np.minimum(np.abs(ours), np.abs(theirs))
    strength = np.where((ours * theirs > 0) & (shared >= _STANDS_OUT), shared - np.abs(ours - theirs), 0)
    strongest = _strongest(strength, [target, neighbour])
    return [TRAITS[index].high if ours[index] > 0 else TRAITS[index].low for index in strongest]


def _reasons(evidence: Array, target: Profile, voters: Sequence[Profile], rivals: Sequence[str]) -> list[str]:
    def typical(trait: Trait, domain: str) -> str:
        members = [each.statistics for each in voters if each.domain == domain]
        known = [statistics[trait.name] for statistics in members if trait.can_be_told(statistics)]
        return f"{domain}: {trait.shown(median(known)) if known else 'unknown'}"

    return [
        f"{trait.meaning}: {trait.shown(target.statistics[trait.name])} "
        f"(usual for {'; for '.join(typical(trait, domain) for domain in rivals)})"
        for trait in (TRAITS[index] for index in _strongest(evidence, [target]))
    ]


def _notes(target: Profile, voters: Sequence[Profile], by: str) -> list[str]:
    found = []
    if by == "model":
        if unused := [f"{what} ({why})" for what, why in lacking(target.statistics).items()]:
            found.append(f"Not used: {'; '.join(unused)}.")
        if target.own and target.statistics["edges"] < target.own.report.edges:
            found.append(f"Judged by its first {target.statistics['edges']:,.0f} edges.")
    if own := sum(1 for each in voters if each.own):
        found.append(
            f"It was also compared with {own} of your labelled networks; the accuracy was measured without those."
        )
    return found


def _strongest(strength: Array, about: Sequence[Profile]) -> list[int]:
    ranked = [index for index in np.argsort(-strength, kind="stable").tolist() if strength[index] > 0]
    return [index for index in ranked if all(TRAITS[index].can_be_told(each.statistics) for each in about)][:_SHOWN]
