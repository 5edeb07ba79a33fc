"""A network as prediction sees it: its labels and the statistics of its edges."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache

from pinf_tui import atlas
from pinf_tui.model.lifetime import Lifetime
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.analysis import analyse_network
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.lifetime import lifetime_of
from pinf_tui.workflows.on_demand import measuring
from pinf_tui.workflows.session import Session
from store.records import Network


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
        return atlas.entries()[self.name].analysis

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
                statistics = measuring.edge_statistics(session, engine(), network)
                results.put_if_possible(stored_as, statistics)
            return Profile(network.name, network.domain, network.family, statistics, network)

        yield profile
