import gc
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import random_edges, rows_of, stored_edges, write_edges

import pinf_tui
from pinf_tui.datasets.importing import ImportRequest, import_network

EDGES = random_edges(1)
COLUMNS = tuple(map(np.array, zip(*EDGES, strict=True)))


def test_every_kind_of_input_gives_one_result():
    frame = pd.DataFrame(EDGES, columns=["From", "To", "When"])
    dated = frame.assign(When=pd.to_datetime(frame.When + 20_000, unit="D", utc=True), From=frame.From.astype(float))
    named = (COLUMNS[0].astype(str), [str(each) for each in COLUMNS[1]], (COLUMNS[2] + 10**5).astype("datetime64[h]"))
    expected = pinf_tui.analyze(Path(write_edges("e.csv", EDGES)), snapshots=30)
    attributed = [(a, b, {"time": time}) for a, b, time in EDGES]
    for data in (
        attributed,
        frame,
        dated,
        COLUMNS,
        named,
        np.array(EDGES),
        EDGES,
        dict(zip("uvt", COLUMNS, strict=True)),
    ):
        np.testing.assert_allclose(pinf_tui.analyze(data, snapshots=30).h, expected.h, atol=1e-14)


@pytest.mark.parametrize(
    ("ids", "names"),
    [([1, 2**70], ["1", str(2**70)]), (["007", "7"], ["007", "7"]), ([1, "b"], ["1", "b"]), (["a", None], ["a"])],
)
def test_ids_in_a_list_of_rows_keep_their_text(session, ids, names):
    network = import_network(session, ImportRequest(data=[(each, 5, 1) for each in ids], name="n")).network
    assert [source for source, *_ in stored_edges(session, network)] == names


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        ([2**63 + 1, 2**63 + 2, 5], [str(2**63 + 1), str(2**63 + 2), "5"]),
        (["a", float("nan"), "nan"], ["a", "nan"]),
        (pd.Series(["a", None, "b"], dtype="string"), ["a", "b"]),
    ],
)
def test_columns_in_a_tuple_keep_their_ids_gaps_and_durations(session, sources, names):
    data = (sources, [1, 2, 3], np.arange(3).astype("timedelta64[D]"))
    network = import_network(session, ImportRequest(data=data, name="n")).network
    assert [source for source, *_ in stored_edges(session, network)] == names
    assert network.report.last_time == "1970-01-03T00:00:00Z"


def test_results():
    result = pinf_tui.analyze(COLUMNS, snapshots=30, name="mine")
    assert result.h.shape == (30,) and result.using(roles=2).h.shape == (2, 30)
    assert result.summary["verdict"] == result.verdict and result.report.edges == 600
    assert len(pd.DataFrame(result.table("weights"))) == result.report.nodes
    result.export("curves", "c.csv")
    assert [float(row["h"]) for row in rows_of("c.csv")] == result.h.tolist()
    other = pinf_tui.analyze(random_edges(2), snapshots=30)
    distances = pinf_tui.compare([result, other, result])
    assert distances[0, 2] == 0 < distances[0, 1] == distances[1, 0]
    with pytest.raises(pinf_tui.PinfError, match="same estimator and settings"):
        pinf_tui.compare([result, other.using(estimator="pooled")])


def test_nothing_outlives_a_result_unless_a_home_is_given(tmp_path):
    (tmp_path / "temp").mkdir()
    result = pinf_tui.analyze(COLUMNS, temp_dir=tmp_path / "temp")
    assert list((tmp_path / "temp").iterdir())
    del result
    gc.collect()
    assert not list((tmp_path / "temp").iterdir())
    for _ in range(2):
        pinf_tui.analyze(COLUMNS, home=tmp_path / "kept")
    assert len(list((tmp_path / "kept" / "networks").iterdir())) == 1


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (COLUMNS[:2], {}),
        (42, {}),
        (None, {}),
        (COLUMNS, {"bipartite": "no"}),
        (COLUMNS, {"snapshot": 3}),
        (COLUMNS, {"exact": "no"}),
        (COLUMNS, {"replace": "no"}),
        (COLUMNS, {"rho": []}),
        (COLUMNS, {"snapshots": 2.5}),
        (([1], [2], [3, 4]), {}),
        ([], {}),
    ],
)
def test_bad_calls_raise_our_error(data, options):
    with pytest.raises(pinf_tui.PinfError):
        pinf_tui.analyze(data, **options)


def test_an_undirected_graph_has_no_in_degree():
    result = pinf_tui.analyze(nx.MultiGraph([(a, b, {"time": time}) for a, b, time in EDGES]), snapshots=9)
    with pytest.raises(pinf_tui.PinfError, match="undirected"):
        result.using(influence="in-degree")


def test_none_stands_for_a_default():
    assert pinf_tui.analyze(COLUMNS, exclude=None, snapshots=None, rho=None).h.shape == (400,)


def test_a_result_never_mixes_old_and_replaced_edges(tmp_path):
    old = pinf_tui.analyze(COLUMNS, home=tmp_path / "kept")
    new = pinf_tui.analyze(random_edges(2), home=tmp_path / "kept", replace=True)
    assert new.table("curves")["h"].tolist() == new.h.tolist() != old.h.tolist()
    for use in (lambda: old.table("curves"), lambda: old.using(snapshots=9), old.predict, old.scan_roles):
        with pytest.raises(pinf_tui.PinfError, match="has been replaced"):
            use()


def test_a_users_own_store_module_is_named():
    Path("store.py").write_text("x = 1\n")
    failed = subprocess.run([sys.executable, "-c", "import pinf_tui; pinf_tui.analyze"], capture_output=True, text=True)
    assert "store.py shadows it" in failed.stderr
