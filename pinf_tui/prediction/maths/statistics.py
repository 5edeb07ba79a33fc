"""The statistics that a domain is predicted from. `profiles.TRAITS` says in words what each one is.

An event is a distinct (pair of participants, time), and a link is a distinct pair.
"""

from collections.abc import Sequence

import numpy as np

from pinf_tui.core.workers import Array

# Not traits, but a fingerprint that tells copies: the events of the most active participants.
BUSIEST = tuple(f"busiest_{rank}" for rank in range(1, 11))
_SAMPLED_LINKS = 3_000
# Bounds the memory of the search for triangles.
_WEDGES_AT_ONCE = 250_000
# A share of all events.
_BRIEF = 0.01
Statistics = dict[str, float]


class Events:
    """Ordered by pair and then by time, without self-loops. Every array is of shape (events,), or as noted."""

    def __init__(self, source: Array, target: Array, time: Array) -> None:
        """Edges in time order, none a self-loop, between participants numbered from 0 without gaps."""
        self.participants = int(max(source.max(), target.max())) + 1
        is_new_time = run_starts(time)
        # (distinct times,), as `moments` is. `step` is each event's place in them.
        self.times = time[is_new_time].astype(float)
        steps = np.cumsum(is_new_time, dtype=np.int32) - 1
        low, high = np.minimum(source, target), np.maximum(source, target)
        keys = np.ravel_multi_index((low, high, steps), (self.participants, self.participants, len(self.times)))
        order = np.argsort(keys)
        starts = np.flatnonzero(run_starts(keys[order]))
        self.low, self.high, self.step = (column[order[starts]] for column in (low, high, steps))
        runs_upward = (source < target)[order]
        self.upward = np.logical_or.reduceat(runs_upward, starts)
        self.downward = np.logical_or.reduceat(~runs_upward, starts)
        # 1 or -1, or 0 where edges ran both ways at once.
        self.way = self.upward.astype(np.int8) - self.downward

        counts = np.bincount(self.step)
        # A moment is the share of the events that came before, which needs no unit.
        self.moments = (np.cumsum(counts) - counts / 2) / len(starts)

        self.opens_link = run_starts(pair_keys(self.low, self.high))
        # (links,)
        self.link_starts = np.flatnonzero(self.opens_link)
        self.link_low, self.link_high = self.low[self.link_starts], self.high[self.link_starts]
        # (participants,)
        self.degree = self.count(self.link_low, self.link_high)

    def __len__(self) -> int:
        return len(self.low)

    def count(self, *ends: Array) -> Array:
        """How often each participant occurs."""
        return np.bincount(np.concatenate(ends), minlength=self.participants)


class Visits:
    """A visit is a distinct (participant, time), and a batch is a visit with several events.

    Ordered by participant and then by time, of shape (visits,).
    """

    def __init__(self, events: Events) -> None:
        keys = np.concatenate([pair_keys(events.low, events.step), pair_keys(events.high, events.step)])
        order = np.argsort(keys)
        opens_visit = run_starts(keys[order])
        # (2, events): the visit of each event's low and high end.
        self.of_event = np.empty((2, len(events)), np.int32)
        self.of_event.reshape(-1)[order] = np.cumsum(opens_visit, dtype=np.int32) - 1
        self.is_batch = np.bincount(self.of_event.reshape(-1)) > 1
        self.participant = np.concatenate([events.low, events.high])[order[opens_visit]]
        self.moment = events.moments[np.tile(events.step, 2)[order[opens_visit]]]
        self.is_first = run_starts(self.participant)
        # (participants,)
        self.count = np.bincount(self.participant)
        self.arrival = self.moment[self.is_first]
        self.departure = self.moment[np.cumsum(self.count) - 1]


def numbered(ends: Array, ids: Array) -> Array:
    """Ids as numbers from 0 without gaps, which follow the order of `ids`."""
    present, places = np.unique(ends, return_inverse=True)
    ranks = np.argsort(ids[np.isin(ids, present)]).astype(np.int32)
    return ranks[places].reshape(ends.shape)


