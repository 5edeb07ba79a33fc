"""Compared groups in words and as a table, the same wherever they are shown."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean

from pinf_tui.core import durations, wording
from pinf_tui.core.exports import command_line
from pinf_tui.core.wording import TextRows
from pinf_tui.groups.result import ENOUGH_TO_QUOTE, FEWEST_TESTED, PERIODS, Group, Groups, Trend

VETERANS_NOTE = "* May hold veterans, who were there before the log began, and so is in no test."
GLOSSARY = {
    "size": "members who were observed up to that age",
    "gain": "their mean gain by then",
    "95%": "its confidence interval",
    "p": "how often chance alone sets a group's gain this far from the others'; under 0.05, it is an unlikely cause",
    "retained": "the share who still gained in the second half of that time",
    "p_retained": "as p, for that share",
    "by age": "the rate of gain, from young to old",
    "cosine": "how like the rest's H the group's is, where 1 is the same",
    "p_curve": "as p, for H",
    "H": "the group's curve, from young to old",
}
_NAMES_LISTED, _DIFFERENCES_LISTED = 6, 3
_SPARKLINE_WIDTH = 8
# No size is quoted from fewer members.
_FEWEST_QUOTED = 30
# From this cosine on, a difference of curves is called slight.
_NEARLY_ALIKE = 0.99
_NOTABLY_LONGER = 1.25
# From this ratio on, a change is given as a multiple.
_IN_TIMES = 2


def headline(found: Groups) -> str:
    return f"{found.network} by {found.grouping.title}, at an age of {horizon(found)}"


def horizon(found: Groups) -> str:
    return durations.in_words(found.horizon, found.unit)


def gains_noun(found: Groups) -> str:
    return f"{found.noun}s"


def rates(found: Groups, groups: Sequence[Group]) -> tuple[list[list[float]], str]:
    """Those groups' rates by age for a plot, in a unit that is readable for all, such as "links a month"."""
    smallest = min((rate for group in found.groups for rate in group.rates if rate), default=1)
    factor, per = durations.rate_unit(smallest, found.unit)
    return [[rate * factor for rate in group.rates] for group in groups], f"{gains_noun(found)} {per}"


def marked_name(group: Group) -> str:
    return f"{group.name}*" if group.may_hold_veterans else group.name


def spaced(cohorts: int, most: int) -> range:
    """The places of those to name or draw where there is no room for all: evenly spaced, up to the latest."""
    return range(cohorts - 1, -1, -math.ceil(cohorts / most))[::-1]


def table(found: Groups) -> TextRows:
    """The last column is each group's curve: H for an attribute, else the rate of gain by age."""
    top_rate = max(rate for group in found.groups for rate in group.rates)

    def cells(group: Group) -> dict[str, str]:
        shared = {
            "group": marked_name(group),
            "size": f"{group.participants:,}",
            "gain": _shown(group.gain, _gain),
            "95%": "-" if group.low is None or group.high is None else f"{_gain(group.low)}-{_gain(group.high)}",
            "p": _shown(group.p, _p),
            "retained": _shown(group.retained, _share),
            "p_retained": _shown(group.p_retained, _p),
        }
        if found.grouping.cohorts:
            return shared | {"by age": _rate_line(group.rates, top_rate)}
        curve = wording.sparkline(group.h, _SPARKLINE_WIDTH) if group.h else ""
        return shared | {
            "cosine": _shown(group.cosine, "{:.3f}".format),
            "p_curve": _shown(group.p_curve, _p),
            "H": curve,
        }

    rows = list(map(cells, found.groups))
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def findings(found: Groups) -> list[str]:
    """What differs, the most important first."""
    if len(found.groups) == 1:
        return ["There is only one group, so there is nothing to compare it with."]
    return _cohort_findings(found) if found.grouping.cohorts else _attribute_findings(found)


def notes(found: Groups) -> list[str]:
    """How the log was read, what limits the findings, and what the columns mean."""
    lines = [*found.scope]
    if any(group.may_hold_veterans for group in found.groups):
        lines.append(VETERANS_NOTE)
    if found.margin and found.gain_trend:
        lines.append(
            "Early arrivals are so many that the log may start in mid-life. A few quiet veterans would then pass for "
            f"newcomers in later cohorts too, so the tests ignore a rise of up to {found.margin:.0%}."
        )
    if found.too_young:
        lines.append(f"Too young for this age: {_listed(found.too_young)}. A shorter horizon reaches later cohorts.")
    if young := sum(group.members - group.participants for group in found.groups):
        lines.append(f"The sizes leave out {young:,} more, who were observed for under {horizon(found)}.")
    if small := [group.name for group in found.groups if group.participants < FEWEST_TESTED]:
        lines.append(f"Too small to test, with under {FEWEST_TESTED} members: {_listed(small)}.")
    if found.gain_trend:
        lines.append(f"p_trend, for the trend in gains with the time of arrival, is {_p(found.gain_trend.p)}.")
    return [*lines, " ".join(glossary(table(found)[0]))]


