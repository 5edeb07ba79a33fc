"""What every kind of export promises, whatever its rows."""

import csv
import io
import resource
import shlex
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest
from helpers import add, random_edges

from pinf_tui.core.errors import Exists, InvalidSettings
from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.settings import Settings
from pinf_tui.exports import as_arrays, as_text, export


def test_no_column_of_distances_carries_another_networks_name(session):
    names = ["Mail", "mail", "mail_1", "network"]
    for seed, name in enumerate(names):
        add(session, name, random_edges(seed))
    header, *rows = csv.reader(io.StringIO(as_text(session, ExportRequest("similarity"))))
    assert header == ["network", *names] and [row[0] for row in rows] == names
    assert [float(row[place + 1]) for place, row in enumerate(rows)] == [0, 0, 0, 0]
    export(session, ExportRequest("similarity", output="s.parquet"))
    distinct = ["network", "Mail", "mail (row 2)", "mail_1", "network (row 4)"]
    assert duckdb.connect().sql("from 's.parquet'").columns == distinct
    assert list(as_arrays(session, ExportRequest("similarity"))) == distinct


def test_a_file_that_appears_meanwhile_is_kept(session):
    add(session, "n", random_edges(1))
    racing = replace(session, progress=lambda *_: Path("out.csv").write_text("theirs"))
    with pytest.raises(Exists, match="--force"):
        export(racing, ExportRequest("curves", output="out.csv"))
    assert Path("out.csv").read_text() == "theirs"


@pytest.mark.parametrize(
    ("request_", "option"),
    [
        (ExportRequest("curves", measure="cosine"), "--measure"),
        (ExportRequest("curves", by_domain=True), "--by-domain"),
        (ExportRequest("snapshots", settings=Settings(roles=2)), "--roles"),
        (ExportRequest("networks", settings=Settings(50)), "--snapshots"),
        (ExportRequest("summary", output="s.json", raw=True), "--raw"),
    ],
)
def test_an_option_without_effect_is_named(session, request_, option):
    add(session, "n", random_edges(1))
    heard = []
    text = as_text(replace(session, notify=heard.append), request_)
    assert [line.split()[0] for line in heard] == [option] and option not in text


@pytest.mark.parametrize("settings", [Settings(since="5"), Settings(exclude=["1"])])
def test_predictions_refuse_a_part_of_a_network(session, settings):
    with pytest.raises(InvalidSettings, match="whole networks"):
        as_text(session, ExportRequest("predictions", settings=settings))


def test_the_settings_column_has_raw_and_no_snapshots_under_the_calendar(quick_cli, session):
    add(session, "n", [(a, b, 2000 + time // 40) for a, b, time in random_edges(1)])
    done = quick_cli("export", "weights", "--split", "year", "--snapshots", 50, "--raw")
    assert "--snapshots has no effect without --split edges or time" in done.stderr
    assert shlex.split(done.rows()[0]["settings"]) == ["--estimator", "paper", "--split", "year", "--raw"]


@pytest.mark.thorough
def test_many_networks_need_few_open_files(cli, session):
    for seed in range(24):
        add(session, f"n{seed:02}", [(1, 2, 1), (2, 3, 2), (seed, 1, 3)])
    few_files = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))  # noqa: E731
    rows = cli("export", "weights", "--snapshots", 2, preexec_fn=few_files).rows()
    assert list(dict.fromkeys(row["network"] for row in rows)) == [f"n{seed:02}" for seed in range(24)]
