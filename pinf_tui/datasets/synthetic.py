"""Generated networks for the demo. Times run from 0 to 1 until `generate` turns them into Unix times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array

KINDS = ("citation", "email", "social", "growing")
_START, _SPAN = 1.6e9, 1e8
_STEPS = 300
_PAPERS, _CITATIONS = 4000, 24_000
# How long a paper takes to be noticed, and to be forgotten.
_NOTICED, _FORGOTTEN = 0.03, 0.2
_MEAN_WAIT_FOR_A_REPLY = 2e-5
_MOST_RECIPIENTS = 5
_RECENT_PARTNERS = 30


@dataclass(frozen=True)
class _Community:
    participants: int
    conversations: int
    # The share who are there from the start. The others arrive evenly.
    founders: float
    # The standard deviation of the log of their levels.
    inequality: float
    # Takes ages and levels.
    activity_at: Callable[[Array, Array], Array]
    # The chances of writing to an earlier partner, of a reply, and of one more recipient.
    loyalty: float
    replies: float
    copies: float


def _growing_into_a_job(age: Array, level: Array) -> Array:
    """Everyone starts alike, and the mail gathers round those who rise."""
    return 1 + 2 * level * age


def _warming_up_and_drifting_off(age: Array, level: Array) -> Array:
    return (1 + level * (age / 0.1) ** 2) * np.exp(-age / 0.08)


def _one_rate_for_life(age: Array, level: Array) -> Array:
    """H falls all the same if the network grows."""
    return np.broadcast_to(level, age.shape)


_COMMUNITIES = {
    "email": _Community(150, 24_000, 1, 1.2, _growing_into_a_job, loyalty=0.75, replies=0.45, copies=0.35),
    "social": _Community(2500, 30_000, 0.1, 1.4, _warming_up_and_drifting_off, loyalty=0.1, replies=0.35, copies=0),
    "growing": _Community(3000, 40_000, 0, 1.3, _one_rate_for_life, loyalty=0, replies=0, copies=0),
}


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
    activity = np.where(age >= 0, community.activity_at(np.maximum(age, 0), level), 0)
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
                partners[sender].append(recipient)
                partners[recipient].append(sender)
                messages.append((sender, recipient, time))
                if rng.random() < community.replies:
                    messages.append((recipient, sender, time + rng.exponential(_MEAN_WAIT_FOR_A_REPLY)))
    source, target, time = map(np.array, zip(*messages, strict=True))
    return source, target, time
