"""Results as charts."""

from collections.abc import Mapping
from dataclasses import replace

from pinf_tui.core import durations
from pinf_tui.core.settings import Settings
from pinf_tui.curves.result import Analysis
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.lifetime.result import Lifetime, Retention
from pinf_tui.ui.widgets.chart import Chart, Series

_OWN_SMOOTHING, _OVERLAY_SMOOTHING = 2, 4
_SAME_PARTICIPANTS, _SAME_TIME = lifetime_words.VIEWS


def h_chart(analysis: Analysis) -> Chart:
    """The chosen estimator comes first, and has the band."""
    series: list[Series] = []
    for name, curve in sorted(analysis.fit.curves.items(), key=lambda item: item[0] != analysis.settings.estimator):
        stability = None if series else analysis.stability.get(name)
        for role, h in enumerate(curve.h):
            label = f"role {role + 1} ({curve.shares[role]:.0%})" if len(curve.h) > 1 else name
            band = (stability.low[role], stability.high[role]) if stability else None
            series.append(Series(label, h, len(series), band))

    def describe(age: float) -> str:
        return f"age {age:g}, {analysis.fit.observed[int(age)]:,} observed"

    return Chart(h_title(analysis.settings), series, "90% band", describe=describe, smoothing=_OWN_SMOOTHING)


def h_overlay(analyses: list[Analysis], colours: Mapping[str, int]) -> Chart:
    series = [Series(each.network, each.h[0], colours[each.network]) for each in analyses]
    return Chart(h_title(analyses[0].settings), series, smoothing=_OVERLAY_SMOOTHING)


def lifetime_chart(lifetime: Lifetime) -> Chart:
    factor, per = lifetime_words.rate_unit(lifetime)
    rate = _rate_series(_SAME_PARTICIPANTS, lifetime, lifetime.unit, factor, same_time=False)
    band = [each.low * factor for each in lifetime.bins], [each.high * factor for each in lifetime.bins]
    same_time = _rate_series(_SAME_TIME, lifetime, lifetime.unit, factor, same_time=True)

    title = f"{lifetime.noun}s {per}"

    def describe(age: float) -> str:
        bin_ = lifetime.bins[rate.ages.index(age)]
        return f"{_range(bin_.age_from, bin_.age_to, lifetime.unit)}, {bin_.reached:,} observed: {title}"

    chart = real_time_chart([replace(rate, band=band), replace(same_time, colour=1)], lifetime.unit)
    return replace(chart, title=title, band_name="95% band", describe=describe)


def lifetime_overlay(by_name: Mapping[str, Lifetime], colours: Mapping[str, int], *, same_time: bool) -> Chart:
    """Days and years share an axis. Times without a unit cannot, and are drawn only among themselves."""
    units = {lifetime.unit for lifetime in by_name.values() if lifetime.bins}
    unit = next(each for each in (durations.DAYS, durations.YEARS, durations.PLAIN) if each in units)
    drawn, only_named = [], []
    for name, lifetime in by_name.items():
        if not lifetime.bins:
            only_named.append(Series(f"{name} (unknown)", [], colours[name]))
        elif lifetime.unit == durations.PLAIN != unit:
            only_named.append(Series(f"{name} (no time unit)", [], colours[name]))
        else:
            drawn.append(replace(_rate_series(name, lifetime, unit, 1, same_time=same_time), colour=colours[name]))
    factor, per = durations.rate_unit(min(min(each.values) for each in drawn), unit)
    drawn = [replace(each, values=[value * factor for value in each.values]) for each in drawn]
    title = f"gains {per}, {_SAME_TIME if same_time else _SAME_PARTICIPANTS}"
    chart = real_time_chart(drawn, unit)
    return replace(
        chart, title=title, series=[*drawn, *only_named], describe=lambda age: f"{chart.describe(age)}: gains {per}"
    )


def retention_chart(retention: Retention) -> Chart:
    """From age 1, since at age 0 all are active."""
    shares = retention.by_age[1:]
    band = [100 * each.low for each in shares], [100 * each.high for each in shares]
    series = Series("all cohorts", [100 * each.share for each in shares], band=band, at=range(1, len(shares) + 1))
    return Chart(f"% still active, by the {retention.period}", [series], "95% band")


def h_title(settings: Settings) -> str:
    return f"H, the share of gain, by age in {settings.age_unit}s"


def _rate_series(label: str, lifetime: Lifetime, unit: str, factor: float, *, same_time: bool) -> Series:
    stretch = 1 if unit == lifetime.unit else float(durations.DAYS_IN_A_YEAR)
    ages = [durations.middle_age(each.age_from, each.age_to) * stretch for each in lifetime.bins]
    rates = [(each.same_time if same_time else each.rate) * factor / stretch for each in lifetime.bins]
    return Series(label, rates, at=ages)


def real_time_chart(series: list[Series], unit: str) -> Chart:
    """Without a title."""
    youngest, oldest = min(each.ages[0] for each in series), max(each.ages[-1] for each in series)
    return Chart(
        "",
        series,
        ticks=durations.axis_ticks(youngest, oldest, unit),
        describe=lambda age: f"age about {durations.in_words(age, unit)}",
    )


def _range(start: float, end: float, unit: str) -> str:
    return f"age {durations.briefly(start, unit) if start else 0} to {durations.briefly(end, unit)}"
