"""What a notebook needs of the API: frames that merge, stored networks, periods, signatures and display."""

import inspect
import logging
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import get_args
from uuid import UUID

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import random_edges

import pinf_tui
from pinf_tui.api import options
from pinf_tui.core.exports import SCALES
from pinf_tui.core.settings import MEASURES, SETTING_FIELDS, Settings
from pinf_tui.datasets.result import ReadOptions
from pinf_tui.prediction.result import WAYS

EDGES = pd.DataFrame(random_edges(1, count=2000, nodes=150), columns=["source", "target", "time"])
ENDS = ["source", "target"]
DATES = pd.DataFrame({"id": range(150), "time": range(150)})


def renamed(rename):
    return EDGES.assign(source=EDGES.source.map(rename), target=EDGES.target.map(rename))


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def result():
    return pinf_tui.analyze(EDGES, name="<b>", snapshots=30)


@pytest.mark.parametrize(
    ("edges", "given", "more"),
    [
        (EDGES, lambda edges: [(None, 1, 1), *map(tuple, edges.to_numpy())], {}),
        (renamed(lambda id_: UUID(int=id_)), lambda edges: edges, {}),
        (renamed(str), lambda edges: edges, {}),
        (renamed(str), lambda edges: nx.from_pandas_edgelist(edges, edge_attr="time", create_using=nx.MultiGraph), {}),
        (renamed("{:03}".format), lambda edges: saved(edges, "e.csv"), {}),
        (renamed(lambda id_: id_ + 0.5), lambda edges: edges, {}),
        (EDGES[ENDS], lambda edges: saved(edges, "e.csv"), {"node_times": DATES}),
    ],
    ids=["rows", "uuids", "digits as text", "graph", "leading zeros", "floats", "node times"],
)
def test_a_stored_networks_frame_merges_with_its_edges(edges, given, more):
    pinf_tui.analyze(given(edges), name="n", home="home", snapshots=5, **more)
    weights = pinf_tui.open("n", "home", snapshots=5).frame("weights")
    assert weights.participant.dtype == edges.source.dtype
    assert len(edges.merge(weights, left_on="source", right_on="participant")) == len(edges)


def test_each_side_keeps_its_type():
    edges = EDGES.assign(target=EDGES.target.map("item:{}".format))
    weights = pinf_tui.analyze(edges, bipartite=True, snapshots=5).frame("weights")
    for side in ENDS:
        assert len(edges.merge(weights[weights.side == side], left_on=side, right_on="participant")) == len(edges)


def test_open_finds_the_workspace_and_the_atlas(tmp_path):
    assert pinf_tui.networks() == [] and "atlas:CollegeMsg" in pinf_tui.networks(atlas=True)
    known = pinf_tui.open("atlas:CollegeMsg", estimator="pooled")
    assert known.frame("curves").h.tolist() == known.h.tolist() and known.lifetime.ageing == "ages"
    for use in (lambda: known.frame("weights"), known.ranking, known.forecast, lambda: known.using(snapshots=9)):
        with pytest.raises(pinf_tui.PinfError, match="atlas"):
            use()
    made = pinf_tui.analyze(EDGES, name="mine", home=tmp_path / "home", snapshots=5)
    assert pinf_tui.networks() == ["mine"] and pinf_tui.open("mine", snapshots=5).h.tolist() == made.h.tolist()
    with pytest.raises(pinf_tui.PinfError, match="no network named 'other'"):
        pinf_tui.open("other")


def test_two_periods_are_compared_and_their_windows_noted(result, caplog):
    with caplog.at_level(logging.INFO, "pinf_tui"):
        early, late = result.using(until=100), result.using(since=100)
    assert caplog.messages == early.notes + late.notes and "from 100" in late.notes[0] and not result.notes
    assert late.using(since=None).h.tolist() == result.h.tolist()
    distances = pinf_tui.compare([early, late], "euclidean")
    scaled = [(each.h - each.h.min()) / np.ptp(each.h) for each in (early, late)]
    assert distances[0, 1] == pytest.approx(np.linalg.norm(scaled[0] - scaled[1]))
    assert list(distances.frame().columns) == ["<b> (until 100)", "<b> (since 100)"]
    assert type(distances * 2) is type(distances[:1]) is np.ndarray and type(distances.max()) is np.float64
    assert len(distances.plot("curves").axes) == 2


