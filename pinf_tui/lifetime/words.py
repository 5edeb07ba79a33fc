"""A lifetime in plain words and as tables, the same in every front end."""

from pinf_tui.core import durations
from pinf_tui.core.durations import briefly, in_words, rate_in_words, rounded
from pinf_tui.core.wording import Answer, TextRows, counted, listed
from pinf_tui.lifetime.result import (
    LEAST_FALL,
    LEAST_GAINS,
    LEAST_NEWCOMERS,
    AgeBin,
    Ageing,
    Careers,
    Cause,
    Lack,
    Lifetime,
    Pace,
    Retention,
    is_finding,
)

AGEING_PHRASES = {
    Ageing.AGES: "ages",
    Ageing.BURST: "a burst or spells",
    Ageing.NONE: "no ageing shown",
    Ageing.UNKNOWN: "unknown",
}
CAUSE_PHRASES = {Cause.LEAVING: "they leave", Cause.SLOWING: "they slow down", Cause.BOTH: "they slow down and leave"}
VIEWS = ("following the same newcomers", "comparing ages on one date")
ANSWERS_HELP = """\
Ageing: whether a newcomer gains less as it gets older, in real time. A newcomer is a participant who arrives during \
the log. "Only a first burst" and "Not shown" mean busiest at first, with no lasting decline shown. "Unknown" means \
that the log cannot tell age from the date.
Why: whether newcomers leave, slow down, or just come and go. The shares are of those who arrived in the first half \
of the log.
Curve H: whether other participants would give the same curve H. That says nothing about ageing.
Basis: who is counted, over what time, and what was left out."""
LIFETIME_HELP = f"""\
What a newcomer gains at each age, in real time. Ageing is shown only where both curves fall.
observed: the gains at that age, over the time that newcomers spent at it.
rate: from {VIEWS[0]} as they get older. Ups and downs of the whole network can fool it.
same time: from {VIEWS[1]}. It is fooled if later arrivals are weaker or stronger.
95% band: how sure the rate is.
reached: how many newcomers were observed at that age.
active: the share who gained at that age, among those who lived through it."""
RETENTION_HELP = """\
Retention is the share of newcomers with any gain in a period. Someone who skips a period can count again later.
cohort: those first active in one period. Whoever appears in the first 5% of the log may be a veteran, and is left out.
age: periods since then. An unfinished last period is left out."""
# Other random groups move a fall by up to about this much.
_NEAR_THE_CUT_OFF = 1.1
# Two falls, or a rate and what was observed, differ notably from this ratio on, and widely from that.
_NOTABLY, _WIDELY = 1.3, 10
_SMALL_SHARE = 0.5
_LARGE_RATE = 200


def of_lifetime(lifetime: Lifetime) -> list[Answer]:
    """Whether gains age, and for undated participants why."""
    if lifetime.lack:
        return [_unknown(lifetime)]
    return [_ageing(lifetime), *([_why(lifetime, lifetime.careers)] if lifetime.careers else [])]


def topics(lifetime: Lifetime) -> list[tuple[str, str]]:
    """Each topic and its answer."""
    return [(each.topic, each.text) for each in (*of_lifetime(lifetime), basis(lifetime))]


def basis(lifetime: Lifetime) -> Answer:
    """Whom the lifetime is about."""
    born = "with a date in that time" if lifetime.is_dated else "who arrived after its opening"
    share = f"{'only ' if lifetime.share < _SMALL_SHARE else ''}{lifetime.share:.0%} of all {lifetime.noun}s"
    gained = "on" if lifetime.is_dated else "on their later gains:"
    rests = f"The answer rests on the {counted(lifetime.newcomers, 'newcomer')} {born}, and {gained} {share}."
    brief = f"{counted(lifetime.newcomers, 'newcomer')}, with {share}."
    return Answer("Basis", brief, [lifetime.reading, *([] if lifetime.lack else [rests])])


def ageing_cell(lifetime: Lifetime) -> str:
    """One word: the cause where there is one, else the verdict."""
    return str(lifetime.cause or lifetime.ageing)


def halving_cell(lifetime: Lifetime) -> str:
    """The age by which gains halve, such as "6 mo". Empty where they are not shown to."""
    return briefly(lifetime.halving_age, lifetime.unit, whole=True) if lifetime.halving_age else ""


