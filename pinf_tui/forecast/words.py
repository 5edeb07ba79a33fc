"""Forecasts and rankings in plain words, the same in every front end."""

from pinf_tui.core import durations, wording
from pinf_tui.core.wording import TextRows, counted
from pinf_tui.forecast.result import (
    COVERAGE,
    SIZEABLE,
    Backtest,
    Expected,
    FittedGains,
    Forecast,
    Outcome,
    Projection,
    Ranked,
    Standing,
    Trajectory,
)

INTERVAL = f"{COVERAGE:.0%} interval"
GLOSSARY = {
    "arrived": "when it was first seen, or for a paper its own date.",
    "gain": "all that it has gained so far.",
    "typical": "the mean gain of its peers, who arrived at about the same time.",
    "percentile": "the percentage of its peers who gained less.",
    "W": "its weight. The model's gain at each age is W times H. With several roles there is one W for each.",
    "forecast": "what it should gain within the horizon, on average.",
    INTERVAL: "should hold its true gain four times in five.",
}
FORECAST_COLUMNS = ("gain", "typical", "forecast", INTERVAL)
RANKING_COLUMNS = ("arrived", "gain", "typical", "percentile")
LAST_PERIOD = "as in the last period"
TOTAL_SO_FAR = "in proportion to the total so far"
# Coverage this far under what is promised is worth a warning.
_TOO_NARROW = 0.7
# A forecast with a lower score tells participants apart no better than chance would.
_LEAST_SKILL = 0.05
_TABLE_ROWS = 12
_LONGEST_NAME = 48


def legend(*columns: str) -> list[str]:
    return [f"{column}: {GLOSSARY[column]}" for column in columns]


def headline(forecast: Forecast) -> str:
    projection, options = forecast.projection, forecast.settings.options()
    counts = f"{counted(projection.participants, 'participant')}, {counted(projection.edges, 'edge')}"
    line = f"{forecast.network}: {counts}, up to {projection.last_time}"
    return f"{line} ({options})" if options else line


def summary(forecast: Forecast) -> list[tuple[str, str]]:
    """Each topic, and its sentences. It names no participant."""
    projection = forecast.projection
    topics = [
        ("Forecast", total(projection)),
        ("Backtest", f"{tested_total(projection)} {verdict(projection.backtest)}".lstrip()),
        ("Pace", pace(projection)),
        ("Intervals", coverage(projection.backtest)),
    ]
    return topics + [("Basis", line) for line in projection.scope]


def total(projection: Projection) -> str:
    rise = (
        f"If the recent pace holds, those seen so far should gain {_gains(projection.expected_gain, projection.noun)} "
        f"in all over the next {horizon(projection)}."
    )
    gains_ahead = projection.gain * projection.edges_ahead / projection.edges
    to_newcomers = round(100 * (1 - projection.expected_gain / gains_ahead))
    return f"{rise} About {to_newcomers}% of all gains will go to new arrivals." if to_newcomers > 0 else rise


def horizon(projection: Projection) -> str:
    return durations.in_words(projection.duration, projection.unit).removeprefix("1 ")


def tested_total(projection: Projection) -> str:
    """Empty where the backtest had nothing to learn from."""
    tested = projection.backtest
    if tested.score is None and not tested.expected_gain:
        return ""
    return (
        f"Given only the edges before {projection.tested_from}, it expected those seen by then to gain "
        f"{_gains(tested.expected_gain, projection.noun)}; they gained {tested.actual_gain:,.0f}."
    )


def verdict(tested: Backtest) -> str:
    """How the method did beside both rivals. It names any that did better."""
    if tested.last_period is None or tested.total_so_far is None:
        return "Who gains most cannot be tested: in the latest period, everyone gained the same."
    if tested.score is None:
        return "The forecast is untested: that needs edges at three different times or more."
    rivals = {LAST_PERIOD: tested.last_period, TOTAL_SO_FAR: tested.total_so_far}
    against = " and ".join(f'{_share(score)} ("{name}")' for name, score in rivals.items())
    better = [name for name, score in rivals.items() if round(score, 2) > round(tested.score, 2)]
    if max(tested.score, *rivals.values()) < _LEAST_SKILL:
        outcome = " The past says next to nothing here about who gains next."
    elif len(better) == 1:
        outcome = f' "{better[0].capitalize()}" did better on this network.'
    else:
        outcome = " Both did better on this network." if better else ""
    return (
        f"It foresaw {_share(tested.score)} of the differences between them. Two simple rules got {against}.{outcome}"
    )


