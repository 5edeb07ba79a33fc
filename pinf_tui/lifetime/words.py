"""A lifetime in plain words and as a table, the same in every front end."""

import math
from collections.abc import Callable

from pinf_tui.core import durations
from pinf_tui.core.durations import briefly, in_words, per_unit, rounded
from pinf_tui.core.wording import GAINS, Answer, TextRows, counted, listed
from pinf_tui.lifetime.result import (
    LEAST_FALL,
    LEAST_GAINS,
    LEAST_NEWCOMERS,
    AgeBin,
    Ageing,
    Fall,
    Lack,
    Lifetime,
    is_finding,
)

# Other random groups move a fall by up to about this much.
_NEAR_THE_CUT_OFF = 1.1
AGEING_CELLS = {Ageing.AGES: "ages", Ageing.BURST: "burst", Ageing.NONE: "none", Ageing.UNKNOWN: "unknown"}
# Where there is more room than in a cell.
AGEING_PHRASES = AGEING_CELLS | {Ageing.BURST: "first burst only", Ageing.NONE: "no ageing shown"}


def of_lifetime(lifetime: Lifetime) -> list[Answer]:
    answers = [_AGEING_ANSWERS[lifetime.ageing](lifetime)]
    if not lifetime.lack:
        answers.append(_pace(lifetime))
    if lifetime.median_stay is not None:
        answers.append(_stay(lifetime.median_stay, lifetime.unit))
    return answers


def pace_cell(lifetime: Lifetime) -> str:
    """How fast it ages, in about 14 characters, such as "halves by 6 mo" or "1.9x by 1 y"."""
    if halving := lifetime.halving:
        _, older = halving
        return f"halves by {durations.briefly(older.age_to, lifetime.unit)}"
    fall = lifetime.lasting_fall if lifetime.ageing is Ageing.AGES else lifetime.any_fall
    if not fall or not is_finding(fall):
        return ""
    return f"{_fold(fall)}x by {durations.briefly(lifetime.bins[fall.older].age_to, lifetime.unit)}"


def basis(lifetime: Lifetime) -> Answer:
    """Whom the lifetime is about."""
    born = "dated, as papers are" if lifetime.is_dated else "born with their first edge"
    brief = f"{counted(lifetime.newcomers, 'newcomer')}, {born}."
    return Answer("Basis", brief, [brief, f"They hold {lifetime.share:.0%} of all {GAINS[lifetime.influence]}."])


def _ages(lifetime: Lifetime) -> Answer:
    fall = lifetime.lasting_fall
    assert fall
    extent = f"{_extent(fall, lifetime)}, and that much is not the doing of growth, the calendar or weaker cohorts."
    if not lifetime.halving:
        older = in_words(lifetime.bins[fall.older].age_to, lifetime.unit)
        brief = f"Yes: gains fall at least {_fold(fall)}-fold by an age of {older}."
        return Answer("Ageing", brief, ["Yes.", f"Gains fall {extent}", *_closeness(fall)])
    halve = f"halve {_ages_between(*lifetime.halving, lifetime.unit)}."
    return Answer("Ageing", f"Yes: gains {halve}", ["Yes.", f"Gains {halve}", f"They fall {extent}"])


def _burst(lifetime: Lifetime) -> Answer:
    assert lifetime.any_fall
    sentences = [
        "Only a first burst.",
        f"Gains fall {_extent(lifetime.any_fall, lifetime)}, but once the first rush is over no ageing is shown.",
        *_closeness(lifetime.any_fall),
    ]
    return Answer("Ageing", "Only a first burst, with no ageing shown after it.", sentences)


def _none(lifetime: Lifetime) -> Answer:
    if is_finding(lifetime.rate_fall):
        brief = "None shown: gains fall, but the calendar or growth can explain it."
        reason = (
            "The same participants do gain less as time goes on, but so do the young beside them, so the calendar or "
            "growth can explain it."
        )
    else:
        brief = "None shown: gains do not clearly fall with age."
        reason = f"Gains do not clearly fall with age, not even {LEAST_FALL}-fold."
    return Answer("Ageing", brief, ["None shown.", reason, *_closeness(lifetime.any_fall)])


def _unknown(lifetime: Lifetime) -> Answer:
    open_log = "A log that starts before people join, or goes on while many more do, would answer it."
    cure = "Dates for more of the participants (--node-times) would answer it." if lifetime.is_dated else open_log
    newcomers = "with a date inside the log" if lifetime.is_dated else "after its opening"
    brief, reason, cure = {
        Lack.NEWCOMERS: (
            "too few participants arrive during the log",
            f"The log has {counted(lifetime.newcomers, 'newcomer')} {newcomers}, and it takes {LEAST_NEWCOMERS} to "
            "tell age from calendar time.",
            cure,
        ),
        Lack.SHARE: (
            "nearly everyone active is there from the start",
            f"Newcomers hold only {lifetime.share:.1%} of the gains. For everyone else, age is just calendar time.",
            cure,
        ),
        Lack.SPREAD: (
            "nearly all newcomers arrive at about the same time",
            "Gains fall, but nearly all newcomers arrive at about the same time, so their age is just calendar time.",
            open_log,
        ),
        Lack.GAINS: (
            "newcomers gain too little to measure",
            f"Newcomers gain {counted(lifetime.gains, 'link')} in all, and it takes {LEAST_GAINS}.",
            "A longer or busier log would answer it.",
        ),
        Lack.BINS: (
            "too few ages have enough gains",
            "Fewer than two ranges of age have enough gains and participants to compare.",
            "A longer log, or finer times, would answer it.",
        ),
    }[lifetime.lack or Lack.BINS]
    return Answer("Ageing", f"Unknown: {brief}.", ["Unknown.", reason, cure])


