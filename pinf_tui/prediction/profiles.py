"""A network as prediction sees it: its labels, the statistics of its edges, and what each of those means."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from pinf_tui.core import atlas, durations
from pinf_tui.core.keys import Kind, key
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import analyse_network, shipped_analysis
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.lifetime.stored import lifetime_of
from store.origin import read_origin
from store.workspace.records import Network

if TYPE_CHECKING:
    from store.engine import Engine

DIRECTION, SELF_LOOPS, TIME_UNIT = "the direction of edges", "self-loops", "durations"
# From this share of events written both ways at once, the file is taken to be undirected.
_MIRRORED = 0.9
_ABOUT_REPEATS, _FEW_REPEATS = ("replies", "brief_links", "wait"), 0.05
_SECONDS_IN_A_DAY = 86_400

Statistics = Mapping[str, float]


def _log_above(floor: float) -> Callable[[float], float]:
    return lambda value: math.log(value + floor)


def _bounded_log(value: float) -> float:
    return min(max(math.log(value), -4), 4)


def _log_of_log(value: float) -> float:
    return math.log(math.log(value) + 0.05)


@dataclass(frozen=True)
class Trait:
    name: str
    meaning: str
    # What a low and a high value look like.
    low: str
    high: str
    # Spreads the values evenly enough for a distance to mean something.
    scale: Callable[[float], float] = float
    needs: str | None = None

    def can_be_told(self, statistics: Statistics) -> bool:
        """Words about repeats would mislead where pairs hardly ever meet again."""
        return self.name in statistics and (self.name not in _ABOUT_REPEATS or statistics["repeated"] >= _FEW_REPEATS)

    def shown(self, value: float) -> str:
        if self.needs == TIME_UNIT:
            return durations.in_words(value / _SECONDS_IN_A_DAY, durations.DAYS)
        if self.meaning.startswith("share"):
            return f"{durations.rounded(round(100 * value, 3))}%"
        return durations.rounded(round(value, 5))


# fmt: off
TRAITS = (
    Trait("participants", "participants", "few participants", "many participants", math.log),
    Trait("partners", "partners per participant", "few partners each", "many partners each", math.log),
    Trait("leaves", "share of participants with one partner",
          "few have just one partner", "many have just one partner"),
    Trait("twice", "share of participants with two edges", "few have just two edges", "many have just two edges"),
    Trait("hub", "share of participants linked to the largest hub",
          "nobody is linked to many", "a hub is linked to many", math.log),
    Trait("partner_gini", "inequality in partners, from 0 to 1",
          "partners are spread evenly", "a few have most partners"),
    Trait("activity_gini", "inequality in edges, from 0 to 1", "edges are spread evenly", "a few have most edges"),
    Trait("assortativity", "how far hubs link to hubs, from -1 to 1",
          "hubs link to small participants", "hubs link to hubs"),
    Trait("triangles", "share of pairs with a partner in common", "few triangles", "many triangles"),
    Trait("overlap", "share of a pair's partners that both have",
          "few shared partners", "many shared partners", math.sqrt),
    Trait("closure", "triangles, as a multiple of chance", "few closed circles", "tight circles", _bounded_log),
    Trait("repeats", "edges per pair", "few edges per pair", "many edges per pair", _log_of_log),
    Trait("repeated", "share of pairs that meet again", "pairs meet only once", "pairs meet again", math.sqrt),
    Trait("brief_links", "share of repeating pairs that soon stop",
          "pairs keep in touch for long", "exchanges are brief"),
    Trait("same_partner", "share of edges that go to the previous partner",
          "partners keep changing", "long dialogues", math.sqrt),
    Trait("distinct_times", "distinct times per edge",
          "many edges share a time", "each edge has its own time", math.log),
    Trait("batches", "share of edges made several at once", "edges come one at a time", "edges come several at once"),
    Trait("gatherings", "share of edges made in group meetings", "no group meetings", "groups meet at once"),
    Trait("one_new", "share of edges with a newcomer", "few edges involve a newcomer", "many edges involve a newcomer"),
    Trait("both_new", "share of edges between two newcomers",
          "newcomers rarely come in pairs", "newcomers come in pairs", math.sqrt),
    Trait("first_batches", "share of edges that newcomers bring several at once",
          "newcomers bring one edge", "newcomers bring many edges"),
    Trait("growth", "share of the time that the first half of the edges took",
          "activity slows down", "activity speeds up"),
    Trait("arrival", "share of the log that passes before the average arrival",
          "most are there from the start", "newcomers keep coming"),
    Trait("once", "share of participants seen only once", "few are seen only once", "many are seen only once"),
    Trait("stay", "share of the rest of the log that participants stay for",
          "participants leave early", "participants stay to the end"),
    Trait("brief_stays", "share of returning participants who soon leave", "few passers-by", "many passers-by"),
    Trait("bursts", "how bursty activity is, where 0 is steady", "activity is steady", "activity comes in bursts"),
    Trait("younger_age", "age of an edge's newer end, from 0 to 1",
          "most edges have a recent arrival", "edges join long-time participants"),
    Trait("older_age", "age of an edge's older end, from 0 to 1",
          "few edges have an early arrival", "most edges have an early arrival"),
    Trait("turnover", "change in who is active, from 0 to 1",
          "the same participants stay active", "the active participants change"),
    Trait("mutual", "share of pairs with edges both ways",
          "links are one-way", "links are two-way", math.sqrt, DIRECTION),
    Trait("replies", "share of repeats that answer the previous edge", "few replies", "many replies", float, DIRECTION),
    Trait("both_ends", "share of participants who both send and receive",
          "senders and receivers differ", "most both send and receive", float, DIRECTION),
    Trait("one_sided", "gap between sent and received, from 0 to 1",
          "each sends about what it receives", "each mostly sends or mostly receives", float, DIRECTION),
    Trait("give_and_take", "how far busy senders also receive, from -1 to 1",
          "busy senders receive little", "busy senders receive much", float, DIRECTION),
    Trait("self_loops", "share of edges from a participant to itself",
          "few self-loops", "many self-loops", _log_above(0.001), SELF_LOOPS),
    Trait("span", "length of the log", "the log is short", "the log is long", math.log, TIME_UNIT),
    Trait("wait", "usual wait until a pair meets again",
          "pairs meet again soon", "pairs meet again after long", math.log, TIME_UNIT),
)
# fmt: on


def lacking(statistics: Statistics) -> dict[str, str]:
    """What the file may not record, and the sign of that. Its own prediction does without those traits."""
    found = {}
    if statistics["mirrored"] >= _MIRRORED:
        found[DIRECTION] = "they are undirected, or listed both ways"
    elif not statistics["mutual"]:
        found[DIRECTION] = "no pair is ever listed the other way round"
    if not statistics["self_loops"]:
        found[SELF_LOOPS] = "there are none"
    if "span" not in statistics:
        found[TIME_UNIT] = "the times are plain numbers; --time-format gives them a unit at import"
    return found


def query_row(statistics: Statistics) -> list[float]:
    """One value for each trait; NaN for those that the file does not support."""
    return _scaled(statistics, set(lacking(statistics)))


def training_row(statistics: Statistics) -> list[float]:
    """The same for a known network. It keeps its zeros, which say how files of its domain usually look."""
    unknown = set(lacking(statistics)) - {SELF_LOOPS}
    if statistics["mirrored"] < _MIRRORED:
        unknown.discard(DIRECTION)
    return _scaled(statistics, unknown)


def _scaled(statistics: Statistics, without: set[str]) -> list[float]:
    return [math.nan if trait.needs in without else trait.scale(statistics[trait.name]) for trait in TRAITS]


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
        found, origin = beginning(engine, network), read_origin(engine)
    statistics = measure(found.edges, found.ids, found.span, seconds_in(network.report.time_unit))
    # An undirected edge runs both ways, whichever end the file lists first.
    return statistics | {"mirrored": 1.0} if statistics and origin and origin.undirected else statistics
