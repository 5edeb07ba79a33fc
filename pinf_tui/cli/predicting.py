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
from pinf_tui.cli.output import say, say_section, say_wrapped, tell
from pinf_tui.prediction import stored as prediction_stored
from pinf_tui.prediction import words as prediction_words
from pinf_tui.prediction.result import Prediction
from pinf_tui.prediction.stored import build_atlas


@click.command()
@names_argument()
@with_options([BY_OPTION], MACHINE_OPTIONS)
def predict(names: tuple[str, ...], by: str) -> None:
    """Say what kind of network each one is."""
    for each in prediction_stored.predict(chosen_session(), names, by):
        show_prediction(each)


@click.group()
@with_options(MACHINE_OPTIONS)
def atlas() -> None:
    """Evaluate prediction on the reference networks, or rebuild them."""


@atlas.command()
@with_options(MACHINE_OPTIONS)
def evaluate() -> None:
    """Score both ways of predicting, with each family held out."""
    say("Each network is predicted, and every choice made, without its family.\n")
    for evaluation in prediction_stored.evaluate(chosen_session()):
        say_wrapped(prediction_words.evaluation_summary(evaluation))
        say_section(prediction_words.confusion(evaluation))
        say()


def _test_data() -> Path:
    return Path(os.environ.get("PINF_TUI_TEST_DATA", "../shared"), "data")


@atlas.command()
@click.argument("folder", type=EXISTING_FOLDER, default=_test_data)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: into the package.")
@with_options(MACHINE_OPTIONS)
def build(folder: Path, output: Path | None) -> None:
    """Compute the atlas from the networks.csv and networks/ of FOLDER and of its subfolders."""
    count, path = build_atlas(chosen_session(), folder, output)
    tell(f"Wrote {count} networks to {path}.")


def show_prediction(prediction: Prediction) -> None:
    say(prediction_words.headline(prediction))
    say_section(prediction_words.neighbours(prediction), right_from=None)
    say()
    for line in prediction_words.explanation(prediction):
        text = line.removeprefix(prediction_words.BULLET)
        say_wrapped(text, "  " if text == line else "  " + prediction_words.BULLET)
    say()


COMMANDS = [predict, atlas]
