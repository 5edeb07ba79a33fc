"""Generated networks of three kinds, for the demo."""

import numpy as np

from pinf_tui.method.matrix import Array

# Participants, edges, the share of the period over which they arrive, and how fast activity fades.
_KINDS = {
    "citation": (4000, 24_000, 1.0, 0.12),
    "email": (60, 30_000, 0.0, 5.0),
    "social": (400, 30_000, 0.5, 0.3),
}
KINDS = tuple(_KINDS)


def generate(kind: str, seed: int) -> tuple[Array, Array, Array]:
    """Sources, targets and Unix times."""
    participants, edges, arrival_span, lifetime = _KINDS[kind]
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    birth = np.sort(rng.random(participants)) * arrival_span
    appeal = np.minimum(rng.pareto(2.0, participants) + 1, 25)
    steps = np.linspace(0, 1, 301)[1:]
    sources, targets, times = [], [], []
    for now in steps:
        age = now - birth[birth <= now]
        if len(age) < 2:
            continue
        fading = np.exp(-age / lifetime) if kind == "citation" else 1 / (1 + age / lifetime) ** 1.5
        attention = appeal[: len(age)] * fading
        # A paper cites only when it appears; people write for as long as they are active.
        writing = np.exp(-age * len(steps) * 3) if kind == "citation" else attention
        count = edges // len(steps)
        sources.append(rng.choice(len(age), count, p=writing / writing.sum()))
        targets.append(rng.choice(len(age), count, p=attention / attention.sum()))
        times.append(birth[sources[-1]] if kind == "citation" else now + rng.random(count) / len(steps))
    source, target, time = np.concatenate(sources), np.concatenate(targets), np.concatenate(times)
    keep = source != target
    return source[keep], target[keep], (1.6e9 + 1e8 * time[keep]).astype(np.int64)
