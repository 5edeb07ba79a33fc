"""The import options are written once, and a question's answers lead back to them."""

import pickle
from dataclasses import fields
from pathlib import Path

import click
import pytest

from pinf_tui.cli.import_options import IMPORT_OPTIONS, import_requests
from pinf_tui.cli.options import with_options
from pinf_tui.core.errors import Question, as_options
from store.options import ReadOptions

COMMAND = click.command()(with_options(IMPORT_OPTIONS)(lambda **_: None))


def parsed(words):
    return import_requests(["edges.csv"], COMMAND.make_context("import", words).params)[0].options


def test_every_value_survives_the_command_line():
    assert parsed([]) == ReadOptions()
    for option in fields(ReadOptions):
        for value in ["x", False] if option.metadata["opposite"] else ["x"]:
            options = ReadOptions(**{option.name: value})
            assert options.changed() and parsed(as_options(options.changed())) == options


def test_opposite_options_are_refused_together():
    with pytest.raises(click.UsageError, match="contradict"):
        parsed(["--split-targets", ";", "--no-split-targets"])


def test_values_as_a_program_gives_them():
    given = ReadOptions(time=3, replies=("id", "parent", 4), missing_ids=-1, node_times=Path("a"), keep_ids=1)
    assert given.changed() == {
        "time": "3", "node_times": "a", "replies": "id,parent,4", "missing_ids": ("-1",), "keep_ids": True,
    }  # fmt: skip


def test_the_answers_to_several_doubts_are_joined():
    doubts = [("Gone?", {"yes": {"missing_ids": ("x", "a")}}), ("Bots?", {"drop": {"missing_ids": ("x", "b")}})]
    question = pickle.loads(pickle.dumps(Question(doubts)))
    assert (question.question, question.answers) == doubts[0]
    assert question.options_for(["yes", "drop"]) == {"missing_ids": ("x", "a", "b")}
    assert "drop:  --missing-ids x --missing-ids b" in str(question)
