"""A network as prediction sees it: its labels and the statistics of its edges."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from pinf_tui.core import atlas
from pinf_tui.core.keys import Kind, key
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import analyse_network, shipped_analysis
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.lifetime.stored import lifetime_of
from store.workspace.records import Network

if TYPE_CHECKING:
    from store.engine import Engine


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    domain: str
    family: str
    # Empty where every edge is a self-loop.
    statistics: dict[str, float]
    # None for a network of the atlas.
    own: Network | None = None

    @classmethod
    def of_entry(cls, entry: atlas.Entry) -> "Profile":
        return cls(entry.name, entry.domain, entry.family, entry.statistics)

    def analysis(self, session: Session) -> Analysis:
        if self.own:
            return analyse_network(session, self.own, Settings(), resample=False)
        return shipped_analysis(self.name)

    def lifetime(self, session: Session) -> Lifetime:
        if self.own:
            return lifetime_of(session, self.own, Settings())
        lifetime = self.analysis(session).lifetime
        assert lifetime
        return lifetime


@contextmanager
def profiling(session: Session) -> Iterator[Callable[[Network], Profile]]:
    """Gives a function from a network to its profile. All that are not stored yet share one engine."""

    stored_as = key(Kind.STATISTICS, Settings(), "edges")
    with ExitStack() as stack:
        engine = cache(lambda: stack.enter_context(session.engine()))

        def profile(network: Network) -> Profile:
            results = session.results(network)
            if (statistics := results.get(stored_as)) is None:
                statistics = _edge_statistics(session, engine(), network)
                results.put_if_possible(stored_as, statistics)
            return Profile(network.name, network.domain, network.family, statistics, network)

        yield profile


def _edge_statistics(session: Session, engine: "Engine", network: Network) -> dict[str, float]:
    from pinf_tui.prediction.maths.statistics import measure
    from store.queries.statistics import beginning, seconds_in

    with session.using([network]), engine.reading(session.workspace, network):
        found = beginning(engine, network)
    return measure(found.edges, found.ids, found.span, seconds_in(network.report.time_unit))
