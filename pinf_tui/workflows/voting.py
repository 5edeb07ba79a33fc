"""The known networks' vote on a domain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from pinf_tui import atlas
from pinf_tui.method import domains
from pinf_tui.method.matrix import Array
from pinf_tui.method.uniqueness import cosines
from pinf_tui.model.errors import NoNetworks, PinfError
from pinf_tui.model.prediction import Evaluation, Neighbour, Prediction
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.analysis import analyse_network, split_names
from pinf_tui.workflows.comparison import distance_matrix
from pinf_tui.workflows.reference import edge_statistics
from pinf_tui.workflows.session import Session
from store.records import Network

_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class _Known:
    analysis: Analysis
    statistics: dict[str, float]

    @property
    def features(self) -> Array:
        return domains.features(self.analysis.fit, self.statistics)

    @property
    def family(self) -> str:
        return self.analysis.family or self.analysis.network

    def is_copy_of(self, other: "_Known") -> bool:
        """Copies from different publishers differ by a few rows, or in the order of ties."""
        a, b = self.analysis.fit, other.analysis.fit
        gap = max(abs(a.edges - b.edges) / a.edges, abs(a.participants - b.participants) / a.participants)
        if gap > 0.1:
            return False
        agreement = cosines(np.array(self.analysis.h[0]), np.array(other.analysis.h[0]))
        return bool(gap <= 0.002 or agreement > (0.95 if gap <= 0.02 else 0.995))


def predict(session: Session, names: Sequence[str], by: str = "model") -> list[Prediction]:
    if by not in ("model", "dtw"):
        raise PinfError(f"--by takes model or dtw, not {by!r}.")
    reference = {name: _Known(entry.analysis, entry.statistics) for name, entry in atlas.entries().items()}
    own, shipped = split_names(session, names)
    targets = session.for_each(own, partial(_described, session)) if own or not shipped else []
    targets += [reference[name] for name in shipped]
    if not targets:
        raise NoNetworks()
    known = [*reference.values(), *_own_networks(session, targets)]
    return [_predict(session, target, known, by) for target in targets]


def evaluate(session: Session) -> list[Evaluation]:
    """Each way of predicting, on the atlas, with each family held out in turn."""
    known = [_Known(entry.analysis, entry.statistics) for entry in atlas.entries().values()]
    features, labels = (
        np.array([each.features for each in known]),
        np.array([each.analysis.domain for each in known]),
    )
    families = np.array([each.family for each in known])
    dtw = np.array(distance_matrix(session, [each.analysis for each in known], "dtw"))
    ways = {
        "model": domains.BOTH,
        "model, H alone": domains.CURVES,
        "model, statistics alone": domains.EDGES,
        "dtw": None,
    }
    evaluations = []
    for way, columns in ways.items():
        outcomes = []
        for index, each in enumerate(known):
            others = families != each.family
            if columns is None:
                scores = domains.nearest_scores(dtw[index, others], labels[others].tolist())
            else:
                scores = domains.DomainModel(features[others], labels[others].tolist(), columns).scores(features[index])
            outcomes.append((each.analysis.network, each.analysis.domain, next(iter(scores))))
        evaluations.append(Evaluation(way, outcomes))
    return evaluations


def _described(session: Session, network: Network) -> _Known:
    if network.report.edges < Settings.snapshots:
        raise PinfError(
            f"{network.name} has {network.report.edges} edges. Prediction uses the atlas's settings, "
            f"which need at least {Settings.snapshots}."
        )
    return _Known(analyse_network(session, network, Settings(), resample=False), edge_statistics(session, network))


def _own_networks(session: Session, targets: list[_Known]) -> list[_Known]:
    """Those that vote, and those that may tie a family to another by being a copy."""
    families = {each.family for each in targets}
    families |= {network.family for network in session.workspace.networks() if network.domain and network.family}

    def described(network: Network) -> _Known | None:
        matters = network.domain or network.family in families
        return _described(session, network) if matters and network.report.edges >= Settings.snapshots else None

    return list(filter(None, session.for_each([], described)))


def _related_families(target: _Known, networks: list[_Known]) -> set[str]:
    """Its own, and every family that a chain of copies leads to."""
    related, waiting = {target.family}, [target, *(each for each in networks if each.family == target.family)]
    while waiting:
        member = waiting.pop()
        found = {each.family for each in networks if each.family not in related and member.is_copy_of(each)}
        related |= found
        waiting += [each for each in networks if each.family in found]
    return related


def _predict(session: Session, target: _Known, networks: list[_Known], by: str) -> Prediction:
    related = _related_families(target, networks)
    labelled = [each for each in networks if each.analysis.domain]
    own = [each for each in labelled if not each.analysis.in_atlas]
    # A labelled copy takes the place of the atlas's network, so that it does not vote twice.
    known = [each for each in labelled if not (each.analysis.in_atlas and any(map(each.is_copy_of, own)))]
    voters = [each for each in known if each.family not in related]
    labels = [each.analysis.domain for each in voters]
    if len(set(labels)) < 2:
        raise PinfError(f"Without the family of {target.analysis.network}, fewer than two domains are known.")
    if by == "dtw":
        matrix = np.array(distance_matrix(session, [each.analysis for each in (target, *voters)], "dtw"))
        distances, among_known = matrix[0, 1:], matrix[1:, 1:]
        scores = domains.nearest_scores(distances, labels)
        reasons = [f"its paper curve is nearest to that of {voters[int(np.argmin(distances))].analysis.network}"]
    else:
        model = domains.DomainModel(np.array([each.features for each in voters]), labels)
        distances, among_known = model.distances(target.features), model.known_distances()
        scores = model.scores(target.features)
        winner, runner_up = list(scores)[:2]
        evidence = list(model.evidence(target.features, winner, runner_up).items())[:3]
        reasons = [_reason(part, target, voters, winner, runner_up) for part, effect in evidence if effect > 0]
    nearest = [
        Neighbour(voters[index].analysis.network, labels[index], float(distances[index]))
        for index in np.argsort(distances, kind="stable")[:_NEIGHBOURS]
    ]
    unusual = domains.is_unusual(distances, among_known, [each.family for each in voters])
    name = target.analysis.network
    held_out = [each.analysis.network for each in known if each.family in related and each.analysis.network != name]
    return Prediction(name, by, scores, nearest, reasons, unusual, held_out)


def _reason(part: str, target: _Known, voters: list[_Known], *rivals: str) -> str:
    if part not in domains.STATISTICS:
        return f"the shape of its {part} curve is more like {rivals[0]} than {rivals[1]}"
    medians = [
        f"{domain} {np.median([each.statistics[part] for each in voters if each.analysis.domain == domain]):.3g}"
        for domain in rivals
    ]
    return f"{domains.STATISTICS[part]}: {target.statistics[part]:.3g} (typical: {', '.join(medians)})"
