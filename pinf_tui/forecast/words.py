"""Forecasts and rankings in plain words, the same in every front end."""

from pinf_tui.core import durations, wording
from pinf_tui.core.settings import Settings
from pinf_tui.core.wording import TextRows
from pinf_tui.forecast.result import COVERAGE, SIZEABLE, Backtest, Expected, Forecast, Outcome, Ranked, Trajectory
from pinf_tui.lifetime.result import Lifetime

LAST_PERIOD = "as in the last period"
TOTAL_SO_FAR = "in proportion to the total so far"
# Coverage this far under what is promised is worth a warning.
_TOO_NARROW = 0.7
# A forecast with a lower score tells participants apart no better than chance would.
_LEAST_SKILL = 0.05
_AGE_BINS = 12


def headline(forecast: Forecast) -> str:
    projection, options = forecast.projection, forecast.settings.options()
    counts = f"{wording.counted(projection.participants, 'participant')}, {wording.counted(projection.edges, 'edge')}"
    line = f"{forecast.network}: {counts}, up to {projection.last_time.partition('T')[0]}"
    return f"{line} ({options})" if options else line


def summary(forecast: Forecast) -> list[tuple[str, str]]:
    """Each topic, and its sentences."""
    topics = [
        ("Forecast", total(forecast)),
        ("Backtest", verdict(forecast.backtest)),
        ("Intervals", coverage(forecast.backtest)),
    ]
    return topics + [("Scope", line) for line in forecast.projection.scope]


def total(forecast: Forecast) -> str:
    projection = forecast.projection
    rise = (
        f"Over {horizon(forecast)}, the {forecast.settings.influence} of those present should rise by "
        f"{projection.expected_gain:,.0f} in all."
    )
    gains_ahead = projection.gain * projection.edges_ahead / projection.edges
    to_newcomers = round(100 * (1 - projection.expected_gain / gains_ahead))
    return f"{rise} About {to_newcomers}% of all gains will go to new arrivals." if to_newcomers > 0 else rise


def horizon(forecast: Forecast) -> str:
    projection = forecast.projection
    edges = f"the next {wording.counted(projection.edges_ahead, 'edge')}"
    return f"{edges} (about {durations.in_words(projection.duration, projection.unit)} at the recent pace)"


def verdict(tested: Backtest) -> str:
    """How the method did beside both rivals. It names any that did better."""
    made = f"Made from the first {_percent(tested.past_share)} of the edges"
    if tested.score is None or tested.last_period is None or tested.total_so_far is None:
        return f"{made}, the forecast cannot be scored: everyone then present gained the same afterwards."
    rivals = {LAST_PERIOD: tested.last_period, TOTAL_SO_FAR: tested.total_so_far}
    against = " and ".join(f'{score:z.2f} for "{name}"' for name, score in rivals.items())
    better = [name for name, score in rivals.items() if score > tested.score]
    if better:
        winner = "Both" if len(better) == len(rivals) else f'"{better[0].capitalize()}"'
        outcome = f"{winner} did better on this network."
    elif tested.score < _LEAST_SKILL:
        outcome = "The past says next to nothing here about who gains next."
    else:
        outcome = "It beat both." if tested.score > max(rivals.values()) else "It did no better."
    return f"{made}, this forecast scored {tested.score:z.2f} on the rest, against {against}. {outcome}"


def coverage(tested: Backtest) -> str:
    if not tested.sizeable:
        return (
            f"The {COVERAGE:.0%} intervals are untested: nobody in the backtest had a forecast of {SIZEABLE} or more."
        )
    share = tested.covered / tested.sizeable
    held = (
        f"In the backtest, the {COVERAGE:.0%} intervals held {share:.0%} of the outcomes for the "
        f"{wording.counted(tested.sizeable, 'participant')} with a forecast of {SIZEABLE} or more."
    )
    return f"{held} Expect more surprises than they allow." if share < _TOO_NARROW else held


def backtest(forecast: Forecast) -> TextRows:
    tested = forecast.backtest
    scores = {"this forecast": tested.score, LAST_PERIOD: tested.last_period, TOTAL_SO_FAR: tested.total_so_far}
    rows = [[name, "-" if score is None else f"{score:.3f}"] for name, score in scores.items()]
    return [["backtest (1 is perfect, 0 is one guess for all)", "score"], *rows]


def leaders(rows: list[Expected]) -> TextRows:
    """The participant comes first, and the other columns are numbers."""
    return [["participant", "rank", "gain so far", "typical for age", "forecast", f"{COVERAGE:.0%} interval"]] + [
        [each.participant, f"{each.rank:,}", *map(amount, (each.gain, each.typical, each.forecast)), interval(each)]
        for each in rows
    ]


def interval(outcome: Expected | Outcome) -> str:
    return f"{outcome.low:,} to {outcome.high:,}"


def amount(value: float | None) -> str:
    """Three significant digits, or all whole ones."""
    return "-" if value is None else durations.rounded(value, 3)


def _percent(share: float) -> str:
    return f"{durations.rounded(100 * share, 4)}%"


def ranking_caption(settings: Settings, lifetime: Lifetime | None) -> str:
    """What a ranking under these settings measures."""
    if settings.fits_m_star:
        measure = f"the {settings.estimator}'s W, which favours early arrivals"
    else:
        measure = f"gain for their age ({settings.estimator} W)"
    text = f"Ranked by {measure}. Typical: the average participant's gain by that age."
    if lifetime and lifetime.is_dated and settings.influence == "degree":
        text += " Gains include a paper's own references; --influence in-degree ranks by citations alone."
    return text


def ranking_table(ranked: list[Ranked], roles: int) -> TextRows:
    """The participant comes first, and the other columns are numbers."""
    weights = [f"W{role + 1}" for role in range(roles)] if roles > 1 else ["W"]
    return [["participant", "rank", "arrival", "gain", "typical", *weights]] + [
        [each.participant, f"{each.rank:,}", str(each.arrival), *map(amount, [each.gain, each.typical, *each.weights])]
        for each in ranked
    ]


def trajectory_table(found: Trajectory) -> TextRows:
    rows = [["ages", "actual", "W times H"]]
    for start, end in wording.log_bins(len(found.actual), _AGE_BINS):
        ages = str(start) if end == start + 1 else f"{start}-{end - 1}"
        rows.append([ages, amount(sum(found.actual[start:end])), amount(sum(found.fitted[start:end]))])
    return rows


def outlook(found: Trajectory) -> str:
    """Empty where there is no forecast."""
    if not found.outcome:
        return ""
    snapshots = wording.counted(len(found.ahead), "snapshot")
    return f"Forecast for the next {snapshots}: a gain of {amount(found.outcome.forecast)} ({interval(found.outcome)})."
