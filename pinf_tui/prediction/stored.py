"""Predicting a network's domain from the atlas and the user's labelled networks, and scoring that."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pinf_tui.core import atlas
from pinf_tui.core.atlas import for_each_named
from pinf_tui.core.errors import PinfError
from pinf_tui.core.failures import workflow
from pinf_tui.core.session import Session
from pinf_tui.core.settings import METHOD_VERSION, Settings
from pinf_tui.prediction.profiles import Profile, profiling
from pinf_tui.prediction.result import WAYS, Evaluation, Prediction
from pinf_tui.version import __version__
from store.workspace.files import text_digest
from store.workspace.records import Network

# Curves with the atlas's settings need as many.
_FEWEST_EDGES = Settings.snapshots


@workflow
def predict(session: Session, names: Sequence[str], by: str = "model") -> list[Prediction]:
    if by not in WAYS:
        raise PinfError(f"--by takes {' or '.join(WAYS)}, not {by!r}.")
    targets, known = _profiles(session, names)
    # All that a stored prediction rests on, besides its network's edges.
    labels = [(each.name, each.domain, each.family, each.own and each.own.version) for each in known]
    basis = text_digest(repr((__version__, METHOD_VERSION, atlas.calibration(), labels)))
    found = {target: _stored(session, target, by, basis) for target in targets}
    if missing := [target for target in targets if not found[target]]:
        from pinf_tui.prediction import compute

        for target, prediction in zip(missing, compute.predict(session, missing, known, by), strict=True):
            found[target] = prediction
            _store(session, target, prediction, basis)
    return [prediction for prediction in found.values() if prediction]


@workflow
def evaluate(session: Session) -> list[Evaluation]:
    """Each way of predicting, on the atlas. Every choice is made again without each family in turn."""
    from pinf_tui.prediction import compute

    return compute.evaluate(session, list(map(Profile.of_entry, atlas.entries().values())))


def _profiles(session: Session, names: Sequence[str]) -> tuple[list[Profile], list[Profile]]:
    """Of the networks asked about, and of all that vote or can tie one family to another."""
    with profiling(session) as profile:

        def of_target(network: Network) -> Profile:
            # An activity log is stored as self-loops, which leave no statistics.
            if not (found := profile(network)).statistics:
                raise PinfError(
                    f"Predicting a domain needs a graph, and {network.name} has no edge between two participants: "
                    "it is an activity log (--no-target), or has only self-loops."
                )
            if network.report.edges < _FEWEST_EDGES:
                raise PinfError(
                    f"{network.name} has {network.report.edges} edges, and prediction needs at least {_FEWEST_EDGES}."
                )
            return found

        def of_known(network: Network) -> Profile | None:
            is_labelled = network.domain or network.family
            return profile(network) if is_labelled and network.report.edges >= _FEWEST_EDGES else None

        targets = for_each_named(session, names, of_target, Profile.of_entry)
        own = [each for each in session.for_each([], of_known) if each and each.statistics]
    return targets, [*map(Profile.of_entry, atlas.entries().values()), *own]


def _stored(session: Session, target: Profile, by: str, basis: str) -> Prediction | None:
    stored = session.results(target.own).get(f"prediction-{by}") if target.own else None
    if stored and stored["basis"] == basis and stored["prediction"]["network"] == target.name:
        return Prediction.from_json(stored["prediction"])
    return None


def _store(session: Session, target: Profile, prediction: Prediction, basis: str) -> None:
    if target.own:
        values = {"basis": basis, "prediction": asdict(prediction)}
        session.results(target.own).put_if_possible(f"prediction-{prediction.by}", values)


@workflow
def build_atlas(session: Session, folder: Path, output: Path | None) -> tuple[int, Path]:
    """Gives the number of networks and where they went."""
    output = output or atlas.REFERENCE_FILE
    from pinf_tui.prediction.atlas import build

    return build(session, folder, output), output
