"""A prediction as text, the same in the app and on the command line."""

from pinf_tui.core.wording import TextRows, listed
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.lifetime.words import halving_cell, verdict_phrase
from pinf_tui.prediction.result import Evaluation, Prediction

PREDICTION_HELP = """\
The known networks are those of the atlas, and those of yours that have a domain. Copies of this network, and its \
family, are left out. It always uses the default settings.

domain: the kind of network, such as email or citation. The answer names as few as it takes to be right about nine \
times in ten.
ageing: whether gains in that network fall with age, why, and by what age they halve."""
BULLET = "  - "
_DESCRIBED_NEIGHBOURS = 3
_NAMED_RELATIVES = 8


def headline(prediction: Prediction) -> str:
    best, *others = prediction.candidates
    answer = f"{best}, or else {listed(others, 'or')}" if others else best
    if prediction.is_unusual:
        return f"{prediction.network}: unlike all known networks; closest to {answer}"
    return f"{prediction.network}: {answer}"


def neighbours(prediction: Prediction) -> TextRows:
    rows = [[each.network, each.domain, each.lifetime] for each in prediction.nearest]
    return [["nearest known", "domain", "ageing"], *rows]


def lifetime_cell(lifetime: Lifetime) -> str:
    verdict, halving = verdict_phrase(lifetime), halving_cell(lifetime)
    return f"{verdict}; gains halve by {halving}" if halving else verdict


def explanation(prediction: Prediction) -> list[str]:
    sharing: dict[str, list[str]] = {}
    for each in prediction.nearest[:_DESCRIBED_NEIGHBOURS]:
        sharing.setdefault("; ".join(each.in_common), []).append(each.network)
    lines = [f"In common with {listed(names)}: {traits}." for traits, names in sharing.items() if traits]
    if prediction.is_unusual:
        lines.append("It is unusually far from every known network, so it may be of a kind that none of them is.")
    else:
        lines.append("In tests on known networks, the right domain was among those named about nine times in ten.")
    if prediction.reasons:
        best, runner_up = list(prediction.scores)[:2]
        lines.append(f"Why {best} rather than {runner_up}:")
        lines += [BULLET + reason for reason in prediction.reasons]
    lines += prediction.notes
    if prediction.held_out:
        lines.append(
            f"Left out, as copies or from the same source: {listed(prediction.held_out, most=_NAMED_RELATIVES)}."
        )
    return lines


def evaluation_summary(evaluation: Evaluation) -> str:
    return (
        f"{evaluation.way}: the first choice is right for {evaluation.right} of {len(evaluation.outcomes)}. "
        f"The right domain is among those named for {evaluation.covered}, "
        f"and {evaluation.mean_candidates:.2f} are named on average."
    )


def confusion(evaluation: Evaluation) -> TextRows:
    counts = evaluation.confusion()
    domains = sorted({domain for pair in counts for domain in pair})
    rows = [[actual, *(str(counts[actual, predicted]) for predicted in domains)] for actual in domains]
    return [["actual \\ first choice", *domains], *rows]
