"""A network's results as answers in plain words, the same on the command line, in the app and in reports."""

from collections.abc import Callable
from dataclasses import dataclass

from pinf_tui.model import durations
from pinf_tui.model.durations import in_words, rounded
from pinf_tui.model.lifetime import LEAST_FALL, LEAST_GAINS, LEAST_NEWCOMERS, AgeBin, Ageing, Fall, Lack, Lifetime, is_finding
from pinf_tui.model.results import Analysis
from pinf_tui.model.wording import counted

# Other random groups move a fall by up to about this much.
_NEAR_THE_CUT_OFF = 1.1
_GAINS = {"degree": "links", "in-degree": "incoming links", "out-degree": "outgoing links"}
AGEING_CELLS = {Ageing.AGES: "ages", Ageing.BURST: "burst", Ageing.NONE: "no", Ageing.UNKNOWN: "unknown"}


@dataclass(frozen=True)
class Answer:
    topic: str
    # One line that fits beside the topic in 80 columns.
    brief: str
    sentences: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def of_analysis(analysis: Analysis) -> list[Answer]:
    """Those that its results can give so far."""
    answers = of_lifetime(analysis.lifetime) if analysis.lifetime else []
    return [*answers, _trust(analysis)] if analysis.stability else answers


def of_lifetime(lifetime: Lifetime) -> list[Answer]:
    answers = [_AGEING_ANSWERS[lifetime.ageing](lifetime)]
    if not lifetime.lack:
        answers.append(_pace(lifetime))
    if lifetime.median_stay is not None:
        answers.append(_stay(lifetime.median_stay, lifetime.unit))
    return answers


def pace_cell(lifetime: Lifetime) -> str:
    """How fast it ages, in about 14 characters, such as "2x by 1 y"."""
    fall = lifetime.lasting_fall if lifetime.ageing is Ageing.AGES else lifetime.any_fall
    if not fall or not is_finding(fall):
        return ""
    return f"{rounded(fall.fold)}x by {durations.briefly(lifetime.bins[fall.older].age_from, lifetime.unit)}"


def basis(lifetime: Lifetime) -> str:
    """Whom the lifetime is about."""
    birth = "dated, as papers are" if lifetime.is_dated else "born with a first edge"
    return (
        f"The lifetime counts the {_GAINS[lifetime.influence]} of {counted(lifetime.newcomers, 'newcomer')}, each "
        f"{birth}. They hold {lifetime.share:.0%} of all {_GAINS[lifetime.influence]}."
    )


def _ages(lifetime: Lifetime) -> Answer:
    fall = lifetime.lasting_fall
    assert fall
    sentences = [
        f"Yes. {_describe(fall, lifetime)}.",
        "That much holds both for the same participants over time and for young and old at one moment, so growth, "
        "shocks and weaker cohorts do not explain it.",
        *_closeness(fall),
    ]
    older = in_words(lifetime.bins[fall.older].age_from, lifetime.unit)
    return Answer("Ageing", f"Yes: gains fall at least {rounded(fall.fold)}-fold by an age of {older}.", sentences)


def _burst(lifetime: Lifetime) -> Answer:
    assert lifetime.any_fall
    sentences = [
        f"Only a first burst. {_describe(lifetime.any_fall, lifetime)}, but no ageing is shown after that first stretch.",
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
        brief = "None shown: the same participants gain no less as they get older."
        reason = f"The same participants do not clearly gain {LEAST_FALL} times less as they get older."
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


def _describe(fall: Fall, lifetime: Lifetime) -> str:
    younger, older = (_when(lifetime.bins[each], lifetime.unit) for each in (fall.younger, fall.older))
    return f"A participant gains at least {rounded(fall.fold)} times as fast {younger} as {older}"


def _closeness(fall: Fall | None) -> list[str]:
    if fall and LEAST_FALL / _NEAR_THE_CUT_OFF < fall.fold < LEAST_FALL * _NEAR_THE_CUT_OFF:
        return [f"This is a close call: the sure fall is {fall.fold:.2f}, and the cut-off {LEAST_FALL}."]
    return []


def _when(bin_: AgeBin, unit: str) -> str:
    start, end = in_words(bin_.age_from, unit), in_words(bin_.age_to, unit)
    if not bin_.age_from:
        return f"in its first {end.removeprefix('1 ')}"
    start_count, start_unit = start.split(" ", 1)
    is_one_unit = start_unit.removesuffix("s") == end.split(" ", 1)[1].removesuffix("s")
    return f"at {start_count if is_one_unit else start} to {end}"


def _pace(lifetime: Lifetime) -> Answer:
    """The first bin, the peak where that comes later, and bins on the way to the last."""
    bins, unit = lifetime.bins, lifetime.unit
    peak = max(range(len(bins)), key=lambda place: min(bins[place].rate, bins[place].same_time))
    last = len(bins) - 1
    middle = peak if 0 < peak < last else last // 2
    first, *later = (bins[place] for place in sorted({0, middle, last}))
    rates = [f"{rounded(first.rate)} {_GAINS[lifetime.influence]} {durations.per_unit(unit)} {_when(first, unit)}"]
    rates += [f"{rounded(each.rate)} {_when(each, unit)}" for each in later]
    if middle == peak > 0 and lifetime.ageing is Ageing.AGES:
        rates[1] = f"a peak of {rates[1]}"
    sentences = [f"A newcomer gains {', '.join(rates[:-1])} and {rates[-1]}."]
    if is_finding(lifetime.rate_fall) or bins[last].rate > LEAST_FALL * first.rate:
        sentences.append("These rates include whatever the calendar did.")
    start, end = rounded(first.rate), rounded(bins[last].rate)
    brief = f"{start} links {durations.per_unit(unit)} at first, {end} after {in_words(bins[last].age_from, unit)}."
    return Answer("Pace", brief, sentences)


def _stay(median: float, unit: str) -> Answer:
    if median:
        line = f"Half of the newcomers were last seen within {in_words(median, unit)}."
    else:
        line = "Half of the newcomers or more never gained again."
    return Answer("Stay", line, [line])


def _trust(analysis: Analysis) -> Answer:
    fit, sentences = analysis.fit, []
    for name, curve in fit.curves.items():
        sentence = f"The {name} curve is {analysis.grade(name)} under resampling"
        if curve.effective_participants:
            sentence += f", and set by about {counted(round(curve.effective_participants), 'participant')}"
        sentences.append("; ".join([sentence, *analysis.caveats_of_curve(name)]) + ".")
    sentences += fit.obstacles.values()
    sentences += [f"Its {caveat}." for caveat in analysis.caveats_of_network()]
    if analysis.lifetime and analysis.lifetime.ageing is not Ageing.AGES:
        sentences.append("A fall in H is no sign of ageing: growth alone gives one.")
    grades = ", ".join(f"{name} {analysis.grade(name)}" for name in fit.curves)
    return Answer("Curve H", f"Under resampling: {grades}.", sentences)
