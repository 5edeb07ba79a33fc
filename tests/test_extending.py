"""What docs/architecture.md says it takes to add an estimator or an export kind."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import add, exported, random_edges

from pinf_tui.core.settings import Settings
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.maths import estimators
from pinf_tui.curves.stored import analyse
from pinf_tui.exports import KINDS


def test_a_third_estimator_is_fitted_tested_and_shown(session, monkeypatch):
    def sums(block, row_weights=None):
        return np.bincount(
            block.age, block.gain * (1 if row_weights is None else block.spread(row_weights)), block.ages
        )

    plain = SimpleNamespace(
        sums=lambda *given: sums(*given).astype(float),
        curve=lambda totals: totals / totals.sum(),
        obstacle=lambda *_: None,
        weights=lambda block, _h: block.totals,
        figures=lambda *_: {},
    )
    monkeypatch.setitem(sys.modules, f"{estimators.__name__}.plain", plain)
    monkeypatch.setattr(estimators, "ESTIMATORS", (*estimators.ESTIMATORS, "plain"))
    add(session, "n", random_edges(1))
    analysis = analyse(session, "n", Settings(10))
    at_birth = sum(int(row["gain"]) for row in exported(session, "matrix", snapshots=10) if row["age"] == "0")
    assert analysis.curve("plain").h[0][0] == pytest.approx(at_birth / 1200)
    answers = {answer.topic: answer.text for answer in curve_words.of_analysis(analysis)}
    assert "plain" in curve_words.diagnostics(analysis)[0] and "By plain it is" in answers["Curve H"]


def test_the_documented_export_kind_works(session, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], module := {})
    monkeypatch.setitem(KINDS, "peaks", module["PEAKS"])
    add(session, "n", random_edges(1))
    assert float(exported(session, "peaks")[0]["peak"]) == max(analyse(session, "n", Settings()).h[0])
