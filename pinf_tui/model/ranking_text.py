"""Rankings and trajectories as text, the same in the app and on the command line."""

from pinf_tui.model import wording
from pinf_tui.model.forecast_text import amount, interval
from pinf_tui.model.lifetime import Lifetime
from pinf_tui.model.ranking import Ranked, Trajectory
from pinf_tui.model.settings import Settings
from pinf_tui.model.tables import TextRows

_AGE_BINS = 12


def caption(settings: Settings, lifetime: Lifetime | None) -> str:
    """What a ranking under these settings measures."""
    if settings.fits_m_star:
        measure = f"the {settings.estimator}'s W, which favours early arrivals"
    else:
        measure = f"gain for their age ({settings.estimator} W)"
    text = f"Ranked by {measure}. Typical: the average participant's gain by that age."
    if lifetime and lifetime.is_dated and settings.influence == "degree":
        text += " Gains include a paper's own references; --influence in-degree ranks by citations alone."
    return text


def ranking(ranked: list[Ranked], roles: int) -> TextRows:
    """The participant comes first, and the other columns are numbers."""
    weights = [f"W{role + 1}" for role in range(roles)] if roles > 1 else ["W"]
    return [["participant", "rank", "arrival", "gain", "typical", *weights]] + [
        [each.participant, f"{each.rank:,}", str(each.arrival), *map(amount, [each.gain, each.typical, *each.weights])]
        for each in ranked
    ]


def trajectory(found: Trajectory) -> TextRows:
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