_AGEING_ANSWERS: dict[Ageing, Callable[[Lifetime], Answer]] = {
    Ageing.AGES: _ages,
    Ageing.BURST: _burst,
    Ageing.NONE: _none,
    Ageing.UNKNOWN: _unknown,
}


def _extent(fall: Fall, lifetime: Lifetime) -> str:
    younger, older = lifetime.bins[fall.younger], lifetime.bins[fall.older]
    return f"at least {_fold(fall)}-fold {_ages_between(younger, older, lifetime.unit)}"


def _ages_between(younger: AgeBin, older: AgeBin, unit: str) -> str:
    start, end = younger.age_from, in_words(older.age_to, unit)
    return f"between the ages of {in_words(start, unit)} and {end}" if start else f"by an age of {end}"


def _fold(fall: Fall) -> str:
    """Rounded down, since it is said to be the least."""
    return rounded(math.floor(fall.fold * 10) / 10 if fall.fold < 10 else math.floor(fall.fold))


def _closeness(fall: Fall | None) -> list[str]:
    if fall and LEAST_FALL / _NEAR_THE_CUT_OFF < fall.fold < LEAST_FALL * _NEAR_THE_CUT_OFF:
        return [f"This is a close call: the sure fall is {fall.fold:.2f}, and the cut-off {LEAST_FALL}."]
    return []


def _when(bin_: AgeBin, unit: str) -> str:
    if bin_.age_from:
        return f"after {in_words(bin_.age_from, unit)}"
    return f"in its first {in_words(bin_.age_to, unit).removeprefix('1 ')}"


def _pace(lifetime: Lifetime) -> Answer:
    """The first bin, the peak where that comes later, and bins on the way to the last."""
    # A rate far above `same_time` comes from a busy stretch of the calendar, and no newcomer should expect it.
    bins = [each for each in lifetime.bins if each.rate <= LEAST_FALL * each.same_time]
    unit = lifetime.unit
    peak = max(range(len(bins)), key=lambda place: min(bins[place].rate, bins[place].same_time))
    last = len(bins) - 1
    middle = peak if 0 < peak < last else last // 2
    first, *later = (bins[place] for place in sorted({0, middle, last}))
    rates = [f"{rounded(first.rate)} {GAINS[lifetime.influence]} {durations.per_unit(unit)} {_when(first, unit)}"]
    rates += [f"{rounded(each.rate)} {_when(each, unit)}" for each in later]
    if middle == peak and bins[peak].low > first.high and lifetime.ageing is Ageing.AGES:
        rates[1] = f"a peak of {rates[1]}"
    sentences = [f"A newcomer gains {listed(rates)}."]
    if is_finding(lifetime.rate_fall) or bins[last].rate > LEAST_FALL * first.rate:
        sentences.append("These rates include whatever the calendar did.")
    brief = f"{rounded(first.rate)} links {durations.per_unit(unit)} at first"
    if later:
        brief += f", {rounded(bins[last].rate)} {_when(bins[last], unit)}"
    return Answer("Pace", f"{brief}.", sentences)


def _stay(median: float, unit: str) -> Answer:
    if median:
        line = f"Half of the earlier newcomers were last seen within {in_words(median, unit)}."
    else:
        line = "At least half of the earlier newcomers never gained again."
    return Answer("Stay", line, [line])


def bin_table(measured: Lifetime) -> TextRows:
    def row(bin_: AgeBin) -> list[str]:
        ages = " to ".join(briefly(age, measured.unit) if age else "0" for age in (bin_.age_from, bin_.age_to))
        return [
            ages,
            f"{bin_.reached:,}",
            f"{bin_.gains:,}",
            rounded(bin_.rate, 3),
            f"{rounded(bin_.low)} to {rounded(bin_.high)}",
            rounded(bin_.same_time, 3),
            "-" if bin_.active is None else f"{bin_.active:.0%}",
        ]

    return [["age", "reached", "gains", "rate", "95% band", "same time", "active"], *map(row, measured.bins)]


def bin_legend(measured: Lifetime) -> list[str]:
    return [
        f"rate: what a newcomer gains {per_unit(measured.unit)}, following the same ones as they get older.",
        "same time: the same, from young and old at one moment. active: the share who gain at that age.",
    ]