def pace(projection: Projection) -> str:
    assumed = f"The forecast assumes {counted(projection.edges_ahead, 'more edge')}."
    if projection.gain > projection.edges:
        assumed += " Each counts for both of its ends."
    if projection.edges_at_old_pace is None:
        return assumed
    followed = round(projection.edges * (1 - projection.backtest.past_share))
    return (
        f"{assumed} Last time, the pace pointed to {counted(projection.edges_at_old_pace, 'more edge')}, and "
        f"{followed:,} came. The backtest was given the true number."
    )


def coverage(tested: Backtest) -> str:
    if not tested.sizeable:
        return f"The {INTERVAL}s are untested: nobody in the backtest had a forecast of {SIZEABLE} or more."
    share = tested.covered / tested.sizeable
    held = (
        f"In the backtest, the {INTERVAL}s held the true gain for {tested.covered:,} of "
        f"{counted(tested.sizeable, 'participant')} with a forecast of {SIZEABLE} or more ({share:.0%})."
    )
    return f"{held} Expect more surprises than they allow." if share < _TOO_NARROW else held


def leaders(rows: list[Expected]) -> TextRows:
    """The participant comes first, and the other columns are numbers."""
    return [["participant", "rank", *FORECAST_COLUMNS]] + [
        [who(each), f"{each.rank:,}", *map(amount, (each.gain, each.typical, each.forecast)), _interval(each)]
        for each in rows
    ]


def ranking_caption(ranked: list[Ranked]) -> str:
    """What these rows of a ranking measure."""
    basis = ranked[0].basis
    if basis.estimator == "paper":
        return f"Ranked by the paper's W for {basis.noun}, which favours early arrivals."
    if basis.estimator:
        return f"Ranked by the {basis.estimator} W for {basis.noun}, which allows for age."
    lines = [f"Ranked by {basis.noun}s, against peers who arrived at about the same time.", *basis.scope]
    if not all(each.peers for each in ranked):
        lines.append("Those with no date in that period have no peers, and come last.")
    return " ".join(lines)


def ranking_table(ranked: list[Ranked]) -> TextRows:
    """The participant comes first, and the other columns are dates and numbers."""
    roles = len(ranked[0].weights) if ranked else 0
    weights = ["W"] if roles == 1 else [f"W{role + 1}" for role in range(roles)]
    return [["participant", "rank", *RANKING_COLUMNS, *weights]] + [
        [
            who(each),
            f"{each.rank:,}",
            each.arrived or "-",
            *map(amount, (each.gain, each.typical)),
            _percentile(each),
            *map(amount, each.weights),
        ]
        for each in ranked
    ]


def peers(ranked: Ranked) -> str:
    """Empty where it has none."""
    if not ranked.peers:
        return ""
    first, last = ranked.peers_from, ranked.peers_to
    when = f"at one time, {first}" if first == last else f"from {first} to {last}"
    return f"It is one of {ranked.peers:,} peers who arrived {when}."


def trajectory_table(found: Trajectory | FittedGains) -> TextRows:
    if isinstance(found, FittedGains):
        rows = [["ages, in snapshots", "actual", "W times H"]]
        for start, end in wording.log_bins(len(found.actual), _TABLE_ROWS):
            ages = str(start) if end == start + 1 else f"{start}-{end - 1}"
            rows.append([ages, amount(sum(found.actual[start:end])), amount(sum(found.fitted[start:end]))])
        return rows
    every = -(-len(found.dates) // _TABLE_ROWS)
    return [["up to", "gain", "typical"]] + [
        [found.dates[row], amount(found.gain[row]), amount(found.typical[row] if found.typical else None)]
        for row in range((len(found.dates) - 1) % every, len(found.dates), every)
    ]


def outlook(found: Trajectory | FittedGains) -> str:
    """Empty where there is no forecast."""
    if isinstance(found, FittedGains) or not found.projection or not found.outcome:
        return ""
    gain = f"{amount(found.outcome.forecast)} more {found.projection.noun}s"
    return f"Forecast for the next {horizon(found.projection)}: {gain} ({INTERVAL}: {_interval(found.outcome)})."


def who(each: Standing) -> str:
    """Its name or title where it has one, and its id."""
    name = " ".join((each.name or "").split())
    if name in ("", each.participant):
        return each.participant
    return f"{name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + '...'} ({each.participant})"


def amount(value: float | None) -> str:
    """Three significant digits, or all whole ones."""
    return "-" if value is None else durations.rounded(value, 3)


def _gains(count: float, noun: str) -> str:
    return counted(round(count), noun)


def _interval(outcome: Expected | Outcome) -> str:
    return f"{outcome.low:,} to {outcome.high:,}"


def _percentile(each: Standing) -> str:
    """Never 100, since a participant is one of its own peers."""
    return "-" if each.percentile is None else f"{min(each.percentile, 99.9):.1f}"


def _share(score: float) -> str:
    """A score under 0 is worse than one guess for all."""
    return f"{max(score, 0):.0%}"