def glossary(columns: Sequence[str] = tuple(GLOSSARY)) -> list[str]:
    return [f"{column}: {GLOSSARY[column]}." for column in columns if column in GLOSSARY]


def caveats(group: Group) -> str:
    """What the notes say of one group, for an export."""
    applies = {
        "too small to test": group.participants < FEWEST_TESTED,
        "may hold veterans": group.may_hold_veterans,
        "cannot be told from arrival": group.arrived_apart,
    }
    return "; ".join(caveat for caveat, holds in applies.items() if holds)


@dataclass(frozen=True)
class _Pool:
    """Neighbouring cohorts, taken together."""

    cohorts: list[Group]

    @property
    def size(self) -> int:
        return sum(cohort.participants for cohort in self.cohorts)

    def mean(self, figure: str) -> float:
        values = [getattr(cohort, figure) for cohort in self.cohorts]
        return fmean(values, [cohort.participants for cohort in self.cohorts])

    def when(self, found: Groups) -> str:
        names = [cohort.name for cohort in self.cohorts]
        if found.grouping.dates:
            return " or ".join(names)
        if len(names) == 1:
            return f"in {names[0]}"
        if found.grouping.cohorts in PERIODS:
            return f"from {names[0]} to {names[-1]}"
        return f"in {names[0].partition('-')[0]}-{names[-1].rpartition('-')[2]}"


def _ends(cohorts: list[Group]) -> tuple[_Pool, _Pool]:
    """The earliest and the latest: as many cohorts as make a steady mean, but from their own half of the members."""

    def enough(from_end: list[Group]) -> int:
        return 1 + sum(size < ENOUGH_TO_QUOTE for size in accumulate(cohort.participants for cohort in from_end[:-1]))

    sizes = list(accumulate(cohort.participants for cohort in cohorts))
    middle = min(range(1, len(cohorts)), key=lambda cut: abs(sizes[cut - 1] - sizes[-1] / 2))
    early, late = cohorts[:middle], cohorts[middle:]
    return _Pool(early[: enough(early)]), _Pool(late[-enough(late[::-1]) :])


def _cohort_findings(found: Groups) -> list[str]:
    newcomers = [group for group in found.groups if not group.may_hold_veterans]
    if not found.gain_trend:
        if len(newcomers) < 2:
            return ["No trend can be tested: under two cohorts are both old enough and clear of possible veterans."]
        return ["No trend can be tested: the cohorts are too small, or nearly all their members gain the same."]
    early, late = _ends(newcomers)
    everyone = _Pool(newcomers)
    if found.gain_trend.is_shown:
        sentences = [_gain_trend(found, found.gain_trend, early, late) + _turn(found.gain_trend, newcomers)]
    else:
        doubt = " The cohorts are too small to rule one out." if min(early.size, late.size) < _FEWEST_QUOTED else ""
        among = "There" if newcomers == found.groups else "Without those who may be veterans (*), there"
        sentences = [
            f"{among} is no clear trend in what newcomers gain: {_gain(everyone.mean('gain'))} {gains_noun(found)} on "
            f"average by an age of {horizon(found)}.{doubt}"
        ]
    if found.retention_trend and found.retention_trend.is_shown:
        sentences.append(_retention_trend(found, found.retention_trend, early, late))
    elif found.retention_trend:
        share = _share(everyone.mean("retained"))
        sentences.append(
            f"There is no clear trend in how many stay: {share} still gained in the second half of that time."
        )
    # Beside a trend, the ends differ from the rest as a matter of course.
    if not found.gain_trend.is_shown and (gain := _gain_differences(newcomers)):
        sentences.append(f"Against the other cohorts, the mean gain is {gain}.")
    if not (found.retention_trend and found.retention_trend.is_shown) and (kept := _retention_differences(newcomers)):
        sentences.append(f"Against the other cohorts, the share who stay is {kept}.")
    return sentences


def _gain_trend(found: Groups, trend: Trend, early: _Pool, late: _Pool) -> str:
    verdict = f"Later arrivals gain {'more' if trend.rises else 'less'}."
    if min(early.size, late.size) < _FEWEST_QUOTED:
        return f"{verdict} The cohorts are too small to say by how much."
    before, after = early.mean("gain"), late.mean("gain")
    if before == after or (after > before) != trend.rises:
        return f"{verdict} That holds over all cohorts with hubs set aside, but the first and last do not show it."
    return (
        f"{verdict} By an age of {horizon(found)}, those who arrived {late.when(found)} had {_gain(after)} "
        f"{gains_noun(found)} on average, against {_gain(before)} for those who arrived {early.when(found)}: "
        f"{_change(after / before if before else None, 'more', 'fewer')}."
    )


