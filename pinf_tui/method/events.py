"""A network as events, links and visits: the tables that its statistics are read from.

An event is a pair at a time, however many edges repeat it and whichever way they point. So only `upward`,
`downward` and `way` can tell how a file wrote its edges.
"""

import numpy as np

from pinf_tui.method.matrix import Array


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
    """A visit is a participant at a time. Ordered by participant and then by time, of shape (visits,)."""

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
