"""Logs with a known truth."""

import numpy as np

from pinf_tui.core.settings import Settings
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.lifetime.stored import lifetimes

DAY = 86_400


def planted(ageing_, calendar=np.ones_like, *, closed=False, weaker=0, seed=0):
    """1,000 days in which 900 participants each start at about 0.06 links a day. Each link is to a shared hub."""
    rng = np.random.default_rng(seed)
    born = np.zeros(900) if closed else rng.uniform(0, 1000, 900)
    level = rng.gamma(2, 0.03, 900) * np.exp(-weaker * born / 1000)
    who = np.repeat(np.arange(900), rng.poisson(level * (1000 - born)))
    when = rng.uniform(born[who], 1000)
    kept = rng.random(len(who)) < ageing_(when - born[who]) * calendar(when)
    who, when = np.r_[np.arange(900), who[kept], 900], np.r_[born, when[kept], 0]
    return who, np.full(len(who), 900), (1.5e9 + when * DAY).astype(np.int64)


def fading(age):
    return np.exp(-age / 200)


def lifetime_of(session, name="n", **settings):
    return lifetimes(session, [name], Settings.of(**settings))[name]


def measured(session, data, name="n", **settings):
    import_network(session, ImportRequest(name=name, data=tuple(data), replace=True))
    return lifetime_of(session, name, **settings)