def _turn(trend: Trend, cohorts: list[Group]) -> str:
    """Where the latest large cohort has gone back, so far that its interval is clear of the furthest one's."""
    large = [cohort for cohort in cohorts if cohort.participants >= ENOUGH_TO_QUOTE]
    if not large:
        return ""
    latest, furthest = large[-1], (max if trend.rises else min)(large, key=lambda cohort: cohort.gain or 0)
    lower, higher = (latest, furthest) if trend.rises else (furthest, latest)
    if (lower.high or 0) >= (higher.low or 0):
        return ""
    return (
        f" But the trend has turned: from {_shown(furthest.gain, _gain)} for {furthest.name} "
        f"to {_shown(latest.gain, _gain)} for {latest.name}."
    )


def _retention_trend(found: Groups, trend: Trend, early: _Pool, late: _Pool) -> str:
    before, after = early.mean("retained"), late.mean("retained")
    verdict = f"{'More' if trend.rises else 'Fewer'} of the later ones stay"
    if min(early.size, late.size) < _FEWEST_QUOTED or before == after or (after > before) != trend.rises:
        return f"{verdict}."
    return (
        f"{verdict}: {_share(after)} of those who arrived {late.when(found)} still gained in the second half of that "
        f"time, against {_share(before)}."
    )


def _attribute_findings(found: Groups) -> list[str]:
    sentences, others = [], "others who arrived at about the same time"
    if apart := [group.name for group in found.groups if group.arrived_apart]:
        cohorts = command_line(["groups"], [found.network], ["--cohorts", "DATE" if found.unit else "TIME"])
        sentences.append(
            f"For {_listed(apart)}, the effect of {found.grouping.title} cannot be told from that of arrival, as few "
            f"others arrived at the same time. To compare earlier and later arrivals, use `{cohorts}`."
        )
    tested = [group for group in found.groups if group.p is not None]
    if tested:
        gain, kept = _gain_differences(tested), _retention_differences(tested)
        no_gain = f"No {'other ' if apart else ''}group is shown to gain more or less than {others}."
        sentences.append(f"Against {others}, the mean gain is {gain}." if gain else no_gain)
        if tested[0].retained is not None:
            sentences.append(f"The share who stay is {kept}." if kept else "No group is shown to stay more or less.")
    elif not apart:
        sentences.append("Too few groups are large enough for their gains to be tested.")
    if any(group.p_curve is not None for group in found.groups):
        sentences.append(_curve_finding(found))
    return sentences


def _gain_differences(groups: list[Group]) -> str:
    return _differences(groups, {group.name: group.gain_ratio for group in groups if group.gain_differs})


def _retention_differences(groups: list[Group]) -> str:
    return _differences(groups, {group.name: group.retained_ratio for group in groups if group.retention_differs})


def _differences(groups: list[Group], ratios: dict[str, float | None]) -> str:
    """Such as "40% higher for a and 25% lower for b". Of two groups, one says it all."""
    if sum(group.p is not None for group in groups) == 2:
        ratios = dict(list(ratios.items())[-1:])
    sized = [f"{_change(ratio, 'higher', 'lower')} for {name}" for name, ratio in ratios.items()]
    if len(sized) > _DIFFERENCES_LISTED:
        lower = [name for name, ratio in ratios.items() if ratio is not None and ratio < 1]
        sides = {"higher": [name for name in ratios if name not in lower], "lower": lower}
        return ", and ".join(f"{side} for {_listed(names)}" for side, names in sides.items() if names)
    return wording.listed(sized)


def _change(ratio: float | None, more: str, less: str) -> str:
    """None is something against nothing."""
    if ratio is None:
        return more
    if ratio >= _IN_TIMES:
        return f"{durations.rounded(ratio)} times {'as many' if more == 'more' else 'as high'}"
    return f"{abs(ratio - 1):.0%} {more if ratio > 1 else less}"


def _curve_finding(found: Groups) -> str:
    differing = [group for group in found.groups if group.curve_differs]
    if not differing:
        return "No group's H differs from the rest's by more than chance would give: one H may hold for all."
    furthest = min(differing, key=lambda group: group.cosine or 0)
    degree = ", though only slightly" if (furthest.cosine or 0) >= _NEARLY_ALIKE else ""
    names = _listed([group.name for group in differing])
    sentence = f"One H does not hold for all: it differs from the rest's for {names}{degree}."
    own, rest = furthest.half_life or 0, furthest.half_life_of_rest or 0
    if max(own, rest) > _NOTABLY_LONGER * min(own, rest):
        age = wording.counted(own, found.settings.age_unit)
        sentence += f" For {furthest.name}, half of H has passed by an age of {age}, against {rest}."
    return sentence


def _listed(names: Sequence[str]) -> str:
    return wording.listed(names, most=_NAMES_LISTED)


def _rate_line(rates: list[float], top: float) -> str:
    """Each step down is a third of the rate, on one scale for all groups."""
    steps = len(wording.BLOCKS) - 1
    return "".join(wording.BLOCKS[sum(rate > top / 3**step for step in range(1, steps + 1))] for rate in rates)


def _gain(gain: float) -> str:
    return durations.rounded(gain, 3)


def _share(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


def _p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def _shown(value: float | None, format_: Callable[[float], str]) -> str:
    return "-" if value is None else format_(value)
