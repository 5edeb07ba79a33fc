"""The known networks' vote on a domain, and how that vote fares on the atlas."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import numpy as np
from threadpoolctl import threadpool_limits

from pinf_tui import atlas
from pinf_tui.method import held_out
from pinf_tui.method.domains import DomainModel, Known, nearest_scores
from pinf_tui.method.matrix import Array
from pinf_tui.model import traits
from pinf_tui.model.errors import PinfError
from pinf_tui.model.prediction import Calibration, Evaluation, Neighbour, Prediction
from pinf_tui.model.prediction_text import lifetime_cell
from pinf_tui.workflows.comparison import distance_matrix, distance_table
from pinf_tui.workflows.numeric import explaining
from pinf_tui.workflows.numeric.kinship import Kinship
from pinf_tui.workflows.profiles import Profile
from pinf_tui.workflows.session import Session

_NEIGHBOURS = 5


def predict(session: Session, targets: Sequence[Profile], known: Sequence[Profile], by: str) -> list[Prediction]:
    # The matrices are too small to gain from threads, and results must not depend on their number.
    with threadpool_limits(1):
        return list(_Vote(session, known).predictions(targets, by))


def evaluate(session: Session, profiles: Sequence[Profile]) -> list[Evaluation]:
    known = as_known(profiles)
    dtw = np.array(distance_matrix(session, [each.analysis(session) for each in profiles], "dtw"))
    with threadpool_limits(1):
        by_model = held_out.nested(known, [known.questions], lambda done: session.progress("holding out", done))[0]
    return [evaluation("model", known, by_model), evaluation("dtw", known, held_out.nested_nearest(known, dtw))]


def evaluation(way: str, known: Known, answers: Sequence[list[int]]) -> Evaluation:
    names = known.domain_names
    pairs = zip(known.domains, answers, strict=True)
    return Evaluation(way, [(names[actual], [names[each] for each in answer]) for actual, answer in pairs])


def calibrate(profiles: Sequence[Profile], dtw: Array) -> Calibration:
    known = as_known(profiles)
    variant, least_score = held_out.choose(known)
    least_scores = {"model": least_score, "dtw": held_out.least_score_of_nearest(known, dtw)}
    return Calibration(variant, least_scores, held_out.widest_usual_gap(known))


def as_known(profiles: Sequence[Profile], families: Sequence[object] | None = None) -> Known:
    return Known.of(
        np.array([traits.as_example(each.statistics) for each in profiles]),
        np.array([traits.as_question(each.statistics) for each in profiles]),
        [each.domain for each in profiles],
        families or [each.family or each.name for each in profiles],
    )


class _Vote:
    def __init__(self, session: Session, known: Sequence[Profile]) -> None:
        self._session = session
        self._kinship = Kinship(session, known)
        self._voters = [each for each, votes in zip(known, self._kinship.votes, strict=True) if votes]
        self._known = as_known(self._voters, self._kinship.clans[self._kinship.votes].tolist())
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
        is_related = self._kinship.relatives(target)[self._kinship.votes]
        places = np.flatnonzero(~is_related)
        voters, names = [self._voters[place] for place in places], self._known.domain_names
        domains = {each.domain for each in voters}
        if len(domains) < 2:
            raise PinfError(f"Without the family of {target.name}, fewer than two domains are known.")
        model, calibration = self._model_of(tuple(places)), atlas.calibration()
        question = np.array(traits.as_question(target.statistics))
        gaps = model.distances(question)
        if dtw is None:
            distances, scores = gaps, model.scores(question[None], [calibration.variant])[0, 0]
        else:
            distances, scores = dtw[places], nearest_scores(dtw[places], self._known.only(places))
        ranking = [domain for domain in np.argsort(-scores, kind="stable") if names[domain] in domains]
        nearest = [
            Neighbour(
                voters[index].name,
                voters[index].domain,
                float(distances[index]),
                explaining.in_common(model, target, voters[index]),
                self._lifetime_of(voters[index]),
            )
            for index in np.argsort(distances, kind="stable")[:_NEIGHBOURS]
        ]
        if dtw is None:
            winner, rival = ranking[:2]
            evidence = model.evidence(question, winner, rival)
            reasons = explaining.reasons(evidence, target, voters, (names[winner], names[rival]))
        else:
            reasons = [f"its paper curve is nearest to that of {nearest[0].network}"]
        relatives = [self._voters[place].name for place in np.flatnonzero(is_related)]
        return Prediction(
            target.name,
            by,
            {names[domain]: float(scores[domain]) for domain in ranking},
            nearest,
            reasons,
            is_unusual=bool(gaps.min() > calibration.widest_usual_gap),
            held_out=[name for name in relatives if name != target.name],
            candidates=[names[domain] for domain in held_out.candidates(scores, calibration.least_scores[by])],
            notes=explaining.notes(target, voters, by),
        )
