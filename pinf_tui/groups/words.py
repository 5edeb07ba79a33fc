"""Compared groups in words and as a table, the same wherever they are shown."""

from collections.abc import Callable, Sequence

from pinf_tui.core import durations, wording
from pinf_tui.core.wording import TextRows
from pinf_tui.groups.result import FEWEST_TESTED, Group, Groups

VETERANS_NOTE = "* May hold veterans, who were there before the log began."
_NAMES_LISTED = 6
_SPARKLINE_WIDTH = 8
# From this cosine on, a difference of curves is called slight.
_NEARLY_ALIKE = 0.99
_NOTABLY_LONGER = 1.25


def headline(found: Groups) -> str:
    return f"{found.network} by {found.grouping.title}, at an age of {horizon(found)}"


def horizon(found: Groups) -> str:
    return durations.in_words(found.horizon, found.unit)


def gains_noun(found: Groups) -> str:
    return wording.GAINS[found.influence]


def marked_name(group: Group) -> str:
    return f"{group.name}*" if group.may_hold_veterans else group.name


def table(found: Groups) -> TextRows:
    """The last column is each group's curve: H for an attribute, else the rate of gain by age."""
    is_attribute = found.grouping.group is not None
    top_rate = max(rate for group in found.groups for rate in group.rates)
    header = ["group", "size", "gain", "95%", "retained", "p"]
    rows = [[*header, "cosine", "p_curve", "H"] if is_attribute else [*header, "by age"]]
    for group in found.groups:
        row = [
            marked_name(group),
            f"{group.participants:,}",
            _shown(group.gain, _gain),
            "-" if group.low is None or group.high is None else f"{_gain(group.low)}-{_gain(group.high)}",
            _shown(group.retained, "{:.0%}".format),
            _p(group.p),
        ]
        if is_attribute:
            curve = wording.sparkline(group.h, _SPARKLINE_WIDTH) if group.h else ""
            row += [_shown(group.cosine, "{:.3f}".format), _p(group.p_curve), curve]
        else:
            row.append(_rate_line(group.rates, top_rate))
        rows.append(row)
    return rows


def findings(found: Groups) -> list[str]:
    """What differs."""
    if len(found.groups) == 1:
        return ["There is only one group, so there is nothing to compare it with."]
    if found.grouping.cohorts:
        return [*_first_against_last(found), _gain_finding(found, "the other cohorts")]
    return [_gain_finding(found, "others who arrived at about the same time"), _curve_finding(found)]


def notes(found: Groups) -> list[str]:
    """What the columns mean, and what limits the findings."""
    lines = [*found.scope]
    if any(group.may_hold_veterans for group in found.groups):
        lines.append(VETERANS_NOTE)
    if found.too_young:
        lines.append(f"Nobody has been observed for {horizon(found)} in {_listed(found.too_young)}.")
    elif young := sum(group.members - group.participants for group in found.groups):
        lines.append(f"Not in the gains, as they were observed for under {horizon(found)}: {young:,}.")
    if found.unborn:
        lines.append(f"Not in the gains, as they have no date or are older than the edges: {found.unborn:,}.")
    if small := [group.name for group in found.groups if group.p is None and len(found.groups) > 1]:
        lines.append(f"Too small to test, with under {FEWEST_TESTED} in the group or outside it: {_listed(small)}.")
    if apart := [group.name for group in found.groups if group.arrived_apart]:
        lines.append(f"Few others arrived at the same time as {_listed(apart)}, so a difference could hardly show.")
    lines.append(
        f"gain: mean {gains_noun(found)} by that age. retained: the share who still gained in its second half. "
        "p-values are corrected for the number of groups."
    )
    return lines


def caveats(group: Group) -> str:
    """What the notes say of one group, for an export."""
    applies = {
        "too small to test": group.p is None,
        "may hold veterans": group.may_hold_veterans,
        "arrived apart from the others": group.arrived_apart,
    }
    return "; ".join(caveat for caveat, holds in applies.items() if holds)


def _first_against_last(found: Groups) -> list[str]:
    tested = [group for group in found.groups if group.p is not None]
    newcomers = [group for group in tested if not group.may_hold_veterans]
    if len(compared := newcomers if len(newcomers) > 1 else tested) < 2:
        return []
    first, last = compared[0], compared[-1]
    sentence = (
        f"By an age of {horizon(found)}, those who arrived in {last.name} had gained {_shown(last.gain, _gain)} "
        f"{gains_noun(found)} on average, against {_shown(first.gain, _gain)} for those of {first.name}."
    )
    if first.retained is not None and last.retained is not None:
        sentence += f" Still gaining in the second half were {last.retained:.0%}, against {first.retained:.0%}."
    return [sentence]


def _gain_finding(found: Groups, others: str) -> str:
    if all(group.p is None for group in found.groups):
        return "No group is large enough for its gain to be tested."
    differing = [group for group in found.groups if group.gain_differs]
    if not differing:
        return f"No group is shown to gain more or less than {others}."
    higher = [group.name for group in differing if (group.gain or 0) > (group.expected or 0)]
    lower = [group.name for group in differing if group.name not in higher]
    sides = [f"{side} for {_listed(names)}" for side, names in (("higher", higher), ("lower", lower)) if names]
    return f"Against {others}, the gain is {', and '.join(sides)}."


def _curve_finding(found: Groups) -> str:
    if all(group.p_curve is None for group in found.groups):
        return "No group has enough members and gains for its H to be tested."
    differing = [group for group in found.groups if group.curve_differs]
    if not differing:
        return "No group's H differs from the rest's by more than chance would give: one H may hold for all."
    furthest = min(differing, key=lambda group: group.cosine or 0)
    degree = ", though only slightly" if (furthest.cosine or 0) >= _NEARLY_ALIKE else ""
    names = _listed([group.name for group in differing])
    sentence = f"One H does not hold for all: it differs from the rest's for {names}{degree}."
    own, rest = furthest.half_life or 0, furthest.half_life_of_rest or 0
    if max(own, rest) > _NOTABLY_LONGER * min(own, rest):
        sentence += f" For {furthest.name}, half of H has passed by an age of {_snapshots(found, own)}, against {rest}."
    return sentence


def _snapshots(found: Groups, count: int) -> str:
    return wording.counted(count, found.settings.age_unit)


def _listed(names: Sequence[str]) -> str:
    return wording.listed(names, most=_NAMES_LISTED)


def _rate_line(rates: list[float], top: float) -> str:
    """Each step down is a third of the rate, on one scale for all groups."""
    steps = len(wording.BLOCKS) - 1
    return "".join(wording.BLOCKS[sum(rate > top / 3**step for step in range(1, steps + 1))] for rate in rates)


def _gain(gain: float) -> str:
    return durations.rounded(gain, 3)


def _p(p: float | None) -> str:
    if p is None:
        return "too few"
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def _shown(value: float | None, format_: Callable[[float], str]) -> str:
    return "-" if value is None else format_(value)
