"""What a report says beyond each question's own words: how its networks compare, and the methods."""

from itertools import groupby
from typing import NamedTuple

from pinf_tui.core import durations
from pinf_tui.core.settings import CALENDAR_SPLITS, Settings
from pinf_tui.core.wording import TextRows, listed
from pinf_tui.curves.result import Analysis
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.lifetime.result import LEAST_FALL, Ageing, Cause, Lifetime

QUESTION = (
    "Do participants gain fewer links as they get older, and why? A participant is a person, a paper or anything else "
    "that has links, and its age is the time since it first appeared."
)
OVERVIEW_LEGEND = [
    "halved at: the age by which gains have halved, from their peak after the first rush.",
    "came once: the share of newcomers who were never seen again.",
]
DIAGNOSTICS_LEGEND = (
    "split-half and early-late: the cosine between the curves of two random halves, and of earlier and later arrivals. "
    "opening share: the gains of those who arrived in the first 5% of the snapshots."
)
_PAPER = "Uncovering Patterns of Participant-Invariant Influence in Networks"
_RESAMPLING = {"folds": "cross-validation", "bootstrap": "the bootstrap"}
_MOST_NAMED = 6
_DAYS_IN = {durations.DAYS: 1, durations.YEARS: float(durations.DAYS_IN_A_YEAR)}
# Halving ages are interpolated between wide bins, so those within this ratio count as alike.
_UNLIKE_AGES = 1.5
# The first burst is a fixed share of a log, so logs that differ this much in length give different halving ages.
_UNLIKE_SPANS = 3
# For each verdict and cause, what to say of the networks that have it.
_OUTCOMES = {
    (Ageing.AGES, Cause.LEAVING): "In {}, they mostly leave.",
    (Ageing.AGES, Cause.SLOWING): "In {}, they stay but slow down.",
    (Ageing.AGES, Cause.BOTH): "In {}, many leave, and those who stay slow down.",
    (Ageing.AGES, None): "In {}, they get less attention with age.",
    (Ageing.BURST, None): "In {}, newcomers start busy, but no lasting decline is shown.",
    (Ageing.NONE, None): "In {}, no ageing is shown.",
    (Ageing.UNKNOWN, None): "For {}, the data cannot tell.",
}


class Findings(NamedTuple):
    headline: str
    # A sentence for each verdict and cause that occurs.
    outcomes: list[str]
    # Where gains halve soonest and latest. Empty where under two networks can be compared.
    speed: str


def findings(analyses: list[Analysis]) -> Findings:
    compared = _in_order(analyses)
    ageing = sum(lifetime.ageing is Ageing.AGES for _, lifetime in compared)
    headline = (
        f"In {ageing} of the {len(compared)} networks, participants gain less as they get older."
        if ageing
        else f"None of the {len(compared)} networks shows ageing."
    )
    outcomes = [
        _OUTCOMES[outcome].format(listed([analysis.network for analysis, _ in members], most=_MOST_NAMED))
        for outcome, members in groupby(compared, key=lambda pair: _outcome(pair[1]))
    ]
    return Findings(headline, outcomes, _speed(compared))


def overview(analyses: list[Analysis]) -> TextRows:
    """One row for each network. The first three columns are text."""
    rows = [["network", "domain", "ageing", "halved at", "came once", "observed for", "participants"]]
    for analysis, lifetime in _in_order(analyses):
        once = lifetime.careers.once if lifetime.careers else None
        rows.append(
            [
                analysis.network,
                analysis.domain,
                lifetime_words.verdict_phrase(lifetime),
                _duration(lifetime.halving_age, lifetime.unit) if lifetime.halving_age else "-",
                "-" if once is None else f"{once:.0%}",
                _duration(lifetime.span, lifetime.unit) if lifetime.unit else "no dates",
                f"{analysis.fit.participants:,}",
            ]
        )
    return rows


def _in_order(analyses: list[Analysis]) -> list[tuple[Analysis, Lifetime]]:
    """With their lifetimes. Those with one verdict and cause stand together."""
    pairs = [(each, each.lifetime) for each in analyses if each.lifetime]
    return sorted(pairs, key=lambda pair: list(_OUTCOMES).index(_outcome(pair[1])))


