"""The statistics that a domain is predicted from: what each means, and what it needs of a file."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pinf_tui.core import durations

DIRECTION, SELF_LOOPS, TIME_UNIT = "direction", "self-loops", "unit of time"
# Not traits, but a fingerprint: the events of the most active participants.
BUSIEST = tuple(f"busiest_{rank}" for rank in range(1, 11))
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
        return durations.rounded(round(value, 5))


# fmt: off
TRAITS = (
    Trait("participants", "participants", "few participants", "many participants", math.log),
    Trait("partners", "partners per participant", "few partners each", "many partners each", math.log),
    Trait("leaves", "share with one partner", "few with a single partner", "many with a single partner"),
    Trait("twice", "share with two events", "few with just two events", "many with just two events"),
    Trait("hub", "share linked to the largest hub", "no wide-reaching hub", "a hub that reaches most", math.log),
    Trait("partner_gini", "Gini coefficient of partners", "evenly spread partners", "a few with most partners"),
    Trait("activity_gini", "Gini coefficient of events", "evenly spread activity", "a few with most activity"),
    Trait("assortativity", "correlation of partners' degrees", "hubs that link to the small", "like linking to like"),
    Trait("triangles", "share of links in a triangle", "few triangles", "many triangles"),
    Trait("overlap", "share of partners in common", "few shared partners", "many shared partners", math.sqrt),
    Trait("closure", "triangles over those by chance", "two sides, or no circles", "tight circles", _bounded_log),
    Trait("repeats", "events per link", "few events per pair", "many events per pair", _log_of_log),
    Trait("repeated", "share of links that repeat", "pairs that meet once", "pairs that meet again", math.sqrt),
    Trait("brief_links", "share of repeated links that are brief", "few brief exchanges", "brief exchanges"),
    Trait("same_partner", "share of events with the last partner", "changing partners", "running dialogues", math.sqrt),
    Trait("distinct_times", "distinct times per event", "coarse times", "fine times", math.log),
    Trait("batches", "share of events in one end's batch", "one edge at a time", "edges in batches"),
    Trait("gatherings", "share of events in both ends' batches", "no gatherings", "groups that meet at once"),
    Trait("one_new", "share of events with a newcomer", "few edges of newcomers", "edges made on arrival"),
    Trait("both_new", "share of events between newcomers", "few new pairs", "newcomers in pairs", math.sqrt),
    Trait("first_batches", "share of events in a first batch", "arrivals with one edge", "arrivals with many edges"),
    Trait("growth", "share of the span until half of the events", "a slowing pace", "a quickening pace"),
    Trait("arrival", "mean share of the log before arrival", "a fixed population", "a stream of newcomers"),
    Trait("once", "share seen at one time only", "few seen only once", "many seen only once"),
    Trait("stay", "mean share of the remaining log stayed", "short stays", "stays to the end"),
    Trait("brief_stays", "share of stays that are brief", "few passers-by", "many passers-by"),
    Trait("bursts", "unevenness of pauses", "a steady beat", "bursts of activity"),
    Trait("younger_age", "relative age of an event's younger end", "edges of the young", "edges between old hands"),
    Trait("older_age", "relative age of an event's older end", "few edges of veterans", "veterans in most edges"),
    Trait("turnover", "change in who is active between halves", "the same cast throughout", "a changing cast"),
    Trait("mutual", "share of links used both ways", "one-way links", "two-way links", math.sqrt, DIRECTION),
    Trait("replies", "share of repeats that turn round", "few replies", "many replies", float, DIRECTION),
    Trait("both_ends", "share that is source and target", "separate roles", "shared roles", float, DIRECTION),
    Trait("one_sided", "imbalance of sent and received", "balanced exchange", "one-sided exchange", float, DIRECTION),
    Trait("give_and_take", "correlation of sent and received", "givers and takers", "give and take", float, DIRECTION),
    Trait("self_loops", "share of self-loops", "few self-loops", "many self-loops", _log_above(0.001), SELF_LOOPS),
    Trait("span", "length of the log", "a short log", "a long log", math.log, TIME_UNIT),
    Trait("wait", "median wait until a pair meets again", "quick repeats", "slow repeats", math.log, TIME_UNIT),
)
# fmt: on


def lacking(statistics: Statistics) -> dict[str, str]:
    """What the file may have lost in the writing, and how that shows. Its own prediction does without those."""
    found = {}
    if statistics["mirrored"] >= _MIRRORED:
        found[DIRECTION] = "edges are listed both ways"
    elif not statistics["mutual"]:
        found[DIRECTION] = "no pair is ever listed the other way round"
    if not statistics["self_loops"]:
        found[SELF_LOOPS] = "there are none"
    if "span" not in statistics:
        found[TIME_UNIT] = "--time-format gives one at import"
    return found


def as_question(statistics: Statistics) -> list[float]:
    """One value for each trait; NaN for those that the file does not support."""
    return _scaled(statistics, set(lacking(statistics)))


def as_example(statistics: Statistics) -> list[float]:
    """The same for a known network. It keeps its zeros, which say how files of its domain usually look."""
    unknown = set(lacking(statistics)) - {SELF_LOOPS}
    if statistics["mirrored"] < _MIRRORED:
        unknown.discard(DIRECTION)
    return _scaled(statistics, unknown)


def _scaled(statistics: Statistics, without: set[str]) -> list[float]:
    return [math.nan if trait.needs in without else trait.scale(statistics[trait.name]) for trait in TRAITS]
