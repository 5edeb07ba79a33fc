"""Predicting a network's domain from the atlas and the user's labelled networks, and scoring that."""

from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType

from pinf_tui.model.prediction import Evaluation, Prediction
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.session import Session


@workflow
def predict(session: Session, names: Sequence[str], by: str = "model") -> list[Prediction]:
    return _voting().predict(session, names, by)


def predict_both_ways(session: Session, name: str) -> list[Prediction]:
    """For the app, whose list already shows any labelled network that fails."""
    session = replace(session, on_skipped=lambda _error: None)
    return [predict(session, [name], by)[0] for by in ("model", "dtw")]


@workflow
def evaluate(session: Session) -> list[Evaluation]:
    """Each way of predicting, on the atlas, with each family held out in turn."""
    return _voting().evaluate(session)


def _voting() -> ModuleType:
    from pinf_tui.workflows import voting

    return voting
