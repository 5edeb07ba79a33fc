"""A prediction as text, the same in the app and on the command line."""

from pinf_tui.model.prediction import Prediction
from pinf_tui.model.tables import TextRows


def scores(prediction: Prediction) -> TextRows:
    return [["domain", "score"]] + [[domain, f"{score:.2f}"] for domain, score in prediction.scores.items()]


def neighbours(prediction: Prediction) -> TextRows:
    rows = [[each.network, each.domain, f"{each.distance:.2f}"] for each in prediction.nearest]
    return [["nearest known", "domain", "distance"], *rows]


def explanation(prediction: Prediction) -> list[str]:
    lines = ["It is unlike every known network, so do not rely on this answer."] * prediction.is_unusual
    lines += ["What decided it:", *(f"  - {reason}" for reason in prediction.reasons)]
    if prediction.held_out:
        lines.append(f"Left out as copies or family: {', '.join(prediction.held_out)}.")
    return [
        *lines,
        "Scores rank the known domains only; `pinf-tui atlas evaluate` shows how often they are right.",
    ]