def verdict_phrase(lifetime: Lifetime) -> str:
    """Such as "ages: they leave"."""
    phrase = AGEING_PHRASES[lifetime.ageing]
    return f"{phrase}: {CAUSE_PHRASES[lifetime.cause]}" if lifetime.cause else phrase


def rate_unit(lifetime: Lifetime) -> tuple[float, str]:
    """One readable unit for all of its rates: what to multiply them by, and words such as "a month"."""
    return durations.rate_unit(min(each.rate for each in lifetime.bins), lifetime.unit)


def _ageing(lifetime: Lifetime) -> Answer:
    quoted = _quoted_bins(lifetime)
    if lifetime.ageing is Ageing.AGES:
        verdict, sentences = "Yes.", _how_much_is_age(lifetime, quoted)
        if lifetime.halving_age:
            brief = (
                f"Yes: {lifetime.noun}s halve by an age of {in_words(lifetime.halving_age, lifetime.unit, whole=True)}."
            )
        elif is_finding(lifetime.lasting_fall):
            brief = f"Yes: {lifetime.noun}s fall with age."
        else:
            brief = "Yes: fewer are active with age."
    elif lifetime.falls:
        verdict, brief = "Not shown.", "Not shown: gains fall, but a first burst or spells can explain that."
        sentences = [
            "A first burst, or activity that comes in spells, can explain that fall. If they do leave in the end, "
            "it takes a longer log to show it."
        ]
    elif lifetime.ageing is Ageing.BURST:
        verdict, brief = "Only a first burst.", "Only a first burst, with no ageing shown after it."
        if lifetime.few_return:
            sentences = ["Many are gone after it, and among the rest no lasting fall is shown."]
        else:
            sentences = ["Once the first rush is over, no ageing is shown."]
    elif is_finding(lifetime.rate_fall) and _falls_on_one_date(lifetime):
        verdict, brief = "None shown.", "None shown: gains fall, but it is not sure that age is why."
        sentences = [
            "The old also gain less than the young on the same date, but not surely enough to rule out chance."
        ]
    elif is_finding(lifetime.rate_fall):
        verdict, brief = "None shown.", "None shown: gains fall, but for young and old alike."
        sentences = ["The same newcomers gain less as time goes on, but so do the young beside them."]
    else:
        verdict, brief = "None shown.", "None shown: gains do not clearly fall with age."
        sentences = ["Once it is allowed for when they arrived, gains do not clearly fall with age."]
    return Answer("Ageing", brief, [verdict, _observed(lifetime, quoted), *sentences, *_far_from_observed(lifetime)])


def _falls_on_one_date(lifetime: Lifetime) -> bool:
    """Without its errors, between the ages at which the same newcomers' gains surely fall."""
    assert lifetime.rate_fall
    younger, older = (lifetime.bins[place] for place in (lifetime.rate_fall.younger, lifetime.rate_fall.older))
    return younger.same_time >= LEAST_FALL * older.same_time


