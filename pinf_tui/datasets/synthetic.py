"""Generated networks with a known truth. Times run from 0 to 1 until `generate` turns them into Unix times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array

_START, _SPAN = 1.6e9, 1e8
_STEPS = 300
_PAPERS, _CITATIONS = 4000, 24_000
# How long a paper takes to be noticed, and to be forgotten.
_NOTICED, _FORGOTTEN = 0.03, 0.2
_MEAN_WAIT_FOR_A_REPLY = 2e-5
_MOST_RECIPIENTS = 5
_RECENT_PARTNERS = 30
# From ages (steps x participants), levels (one for each participant) and a generator to activity at those ages.
_Career = Callable[[Array, Array, np.random.Generator], Array]


@dataclass(frozen=True)
class _Community:
    career: _Career
    participants: int
    conversations: int
    # The standard deviation of the log of their levels.
    inequality: float
    # The share who are there from the start. The others arrive evenly.
    founders: float = 0
    # The chances of writing to an earlier partner, of a reply, and of one more recipient.
    loyalty: float = 0
    replies: float = 0
    copies: float = 0


def _rising_in_a_job(age: Array, level: Array, _rng: np.random.Generator) -> Array:
    """Everyone starts alike, and the mail gathers round those who rise."""
    return 1 + 2 * level * age


def _leaving(age: Array, level: Array, rng: np.random.Generator) -> Array:
    """One pace, until the end of a stay of random length."""
    return level * (age < rng.exponential(0.12, len(level)))


def _slowing(age: Array, level: Array, _rng: np.random.Generator) -> Array:
    """Nobody leaves, but the pace sinks to a tenth of the first."""
    return level * (0.1 + 0.9 * np.exp(-age / 0.1))


def _slowing_and_leaving(age: Array, level: Array, rng: np.random.Generator) -> Array:
    return _slowing(age, level, rng) * (age < rng.exponential(0.2, len(level)))


def _spells(age: Array, level: Array, rng: np.random.Generator) -> Array:
    """Each stretch of time is busy with one chance in five, whatever the age. Their length differs by participant."""
    stretch = (age / rng.uniform(0.02, 0.06, len(level)) + rng.random(len(level))).astype(int)
    is_busy = rng.random((stretch.max() + 1, len(level))) < 0.2
    return level * np.take_along_axis(is_busy, stretch, axis=0)


def _one_pace_for_life(age: Array, level: Array, _rng: np.random.Generator) -> Array:
    """H falls all the same if the network grows."""
    return np.broadcast_to(level, age.shape)


_COMMUNITIES = {
    "email": _Community(_rising_in_a_job, 150, 24_000, 1.2, founders=1, loyalty=0.75, replies=0.45, copies=0.35),
    "social": _Community(_slowing_and_leaving, 2000, 20_000, 1.2, founders=0.1, loyalty=0.1, replies=0.35),
    "growing": _Community(_one_pace_for_life, 3000, 40_000, 1.3),
    "leaving": _Community(_leaving, 2000, 20_000, 1.2, founders=0.1, loyalty=0.1, replies=0.35),
    "slowing": _Community(_slowing, 1200, 20_000, 1.2, founders=0.1, loyalty=0.1, replies=0.35),
    "spells": _Community(_spells, 1200, 20_000, 1.2, founders=0.1, loyalty=0.1, replies=0.35),
}
KINDS = ("citation", *_COMMUNITIES)


def generate(kind: str, seed: int) -> tuple[Array, Array, Array]:
    """Sources, targets and Unix times."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    source, target, time = _citations(rng) if kind == "citation" else _messages(_COMMUNITIES[kind], rng)
    keep = (source != target) & (time <= 1)
    return source[keep], target[keep], (_START + _SPAN * time[keep]).astype(np.int64)


def _citations(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """A paper cites once, when it appears."""
    birth = np.sort(rng.random(_PAPERS))
    appeal = rng.lognormal(0, 0.7, _PAPERS)
    sources, targets = [], []
    for papers in np.array_split(np.arange(_PAPERS), _STEPS)[1:]:
        age = birth[papers[0]] - birth[: papers[0]]
        attention = appeal[: papers[0]] * (1 - np.exp(-age / _NOTICED)) * np.exp(-age / _FORGOTTEN)
        sources.append(rng.choice(papers, _CITATIONS // _STEPS))
        targets.append(rng.choice(papers[0], _CITATIONS // _STEPS, p=attention / attention.sum()))
    source, target = np.unique([np.concatenate(sources), np.concatenate(targets)], axis=1)
    return source, target, birth[source]


def _messages(community: _Community, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    count = community.participants
    birth = np.where(rng.random(count) < community.founders, 0, rng.random(count))
    starts = np.arange(_STEPS) / _STEPS
    age = starts[:, None] - birth
    level = rng.lognormal(0, community.inequality, count)
    activity = np.where(age >= 0, community.career(np.maximum(age, 0), level, rng), 0)
    per_step = rng.multinomial(community.conversations, activity.sum(axis=1) / activity.sum())
    partners: list[list[int]] = [[] for _ in range(count)]
    messages = []
    for step in np.flatnonzero(per_step):
        chances = activity[step] / activity[step].sum()
        people = rng.choice(count, (per_step[step], 1 + _MOST_RECIPIENTS), p=chances).tolist()
        for (sender, *strangers), time in zip(people, starts[step] + rng.random(len(people)) / _STEPS, strict=True):
            for stranger in strangers[: rng.geometric(1 - community.copies)]:
                known = partners[sender][-_RECENT_PARTNERS:]
                recipient = known[rng.integers(len(known))] if known and rng.random() < community.loyalty else stranger
                # An edge is a gain for both ends, so whoever is away must get none.
                if not chances[recipient]:
                    continue
                partners[sender].append(recipient)
                partners[recipient].append(sender)
                messages.append((sender, recipient, time))
                if rng.random() < community.replies:
                    messages.append((recipient, sender, time + rng.exponential(_MEAN_WAIT_FOR_A_REPLY)))
    source, target, time = map(np.array, zip(*messages, strict=True))
    return source, target, time
