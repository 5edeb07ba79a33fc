"""Commands that predict domains, and look after the atlas that they are predicted from."""

import os
from pathlib import Path

import click

from pinf_tui.cli.options import (
    BY_OPTION,
    EXISTING_FOLDER,
    MACHINE_OPTIONS,
    chosen_session,
    names_argument,
    with_options,
)
from pinf_tui.cli.output import say, say_section, tell
from pinf_tui.model import prediction_text
from pinf_tui.model.prediction import Evaluation, Prediction


@click.command()
@names_argument()
@with_options([BY_OPTION], MACHINE_OPTIONS)
def predict(names: tuple[str, ...], by: str) -> None:
    """Say what kind of network each one is."""
    from pinf_tui.workflows import prediction

    for each in prediction.predict(chosen_session(), names, by):
        show_prediction(each)


@click.group()
@with_options(MACHINE_OPTIONS)
def atlas() -> None:
    """Evaluate prediction on the reference networks, or rebuild them."""


@atlas.command()
@with_options(MACHINE_OPTIONS)
def evaluate() -> None:
    """Score both ways of predicting, with each family held out."""
    from pinf_tui.workflows import prediction

    say("Each network is predicted without itself and its family.\n")
    for evaluation in sorted(prediction.evaluate(chosen_session()), key=lambda each: "," in each.way):
        show_evaluation(evaluation, with_confusion="," not in evaluation.way)


@atlas.command()
@click.argument(
    "folder", type=EXISTING_FOLDER, default=lambda: Path(os.environ.get("PINF_TUI_TEST_DATA", "../shared"), "data")
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: into the package.")
@with_options(MACHINE_OPTIONS)
def build(folder: Path, output: Path | None) -> None:
    """Compute the atlas from FOLDER/networks.csv and FOLDER/networks/."""
    from pinf_tui.workflows.reference import build_atlas

    count, path = build_atlas(chosen_session(), folder, output)
    tell(f"Wrote {count} networks to {path}.")


def show_prediction(prediction: Prediction) -> None:
    say(f"{prediction.network}: {prediction.domain} (by {prediction.by})")
    say_section(prediction_text.scores(prediction))
    say_section(prediction_text.neighbours(prediction), right_from=2)
    say()
    for line in prediction_text.explanation(prediction):
        say(f"  {line}")
    say()


def show_evaluation(evaluation: Evaluation, *, with_confusion: bool) -> None:
    total = len(evaluation.outcomes)
    say(f"{evaluation.way}: {evaluation.right} of {total} right ({evaluation.right / total:.0%})")
    if with_confusion:
        confusion = evaluation.confusion()
        domains = sorted({domain for pair in confusion for domain in pair})
        rows = [[actual, *(str(confusion[actual, predicted]) for predicted in domains)] for actual in domains]
        say_section([["actual \\ predicted", *domains], *rows])
        say()


COMMANDS = [predict, atlas]