def _quoted_bins(lifetime: Lifetime) -> list[AgeBin]:
    """The first, the highest after the first burst, and the last or, where gains age, the lowest after that."""
    bins, last = lifetime.bins, len(lifetime.bins) - 1
    if lifetime.ageing is not Ageing.AGES:
        return [bins[place] for place in sorted({0, min(lifetime.burst_bins, last) or last // 2, last})]
    lowest = min(range(lifetime.peak, last + 1), key=lambda place: bins[place].observed)
    return [bins[place] for place in sorted({0, lifetime.peak, lowest if lowest > lifetime.peak else last})]


def _observed(lifetime: Lifetime, quoted: list[AgeBin]) -> str:
    (first, *later), unit, noun = quoted, lifetime.unit, f"{lifetime.noun}s"
    factor, per = durations.rate_unit(min(each.observed for each in later or quoted), unit)

    def rate(bin_: AgeBin, noun: str = "") -> str:
        """All in one unit, so that they compare at a glance, unless that makes a large number."""
        when = f"at {in_words(bin_.age_from, unit)}" if bin_.age_from else "at first"
        if bin_.observed * factor >= _LARGE_RATE:
            return f"{rate_in_words(bin_.observed, unit, noun)} {when}"
        return " ".join(filter(None, [rounded(bin_.observed * factor), noun, per, when]))

    opening = rate(first, noun)
    if not first.age_from and not lifetime.is_dated and first.age_to >= 10 * lifetime.step:
        first_stretch = in_words(first.age_to, unit).removeprefix("1 ")
        opening = f"{rounded(first.observed * first.age_to)} {noun} in its first {first_stretch}"
    return f"A newcomer gains {opening}{', then ' if later else ''}{listed(list(map(rate, later)))}."


def _how_much_is_age(lifetime: Lifetime, quoted: list[AgeBin]) -> list[str]:
    if not is_finding(lifetime.lasting_fall):
        return ["The share who are still active surely falls with age, though the busiest keep the average up."]
    young, old = lifetime.bins[lifetime.peak], quoted[-1]
    by_age, seen = min(young.rate / old.rate, young.same_time / old.same_time), young.observed / old.observed
    if seen > _NOTABLY * by_age:
        sentences = ["The whole network's ups and downs explain part of that fall, but not all."]
    elif by_age > _NOTABLY * seen:
        sentences = ["Age takes more than that: the oldest arrived early, and have gained more all along."]
    else:
        sentences = ["That fall comes with age, not with the whole network's ups and downs."]
    if lifetime.halving_age:
        start = (
            "From their peak, "
            if lifetime.peak > lifetime.burst_bins
            else "Past the first rush, "
            if lifetime.peak
            else ""
        )
        halves = f"{start}age alone halves them by {in_words(lifetime.halving_age, lifetime.unit, whole=True)}."
        sentences.append(halves[0].upper() + halves[1:])
    return sentences


def _far_from_observed(lifetime: Lifetime) -> list[str]:
    def is_far(rates: list[float]) -> bool:
        return any(
            not 1 / _WIDELY <= rate / each.observed <= _WIDELY for rate, each in zip(rates, lifetime.bins, strict=True)
        )

    if not is_far([each.rate for each in lifetime.bins]) and not is_far([each.same_time for each in lifetime.bins]):
        return []
    return [
        "At some ages the curves lie over ten times from what was observed: only early arrivals reach those ages, "
        "and they, or their times, differ that much from the rest."
    ]


def _why(lifetime: Lifetime, careers: Careers) -> Answer:
    if lifetime.cause:
        lead = {
            Cause.LEAVING: "Mostly they leave",
            Cause.SLOWING: "They slow down",
            Cause.BOTH: "They slow down, and leave",
        }[lifetime.cause]
    elif lifetime.few_return:
        lead = "Few come back once they stop"
    elif careers.returns is not None:
        lead = "They come and go"
    else:
        lead = "Few ever stop" if careers.silent is not None and careers.silent < _SMALL_SHARE else "Too few to tell"
    brief, sentences = f"{lead}.", [f"{lead}."]
    silence, wait = (in_words(each, lifetime.unit, whole=True) for each in (careers.silence, careers.wait))
    if careers.once is not None:
        sentences.append(f"{_percent(careers.once).capitalize()} came only once.")
    if careers.silent is not None:
        back = "" if careers.returns is None else f", and {_percent(careers.returns)} of those came back within {wait}"
        sentences.append(f"{_percent(careers.silent).capitalize()} fell silent for {silence}{back}.")
        if careers.returns is not None:
            brief = f"{lead}: {_percent(careers.silent)} fell silent, {_percent(careers.returns)} came back."
    sentences.append(
        {
            Pace.SLOWS: "Those who stay gain less as they go on.",
            Pace.QUICKENS: "Those who stay speed up.",
            Pace.NONE: "Among those who stay, no slowing is shown.",
            Pace.UNKNOWN: "Too few stay to tell whether they slow down.",
        }[careers.pace]
    )
    return Answer("Why", brief, sentences)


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
            f"Once they have arrived, newcomers make only {lifetime.share:.1%} of the gains. For those who were there "
            "before, age is just calendar time.",
            cure,
        ),
        Lack.RETURNS: (
            "few newcomers are ever seen again",
            f"Most gains are made at the moment of arrival, and only {lifetime.share:.1%} by newcomers later on. "
            "That is too little to follow by age.",
            "A fuller log of the same participants, or more exact times, would answer it.",
        ),
        Lack.SPREAD: (
            "nearly all newcomers arrive at about the same time",
            "Nearly all newcomers arrive at about the same time, so their age is just calendar time.",
            open_log,
        ),
        Lack.GAINS: (
            "newcomers gain too little to measure",
            f"Newcomers gain {counted(lifetime.gains, lifetime.noun)} in all, and it takes {LEAST_GAINS}.",
            "A longer or busier log would answer it.",
        ),
        Lack.BINS: (
            "too few ages have enough gains",
            "Fewer than two ranges of age have enough gains and participants to compare.",
            "A longer log, or more exact times, would answer it.",
        ),
    }[lifetime.lack or Lack.BINS]
    return Answer("Ageing", f"Unknown: {brief}.", ["Unknown.", reason, cure])


def details(lifetime: Lifetime) -> list[str]:
    """The test statistics behind the verdict, with their cut-offs."""
    lines, unit = [], lifetime.unit
    if fall := lifetime.lasting_fall:
        younger, older = (_ages(lifetime.bins[place], unit) for place in (fall.younger, fall.older))
        past_rush = " past the first rush" if lifetime.burst_bins else ""
        is_close = LEAST_FALL / _NEAR_THE_CUT_OFF < fall.fold < LEAST_FALL * _NEAR_THE_CUT_OFF
        close_call = ", so this is a close call" if is_close else ""
        lines.append(
            f"Sure fall in gains{past_rush}: {rounded(fall.fold, 3)}-fold, between the ages of {younger} and of "
            f"{older}, in both curves and less three standard errors. The cut-off is {LEAST_FALL}{close_call}."
        )
    if (careers := lifetime.careers) and careers.retention_fall is not None:
        lines.append(f"Sure fall in the share who are active: {rounded(careers.retention_fall, 3)}-fold.")
    if careers and careers.pace_ratios:
        plain, adjusted = map(rounded, careers.pace_ratios)
        lines.append(
            f"The first half of a stay has {plain} times the gains of the second, or {adjusted} times with the whole "
            "network's ups and downs allowed for. Slowing takes a sure 1.2 in both."
        )
    if lifetime.median_stay:
        lines.append(f"Half of the earlier newcomers were last seen within {in_words(lifetime.median_stay, unit)}.")
    return lines


def bin_table(lifetime: Lifetime) -> TextRows:
    factor, _ = rate_unit(lifetime)

    def row(bin_: AgeBin) -> list[str]:
        observed, rate, same_time = (rounded(factor * each, 3) for each in (bin_.observed, bin_.rate, bin_.same_time))
        band = f"{rounded(factor * bin_.low)} to {rounded(factor * bin_.high)}"
        active = "-" if bin_.active is None else f"{bin_.active:.0%}"
        return [
            _ages(bin_, lifetime.unit),
            f"{bin_.reached:,}",
            f"{bin_.gains:,}",
            observed,
            rate,
            band,
            same_time,
            active,
        ]

    return [
        ["age", "reached", "gains", "observed", "rate", "95% band", "same time", "active"],
        *map(row, lifetime.bins),
    ]


def bin_legend(lifetime: Lifetime) -> list[str]:
    return [
        f"observed: {lifetime.noun}s {rate_unit(lifetime)[1]} for each newcomer. rate: the same, {VIEWS[0]}.",
        f"same time: the same, {VIEWS[1]}. active: the share who gain at that age.",
    ]


def retention_summary(retention: Retention, unit: str) -> str:
    last = len(retention.by_age) - 1
    ages = sorted({1, max(last // 3, 1), max(last * 2 // 3, 1)})
    shares = [f"{_percent(retention.by_age[age].share)} after {in_words(age * retention.length, unit)}" for age in ages]
    return f"Still active, by the {retention.period}: {listed(shares)}."


def retention_table(retention: Retention) -> TextRows:
    """Cohorts by age in periods, and all of them together in the last row."""
    ages = range(1, len(retention.by_age))
    rows = [["cohort", "size", *map(str, ages)]]
    for cohort in retention.cohorts:
        size, *active = cohort.active
        rows.append(
            [cohort.name, f"{size:,}", *(f"{each / size:.0%}" for each in active), *[""] * (len(ages) - len(active))]
        )
    everyone, *later = retention.by_age
    return [*rows, ["all", f"{everyone.participants:,}", *(f"{each.share:.0%}" for each in later)]]


def why_no_retention(lifetime: Lifetime) -> str:
    if lifetime.is_dated:
        return "Its participants are dated, as papers are, and do not leave."
    return "No newcomer is observed for a second period."


def _ages(bin_: AgeBin, unit: str) -> str:
    return " to ".join(briefly(age, unit) if age else "0" for age in (bin_.age_from, bin_.age_to))


def _percent(share: float) -> str:
    if not share:
        return "none"
    return "under 1%" if share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
