"""The tables and sentences that reports and notebooks have beyond the command line's."""

from pinf_tui.core.settings import CALENDAR_SPLITS, Settings
from pinf_tui.core.wording import TextRows
from pinf_tui.curves.result import Analysis
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.lifetime.result import LEAST_FALL

PAPER = "Uncovering Patterns of Participant-Invariant Influence in Networks"
_RESAMPLING = {"folds": "cross-validation", "bootstrap": "the bootstrap"}


def overview(analyses: list[Analysis]) -> TextRows:
    def row(analysis: Analysis) -> list[str]:
        ageing = lifetime_words.of_lifetime(analysis.lifetime)[0].brief if analysis.lifetime else "-"
        fit = analysis.fit
        return [analysis.network, analysis.domain, ageing, f"{fit.participants:,}", f"{fit.edges:,}"]

    return [["network", "domain", "do gains age?", "participants", "edges"], *map(row, analyses)]


def methods(settings: Settings, *, compares: bool) -> str:
    if settings.split in CALENDAR_SPLITS:
        snapshots = f"one snapshot for each calendar {settings.split}"
    else:
        alike = "equally many edges" if settings.split == "edges" else "equal duration"
        snapshots = f"{settings.snapshots:,} snapshots of {alike}"
    fitted = (
        "The paper curve is its rank-1 non-negative least-squares fit, and the pooled curve a rank-1 Poisson fit "
        "in which every gain counts equally."
        if settings.roles == 1
        else f"{settings.roles} roles were fitted by non-negative matrix factorisation."
    )
    sentences = [
        "The lifetime is a newcomer's gain in links by age in real time, from two rank-1 Poisson fits with exposure: "
        "one follows the same participants, and one compares ages within a period. Gains are said to age only if "
        f"they fall at least {LEAST_FALL}-fold in both, after three jackknife standard errors are taken off.",
        f"The curve H follows “{PAPER}”: the edges were cut into {snapshots}, and each participant's "
        f"{settings.changes} in {settings.influence} were aligned at its arrival.",
        fitted,
        "Its verdict is on sampling alone: it rests on the cosine between the curves of random halves of the "
        f"participants. Uniqueness was tested by {_RESAMPLING[settings.resample]}, with seed {settings.seed}.",
        "Groups, where shown, are compared at one age by permuting their labels, with Holm's correction.",
    ]
    if compares:
        sentences.append(
            f"Distances are by dynamic time warping between the {settings.estimator} curves, each scaled to [0, 1]."
        )
    return " ".join(sentences)