def test_rankings_forecasts_and_groups(result):
    pooled = result.using(estimator="pooled").frame("weights").nlargest(3, "w")
    assert result.using(estimator="pooled").ranking(3).participant.tolist() == pooled.participant.tolist()
    assert result.using(estimator="paper").ranking(3).w.tolist() == result.frame("weights").w.nlargest(3).tolist()
    forecast = result.using(estimator="pooled").forecast(20)
    assert forecast.frame().forecast.sum() == pytest.approx(forecast.details.projection.expected_gain)

    halves = pd.DataFrame({"id": range(150), "parity": ["even", "odd"] * 75})
    groups = pinf_tui.analyze(EDGES, attributes=halves, snapshots=30).groups(group="parity", horizon=10)
    assert groups.frame().gain.tolist() == [group.gain for group in groups.details.groups]
    assert "odd" in repr(groups) and "odd" in groups._repr_html_()


def test_a_notebook_gets_escaped_html_and_pictures(result):
    for shown in (result, pinf_tui.compare([result, result]), result.forecast()):
        assert "&lt;b&gt;" in shown._repr_html_() and "<b>" not in shown._repr_html_()
    assert result.plot("lifetime")._repr_png_().startswith(b"\x89PNG")


def test_signatures_follow_the_settings_and_the_import_options():
    for function in (pinf_tui.analyze, pinf_tui.open, pinf_tui.Result.using):
        parameters = inspect.signature(function).parameters
        for setting in SETTING_FIELDS:
            if choices := setting.metadata["choices"]:
                assert get_args(parameters[setting.name].annotation) == choices
    assert list(options.SettingOptions.__annotations__) == [each.name for each in SETTING_FIELDS]
    assert list(options.ReadingOptions.__annotations__) == [each.name for each in fields(ReadOptions)]
    assert [get_args(each) for each in (options.Scale, options.Measure, options.Way)] == [SCALES, MEASURES, WAYS]
    assert inspect.signature(pinf_tui.analyze).parameters["snapshots"].default == Settings.snapshots


def test_importing_everything_keeps_the_built_in_open():
    names = {}
    exec("from pinf_tui import *", names)
    assert "analyze" in names and "open" not in names


BAD_CALLS = {
    "name takes": lambda _: pinf_tui.analyze(EDGES, name=3),
    "home takes": lambda _: pinf_tui.networks(3),
    "progress takes a function": lambda _: pinf_tui.analyze(EDGES, progress=True),
    "threads takes": lambda _: pinf_tui.analyze(EDGES, threads=[2]),
    "domain takes": lambda _: pinf_tui.analyze(EDGES, domain=1),
    "No such file": lambda _: pinf_tui.analyze(EDGES, temp_dir="absent"),
    "Did you mean 'snapshots'": lambda result: result.using(snapshot=3),
    "kind takes": lambda result: result.frame(["curves"]),
    "path takes": lambda result: result.export("curves", None),
    "have a figure": lambda result: result.plot("weights"),
    "y_scale takes": lambda result: result.plot(y_scale="root"),
    "horizon has no effect": lambda result: result.table("curves", horizon=3),
    "top takes": lambda result: result.ranking(2.5),
    "results takes a list,": pinf_tui.compare,
    "results takes a list of": lambda result: pinf_tui.compare([result.h]),
    "measure takes": lambda result: pinf_tui.compare([result], None),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_a_bad_argument_is_named(result, message):
    with pytest.raises(pinf_tui.PinfError, match=message):
        BAD_CALLS[message](result)


def test_groups_and_reports_take_cohorts_by_date():
    dated = pinf_tui.analyze(EDGES.assign(time=pd.to_datetime(EDGES.time, unit="W", origin="2020")), snapshots=30)
    cuts = [date(2021, 1, 1), "2022-01-01"]
    assert "2021-01-01 to 2022-01-01" in dated.groups(cohorts=cuts, horizon="90d").frame().group.tolist()
    pinf_tui.report(dated, "r.html", cohorts=cuts, horizon="90d")
    assert "2021-01-01 to 2022-01-01" in Path("r.html").read_text("utf-8")