def pair_keys(first: Array, second: Array) -> Array:
    """One number for each pair of 32-bit numbers, which sorts as the pairs do."""
    return (first.astype(np.int64) << 32) + second


def run_starts(values: Array) -> Array:
    """Whether each value differs from the one before it."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def measure(edges: Sequence[Array], ids: Array, span: float, seconds: float | None) -> Statistics:
    """`edges` are sources, targets and times in time order, and `seconds` is the length of a unit of time.

    The sample of links follows the order of `ids`. The result is empty where every edge is a self-loop.
    """
    source, target, time = edges
    is_loop = source == target
    if is_loop.all():
        return {}
    source, target = numbered(np.array([source[~is_loop], target[~is_loop]]), ids)
    events = Events(source, target, time[~is_loop])
    visits = Visits(events)
    found = {
        "edges": len(is_loop),
        "self_loops": _mean(is_loop),
        **_shape(events),
        **_triangles(events),
        **_repeats(events, visits),
        **_timing(events, visits),
        **_lives(events, visits),
        **_direction(events),
    }
    if seconds and span:
        waits = np.diff(events.times[events.step])[~events.opens_link[1:]]
        # Where no pair meets twice, the wait is longer than the log can show.
        found |= {"span": span * seconds, "wait": (np.median(waits) if waits.any() else span) * seconds}
    return {name: float(value) for name, value in found.items()}


def _shape(events: Events) -> Statistics:
    degree = events.degree
    ends = np.log(degree)[np.concatenate([events.link_low, events.link_high])]
    activity = events.count(events.low, events.high)
    busiest = np.sort(np.pad(activity, len(BUSIEST)))[::-1]
    return {
        **dict(zip(BUSIEST, busiest, strict=False)),
        "participants": events.participants,
        "links": len(events.link_starts),
        "events": len(events),
        "partners": degree.mean(),
        "leaves": _mean(degree == 1),
        "twice": _mean(activity == 2),
        "hub": degree.max() / events.participants,
        "partner_gini": _gini(degree),
        "activity_gini": _gini(activity),
        "assortativity": _correlation(ends, np.roll(ends, len(ends) // 2)),
    }


def _triangles(events: Events) -> Statistics:
    """On a seeded sample of links: each partner of the smaller end is looked up among the larger end's."""
    degree, low, high = events.degree, events.link_low, events.link_high
    neighbours = np.sort(np.concatenate([pair_keys(low, high), pair_keys(high, low)]))
    firsts = np.cumsum(degree) - degree
    drawn = np.sort(np.random.default_rng(0).choice(len(low), min(len(low), _SAMPLED_LINKS), replace=False))
    low, high = low[drawn], high[drawn]
    small, large = np.where(degree[low] <= degree[high], [low, high], [high, low])
    # Look-ups are quicker in rising order.
    order = np.argsort(large, kind="stable")
    small, large = small[order], large[order]

    def common_partners(links: Array) -> Array:
        sizes = degree[small[links]]
        starts = np.cumsum(sizes) - sizes
        theirs = neighbours[np.arange(sizes.sum()) + np.repeat(firsts[small[links]] - starts, sizes)]
        wanted = theirs + np.repeat(pair_keys(large[links] - small[links], np.zeros_like(links)), sizes)
        places = np.minimum(np.searchsorted(neighbours, wanted), len(neighbours) - 1)
        return np.add.reduceat(neighbours[places] == wanted, starts)

    batches = min(len(drawn), 1 + degree[small].sum() // _WEDGES_AT_ONCE)
    common = np.concatenate([common_partners(links) for links in np.array_split(np.arange(len(drawn)), batches)])
    possible = degree[small] - 1
    # The configuration model's expected number of common partners: k_a k_b (<k²> - <k>) / (<k> 2m) (Newman 2018).
    by_chance = (degree[low] * degree[high]).sum() * _mean(degree * (degree - 1)) / degree.mean() / degree.sum()
    return {
        "triangles": _mean(common > 0),
        "overlap": _mean(common[possible > 0] / possible[possible > 0]),
        "closure": (1 + common.sum()) / (1 + by_chance),
    }


def _repeats(events: Events, visits: Visits) -> Statistics:
    sizes = np.diff(events.link_starts, append=len(events))
    moment = events.moments[events.step]
    lengths = moment[events.link_starts + sizes - 1] - moment[events.link_starts]
    follows_on = (np.diff(visits.of_event) == 1).any(axis=0) & ~events.opens_link[1:]
    return {
        "repeats": sizes.mean(),
        "repeated": _mean(sizes > 1),
        "brief_links": _mean(lengths[sizes > 1] < _BRIEF),
        "same_partner": follows_on.sum() / len(events),
    }


def _timing(events: Events, visits: Visits) -> Statistics:
    in_batch, is_new = visits.is_batch[visits.of_event], visits.is_first[visits.of_event]
    elapsed = events.times - events.times[0]
    middle = min(int(np.searchsorted(events.moments, 0.5)), len(elapsed) - 1)
    return {
        "distinct_times": len(events.times) / len(events),
        "batches": _mean(in_batch[0] | in_batch[1]),
        "gatherings": _mean(in_batch[0] & in_batch[1]),
        "one_new": _mean(is_new[0] | is_new[1]),
        "both_new": _mean(is_new[0] & is_new[1]),
        "first_batches": _mean((is_new[0] & in_batch[0]) | (is_new[1] & in_batch[1])),
        "growth": elapsed[middle] / elapsed[-1] if elapsed[-1] else 0.5,
    }


def _lives(events: Events, visits: Visits) -> Statistics:
    stay, returns = visits.departure - visits.arrival, visits.count > 1
    # A pause against its participant's mean pause: the logs average 0 for a steady beat, and fall with bursts.
    counted = ~visits.is_first[1:] & (visits.count > 2)[visits.participant[1:]]
    pausing = visits.participant[1:][counted]
    relative_pauses = np.diff(visits.moment)[counted] * (visits.count - 1)[pausing] / stay[pausing]
    moment = events.moments[events.step]
    arrivals = visits.arrival[events.low], visits.arrival[events.high]
    is_early = moment <= 0.5
    early, late = (events.count(events.low[half], events.high[half]) for half in (is_early, ~is_early))
    return {
        "arrival": visits.arrival.mean(),
        "once": _mean(~returns),
        "stay": _mean(stay[returns] / (1 - visits.arrival[returns])),
        "brief_stays": _mean(stay[returns] < _BRIEF),
        "bursts": _mean(-np.log(relative_pauses)),
        "younger_age": _mean(1 - np.maximum(*arrivals) / moment),
        "older_age": _mean(1 - np.minimum(*arrivals) / moment),
        "turnover": np.abs(early - late).sum() / (2 * len(events)),
    }


def _direction(events: Events) -> Statistics:
    """None of these changes if every edge is reversed, since files differ in which end they call the source."""
    up, down = events.upward, events.downward
    sent, received = events.count(events.low[up], events.high[down]), events.count(events.high[up], events.low[down])
    turns = events.way[1:] * events.way[:-1] < 0
    return {
        "mirrored": _mean(up & down),
        "mutual": _mean(
            np.logical_or.reduceat(up, events.link_starts) & np.logical_or.reduceat(down, events.link_starts)
        ),
        "replies": _mean(turns[~events.opens_link[1:]]),
        "both_ends": _mean((sent > 0) & (received > 0)),
        "one_sided": np.abs(sent - received).sum() / (sent + received).sum(),
        "give_and_take": _correlation(np.log1p(sent), np.log1p(received)),
    }


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else 0.0


def _gini(values: Array) -> float:
    """G = 2 Σ (i - 1/2) x_i / (n Σ x) - 1, for x_1 ≤ ... ≤ x_n."""
    ranks = np.arange(len(values)) + 0.5
    return float(2 * (ranks * np.sort(values)).sum() / values.sum() / len(values) - 1)


def _correlation(a: Array, b: Array) -> float:
    return _mean((a - a.mean()) * (b - b.mean())) / (a.std() * b.std()) if np.ptp(a) and np.ptp(b) else 0.0
