"""Taking the statistics of a stored network's edges."""

from pinf_tui.method.statistics import measure
from pinf_tui.workflows.session import Session
from store import statistics
from store.engine import Engine, reading
from store.records import Network


def edge_statistics(session: Session, engine: Engine, network: Network) -> dict[str, float]:
    with session.using([network]), reading(engine, session.workspace, network):
        found = statistics.beginning(engine, network)
    return measure(found.edges, found.ids, found.span, statistics.seconds_in(network.report.time_unit))