def _outcome(lifetime: Lifetime) -> tuple[Ageing, Cause | None]:
    return lifetime.ageing, lifetime.cause


def _speed(compared: list[tuple[Analysis, Lifetime]]) -> str:
    """Times without a unit cannot be compared."""
    halving = sorted(
        (lifetime.halving_age * days, lifetime.span * days, analysis.network)
        for analysis, lifetime in compared
        if lifetime.halving_age and (days := _DAYS_IN.get(lifetime.unit))
    )
    if len(halving) < 2:
        return ""
    (soonest, first_span, first), (latest, last_span, last) = halving[0], halving[-1]
    soon, late = _duration(soonest, durations.DAYS), _duration(latest, durations.DAYS)
    if latest < _UNLIKE_AGES * soonest:
        return f"Where gains halve, they do so at about the same age, near {soon}."
    sentence = f"Gains halve soonest in {first}, at an age of {soon}, and latest in {last}, at {late}."
    if last_span > _UNLIKE_SPANS * first_span:
        sentence += f" But {last} was observed for much longer, which by itself can make that age later."
    return sentence


def _duration(duration: float, unit: str) -> str:
    return durations.in_words(duration, unit, whole=True)


def methods(analyses: list[Analysis]) -> list[tuple[str, str]]:
    """A paragraph for each topic, to adapt for a paper."""
    settings = analyses[0].settings
    paragraphs = {
        "Reading": "Who counts, the step of time and the window of observation were read from each log. Stray edges "
        "long before or after the rest, and an unfinished last month or year, were left out. A participant is born "
        "with its first edge, and those of the first 5% of the window are left out, since they may be older. Dated "
        "participants, such as papers, are born on their date and gain incoming links.",
        "Ageing": "Gains by age in real time come from two rank-1 Poisson fits with exposure: one follows the same "
        "participants, and one compares ages within a period. A fall is sure if it is at least "
        f"{LEAST_FALL}-fold in both after three jackknife standard errors are taken off. The share who are active is "
        "tested in the same way. For undated participants, a fall within the first 1% of the window is a first burst, "
        "and a later one counts as ageing only if its cause is found.",
        "Why": "The window was cut into 100 periods. Participants slow down if the first half of their stays surely "
        "holds 1.2 times the gains of the second, with and without allowing for the calendar. They leave if under half "
        "of those who fall silent for 10 periods gain again within 50. Spells of activity meet neither test.",
        "Groups": "Groups were compared at one age by permuting their labels, with Holm's correction.",
        "Forecast": "The forecast is a mixture of signals from each participant's past gains, with weights fitted by "
        "maximum likelihood to earlier periods. It was tested on the latest edges, using only those before them.",
        "Curve H": _method_of_h(settings),
    }
    if len(analyses) > 1:
        paragraphs["Distances"] = f"Dynamic time warping between the {settings.estimator} curves, scaled to [0, 1]."
    return list(paragraphs.items())


def _method_of_h(settings: Settings) -> str:
    if settings.split in CALENDAR_SPLITS:
        snapshots = f"one snapshot for each calendar {settings.split}"
    else:
        alike = "equally many edges" if settings.split == "edges" else "equal duration"
        snapshots = f"{settings.snapshots:,} snapshots of {alike}"
    fitted = (
        "The paper's estimator is the rank-1 non-negative least-squares fit to these, and the pooled one a rank-1 "
        "Poisson fit in which every gain counts equally."
        if settings.roles == 1
        else f"{settings.roles} roles were fitted by non-negative matrix factorisation."
    )
    return (
        f"H follows “{_PAPER}”: the edges were cut into {snapshots}, and each participant's {settings.changes} in "
        f"{settings.influence} were aligned at its arrival. {fitted} A curve is called stable if random halves of the "
        f"participants give nearly the same one, by cosine. Uniqueness was tested by {_RESAMPLING[settings.resample]}, "
        f"with seed {settings.seed}."
    )
