"""A report stands alone, keeps users' text as text, names nobody unasked, and its commands reproduce it."""

import os
import shlex
import subprocess
import sys
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path

import pytest
from helpers import random_edges, write_edges

import pinf_tui
from pinf_tui.cli.main import run
from pinf_tui.core.errors import Exists, InvalidSettings
from pinf_tui.reports.result import ReportRequest
from pinf_tui.reports.writing import write_report

SCRIPT = "<script>alert(1)</script>"
NAMES = {0: SCRIPT, 1: "=1+1", 2: "NA", 3: "Ada Excluded"}
EDGES = [
    (NAMES.get(a, f"person-{a}"), NAMES.get(b, f"person-{b}"), time)
    for a, b, time in random_edges(1, count=2000, nodes=150)
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.commands = [], [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data
        if self.tags[-1:] == ["pre"]:
            self.commands += data.strip().splitlines()

    @property
    def pictures(self):
        sources = [value for name, value in self.attributes if name == "src"]
        assert all(source.startswith("data:image/svg+xml;base64,") for source in sources)
        return [b64decode(source.partition(",")[2]).decode() for source in sources]


def read(path="report.html"):
    return Page(Path(path).read_text("utf-8"))


def test_the_commands_in_a_report_write_it_again(monkeypatch, tmp_path):
    path = tmp_path / write_edges("mail log.csv", EDGES)
    assert run(["import", str(path), "--name", SCRIPT, "--domain", "=1+1", "--fold-case", "--keep-ids"]) == 0
    assert run(["report", "--snapshots", "30", "--since", "5", "--top", "150", "-o", "first.html"]) == 0
    page = read("first.html")
    assert not {"script", "link", "a", "iframe", "object"} & set(page.tags)
    assert f"How influence ages in {SCRIPT}" in page.text and "person-100" in page.text
    assert len(page.pictures) == 2 and all("&lt;script&gt;" in each for each in page.pictures)
    for part in ("Ageing", "Window:", "2,000 rows read", "Participant-Invariant Influence", pinf_tui.__version__):
        assert part in page.text
    assert str(tmp_path) not in page.text

    assert run(["remove", SCRIPT]) == 0
    for command in page.commands:
        assert run(shlex.split(command)[1:]) == 0
    assert Path("report.html").read_bytes() == Path("first.html").read_bytes()


def test_participants_are_named_only_on_request():
    result = pinf_tui.analyze(EDGES, snapshots=30, exclude="Ada Excluded", missing_ids="person-9", keep_ids=True)
    pinf_tui.report(result, "report.html")
    page = read()
    everything = page.text + "".join(page.pictures)
    assert not [name for name in ["person-", "'NA'", "alert", "=1+1", "Ada"] if name in everything]
    assert "--exclude NAME" in page.text and "withheld" in page.text
    pinf_tui.report(result, "report.html", force=True, top=150)
    page = read()
    assert all(name in page.text for name in (SCRIPT, "=1+1", "--exclude 'Ada Excluded'")) and "script" not in page.tags


def test_several_networks_are_compared(session):
    names = ("atlas:CollegeMsg", "atlas:highschool-2011")
    write_report(session, ReportRequest(names))
    page = read()
    distance = pinf_tui.compare([pinf_tui.open(name) for name in names])[0, 1]
    assert "Comparison" in page.text and f"{distance:.3f}" in page.text and "SocioPatterns" in page.text
    with pytest.raises(Exists):
        write_report(session, ReportRequest(names))
    with pytest.raises(InvalidSettings, match="HTML"):
        write_report(session, ReportRequest(names, output="report.pdf"))


def test_a_missing_extra_gives_the_install_command():
    program = """
import sys
sys.modules["matplotlib"] = sys.modules["pandas"] = None
import pinf_tui
result = pinf_tui.open("atlas:CollegeMsg")
assert "Curve H" in result._repr_html_()
for use in (result.plot, lambda: pinf_tui.report(result, "r.html"), lambda: result.frame("curves")):
    try:
        use()
    except pinf_tui.PinfError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    commands = [line.split("`")[1] for line in done.stdout.splitlines()]
    assert commands == ["pip install matplotlib", "pip install matplotlib", "pip install pandas"]
    assert not os.path.exists("r.html")
