"""A network as prediction sees it: its labels and the statistics of its edges."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from pinf_tui import atlas
from pinf_tui.model.lifetime import Lifetime
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.analysis import analyse_network
from pinf_tui.workflows.keys import Kind, key
from pinf_tui.workflows.lifetime import stored_lifetime
from pinf_tui.workflows.on_demand import on_demand
from pinf_tui.workflows.session import Session
from store.records import Network

if TYPE_CHECKING:
    from pinf_tui.workflows.numeric import measuring, storing
else:
    measuring = on_demand("pinf_tui.workflows.numeric.measuring")
    storing = on_demand("pinf_tui.workflows.numeric.storing")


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
            return stored_lifetime(session, self.own, Settings()) or storing.lifetime(session, self.own, Settings())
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
                results.put(stored_as, statistics)
            return Profile(network.name, network.domain, network.family, statistics, network)

        yield profile
