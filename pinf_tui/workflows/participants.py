"""Participants: their ranking by W, and one participant's trajectory against the model."""

from dataclasses import dataclass

from pinf_tui.model.errors import PinfError
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.analysis import analyse_network, cells_table, weights_table
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.keys import weight_column
from pinf_tui.workflows.session import Session
from store import tables
from store.records import Ranked


@dataclass(frozen=True)
class Trajectory:
    """By age, for the ages observed: in units of M* for `paper`, and of gains for `pooled`."""

    actual: list[float]
    fitted: list[float]


def weight_columns(analysis: Analysis) -> list[str]:
    return [weight_column(analysis.settings.estimator, role) for role in range(len(analysis.h))]


@workflow
def ranking(
    session: Session, name: str, settings: Settings, search: str = "", start: int = 0, count: int = 100
) -> tuple[list[Ranked], int]:
    """One page, and the number of participants that match."""
    network = session.workspace.find(name)
    columns = weight_columns(analyse_network(session, network, settings, resample=False))
    with session.reading(network) as engine:
        table = weights_table(session, network, settings)
        return tables.ranking(engine, table, network, columns, search, start, count)


def find(session: Session, name: str, settings: Settings, participant: str) -> Ranked:
    matches, _ = ranking(session, name, settings, participant, count=5)
    if matches and matches[0].participant == participant:
        return matches[0]
    similar = f" Similar names: {', '.join(each.participant for each in matches)}." if matches else ""
    raise PinfError(f"{name} has no fitted participant {participant!r}.{similar}")


@workflow
def trajectory(session: Session, name: str, settings: Settings, participant: Ranked) -> Trajectory:
    network = session.workspace.find(name)
    h = analyse_network(session, network, settings, resample=False).h
    actual = [0.0] * (len(h[0]) + settings.burn_in - participant.arrival)
    with session.reading(network) as engine:
        cells = cells_table(session, network, settings)
        for age, gain, value in tables.trajectory(engine, cells, participant.id):
            actual[age] = float(value if settings.estimator == "paper" else gain)
    roles = list(zip(participant.weights, h, strict=True))
    return Trajectory(actual, [sum(w * curve[age] for w, curve in roles) for age in range(len(actual))])
