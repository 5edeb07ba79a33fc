"""The command, as users and scripts run it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from conftest import COMMAND
from helpers import add, exported, random_edges, rows_of, write_edges

from pinf_tui.core.session import Session
from pinf_tui.datasets import demo

COLUMNS = {
    "networks": "network domain nodes edges dropped",
    "curves": "network estimator role age h low high observed",
    "weights": "network estimator role participant arrival w",
    "uniqueness": "network estimator resample rho l1 l2 cosine",
    "summary": "network estimator explained effective_participants split_half early_late opening_share "
    "half_life verdict",
    "snapshots": "network snapshot start end edges arrivals",
    "similarity": "network a b",
    "distances": "a b estimator measure distance",
    "clusters": "network domain cluster",
    "predictions": "network domain score",
    "matrix": "network participant snapshot age gain value",
}


@pytest.fixture(scope="session")
def home_of_two(tmp_path_factory):
    session = Session(tmp_path_factory.mktemp("two") / "home")
    for seed, name in enumerate("ab"):
        add(session, name, random_edges(seed))
    return session.home


@pytest.fixture
def two(session, home_of_two):
    shutil.copytree(home_of_two, session.home)


def test_from_files_to_csv(cli):
    write_edges("a.csv", random_edges(1))
    shown = cli("analyze", "a.csv", "--top", 3, "--participant", 1)
    assert "600 rows read, 600 edges kept" in shown.stderr
    assert all(text in shown.stdout for text in ("Ageing", "Curve H", "pooled", "cosine", "peers"))
    assert "already imported" in cli("import", "a.csv").stderr
    cli("import", "-", "--name", "b", "--domain", "email", input=Path(write_edges("x", random_edges(2))).read_text())
    cli("rename", "b", "c")
    cli("label", "a", "--domain", "social", "--family", "f")
    assert cli("list").stdout.split()[5:] == [
        "a",
        "social",
        "f",
        "40",
        "600",
        "c",
        "email",
        str(len({end for edge in random_edges(2) for end in edge[:2]})),
        "600",
    ]
    distance = float(cli("export", "distances").rows()[0]["distance"])
    assert f"{distance:.3f}" in cli("compare").stdout
    assert sum(float(row["h"]) for row in cli("export", "curves", "a").rows()) == pytest.approx(1)
    assert "(defaults)" in cli("list", "--analyses").stdout
    assert "rows dropped: none" in cli("info", "a").stdout
    cli("prune")
    assert "(defaults)" not in cli("list", "--analyses").stdout
    cli("remove", "a", "c")
    assert "no networks" in cli("list").stderr


def test_export_columns(session, two):
    for kind, columns in COLUMNS.items():
        header = list(exported(session, kind)[0])
        assert header[: len(columns.split())] == columns.split()
        assert (header[-1] == "settings") == (kind not in ("networks", "similarity"))


def test_the_settings_column_reproduces_the_export(quick_cli, two, tmp_path):
    first = quick_cli(
        "export", "weights", "a", "--snapshots", 30, "--roles", 2, "--exclude", 3, "--since", 5, "--seed", 4
    )
    quick_cli("prune")
    assert quick_cli("export", "weights", "a", *shlex.split(first.rows()[0]["settings"])).stdout == first.stdout
    assert {row["role"] for row in first.rows()} == {"1", "2"}
    assert "suggested" in quick_cli("roles", "a", "--up-to", 2, "--snapshots", 30).stdout


def test_files_and_figures(quick_cli, two):
    quick_cli("export", "curves", "-o", "c.csv")
    assert "--force" in quick_cli("export", "summary", "-o", "c.csv", status=1).stderr
    for name in ("c.parquet", "c.json"):
        quick_cli("export", "curves", "-o", name)
    exact = [float(row["h"]) for row in rows_of("c.csv")]
    assert [h for (h,) in duckdb.connect().sql("select h from 'c.parquet'").fetchall()] == exact
    assert [row["h"] for row in json.loads(Path("c.json").read_text())] == exact
    quick_cli("rename", "a", "$\\frac{$")
    quick_cli("export", "curves", "-o", "f.svg")
    quick_cli("export", "curves", "--by-domain", "-o", "f.pdf")
    quick_cli("export", "similarity", "-o", "f.png")
    assert [Path(f"f.{kind}").read_bytes()[:4] for kind in ("svg", "pdf", "png")] == [b"<?xm", b"%PDF", b"\x89PNG"]
    assert not list(Path().glob(".pinf*"))


def test_users_text_stays_text(quick_cli, session, tmp_path):
    names = ["../x", "a'b", "=1+1", "\x1b[31m[/"]
    for name in names:
        add(session, name, [(f"={a}", f"@{b}", time) for a, b, time in random_edges(1)])
    assert "\x1b" not in quick_cli("list").stdout + quick_cli("compare").stdout
    assert not (tmp_path / "x").exists()
    guarded, raw = quick_cli("export", "similarity").rows(), quick_cli("export", "similarity", "--raw").rows()
    assert set(raw[0]) - {"network"} == {row["network"] for row in raw} == set(names)
    assert "'=1+1" in guarded[0] and "'=1+1" in [row["network"] for row in guarded]
    assert {row["participant"][:2] for row in quick_cli("export", "weights", "a'b").rows()} == {"'=", "'@"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["analyze", "nothing"], 1, "no network named"),
        (["analyze", "a", "--snapshots", "1"], 2, "2 to 4,000"),
        (["analyse"], 2, "No such command"),
        (["remove"], 2, "Missing argument"),
        (["rename", "a", "b"], 1, "already named"),
        (["import", "missing.csv"], 1, "does not exist"),
        (["--memory-limit", "lots", "analyze", "a"], 1, "such as 2GB"),
        (["compare", "--atlas", "--snapshots", "50"], 1, "default settings"),
        (["export", "curves", "-o", "no/where.csv"], 1, "does not exist"),
        (["export", "weights", "-o", "w.png"], 1, "have a figure"),
        ([], 1, "needs a terminal"),
        (["--snapshots", "9", "."], 1, "needs a terminal"),
        (["analyze", "a", "--no-bipartite"], 2, "apply to files"),
        (["roles", "atlas:cora"], 1, "atlas has no edges"),
        (["list", "--memory-limit", "100MB"], 1, "750MB up"),
        (["--nonsense"], 2, "No such option"),
    ],
)
def test_errors(cli, two, arguments, status, message):
    failed = cli(*arguments, status=status)
    assert message in failed.stderr and not failed.stdout


def test_a_closed_pipe_is_quiet_and_appending_keeps_the_file(cli, session):
    add(session, "a", random_edges(1, 40_000, 4000))
    piped = subprocess.run(f"'{COMMAND}' export matrix | head -1", shell=True, capture_output=True, text=True)
    assert piped.stdout.startswith("network,") and not piped.stderr
    subprocess.run(f"echo kept > log; '{COMMAND}' export networks >> log", shell=True, check=True)
    assert Path("log").read_text().startswith("kept\nnetwork,")


def test_stored_results_need_no_computing_and_commands_no_textual(cli, two):
    def modules(*arguments):
        lines = cli(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}

    first = modules("analyze", "a")
    assert "duckdb" in first and not first & {"textual", "sklearn", "scipy", "pandas", "ssl"}
    assert not modules("analyze", "a") & {"duckdb", "numpy"}
    assert not (modules("list") | modules("--help")) & {"duckdb", "numpy", "textual"}


@pytest.mark.parametrize("command", ["analyze", "lifetime", "groups", "forecast"])
def test_help_offers_centralities_only_where_they_work(cli, command):
    shown = cli(command, "--help").stdout
    assert "in-degree" in shown and {"pagerank" in shown, "--exact" in shown} == {command == "analyze"}


def test_version_and_completion(cli, two):
    assert cli("--version").stdout.startswith("pinf-tui 1.")
    words = {"_PINF_TUI_COMPLETE": "bash_complete", "COMP_WORDS": "pinf-tui remove ", "COMP_CWORD": "2"}
    assert cli(env={**os.environ, **words}).stdout.split() == ["plain,a", "plain,b"]


def test_demo_without_a_terminal_keeps_to_its_own_workspace(quick_cli, monkeypatch):
    monkeypatch.setattr("pinf_tui.cli.interactive.NETWORKS", demo.NETWORKS[-2:])
    shown = quick_cli("demo")
    assert "synthetic" in shown.stderr and shown.stdout.count("Curve H") == 2
    assert "no networks" in quick_cli("list").stderr


def test_an_unexpected_error_is_one_line_and_a_log(cli):
    broken = "import pinf_tui.datasets.managing as n; n.list_networks = lambda s: 1 / 0; import pinf_tui.__main__"
    failed = subprocess.run([sys.executable, "-c", broken, "list"], capture_output=True, text=True)
    log = cli("info").stdout.split()[-1]
    assert failed.returncode == 1 and failed.stderr.count("\n") == 1 and log in failed.stderr
    assert "ZeroDivisionError" in Path(log).read_text()


def test_one_bad_network_does_not_stop_a_command_on_all(quick_cli, session, two):
    add(session, "tiny", random_edges(1, 9))
    session.workspace.edges_file(add(session, "hurt", random_edges(4), domain="email")).write_bytes(b"x")
    for command in ["compare", "predict", "export curves", "export weights", "export snapshots"]:
        done = quick_cli(*command.split(), status=1)
        assert done.stderr.count("Left out") == 2 and done.stdout and "tiny" not in done.stdout
