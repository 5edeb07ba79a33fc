"""A report stands alone, keeps users' text as text, names nobody unasked, and its commands reproduce it."""

import os
import shlex
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from helpers import add, random_edges, write_edges

import pinf_tui
from pinf_tui.cli.main import run
from pinf_tui.core.errors import Exists, InvalidSettings, PinfError
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import shipped_analysis
from pinf_tui.datasets import demo
from pinf_tui.lifetime.result import AgeBin
from pinf_tui.reports import words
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
        # What a reader sees before opening anything.
        self.depth, self.unfolded_tags, self.unfolded_text = 0, [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes
        self.depth += tag == "details"
        if not self.depth:
            self.unfolded_tags.append(tag)

    def handle_endtag(self, tag):
        self.depth -= tag == "details"

    def handle_data(self, data):
        self.text += data
        self.unfolded_text += "" if self.depth else data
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
    assert (
        run(["report", "--snapshots", "30", "--since", "5", "--top", "150", "--horizon", "20", "-o", "first.html"]) == 0
    )
    page = read("first.html")
    assert not {"script", "link", "a", "iframe", "object"} & set(page.tags)
    assert f"Ageing in {SCRIPT}" in page.text and "person-100" in page.text
    assert len(page.pictures) == 3 and all("&lt;script&gt;" in each for each in page.pictures)
    for part in ("Ageing", "Window:", "2,000 rows read", "Participant-Invariant Influence", pinf_tui.__version__):
        assert part in page.text
    assert str(tmp_path) not in page.text

    assert run(["remove", SCRIPT]) == 0
    for command in page.commands:
        assert run(shlex.split(command)[1:]) == 0
    assert Path("report.html").read_bytes() == Path("first.html").read_bytes()


def test_participants_are_named_only_on_request():
    dated = [(a, b, 1_500_000_000 + time * 5 * 86_400) for a, b, time in EDGES]
    result = pinf_tui.analyze(dated, snapshots=30, exclude="Ada Excluded", missing_ids="person-9", keep_ids=True)
    pinf_tui.report(result, "report.html")
    page = read()
    everything = page.text + "".join(page.pictures)
    assert all(part in page.unfolded_text for part in ("Why", "Still active", "of arrival", "should gain"))
    assert not [name for name in ["person-", "'NA'", "alert", "=1+1", "Ada"] if name in everything]
    assert "--exclude NAME" in page.text and "withheld" in page.text
    pinf_tui.report(result, "report.html", force=True, top=150, cohorts="year", horizon="90d")
    page = read()
    assert "By year of arrival" in page.text and "--top 150 --cohorts year --horizon 90d" in page.text
    assert all(name in page.text for name in (SCRIPT, "=1+1", "--exclude 'Ada Excluded'")) and "script" not in page.tags


def test_several_networks_open_with_one_table_and_groups_are_as_asked(session, quick_cli):
    for kind in ("slowing", "leaving"):
        demo.generate(session, kind, 1)
    Path("teams.csv").write_text("id,team\n" + "".join(f"{n},{('red', 'blue')[n % 2]}\n" for n in range(1000)))
    quick_cli("label", "forum-leaving", "--attributes", "teams.csv")
    asked = ["--cohorts", "2022-01-01", "--group", "team", "--horizon", "90d"]
    done = quick_cli("report", "--snapshots", "20", *asked, "-o", "report.html")
    assert "forum-slowing is not shown by team" in done.stderr
    page = read()
    assert page.unfolded_tags.count("table") == 1 and "img" not in page.unfolded_tags
    for sentence in (
        "In 2 of the 2 networks",
        "In forum-leaving, they mostly leave",
        "In forum-slowing, they stay but",
    ):
        assert sentence in page.unfolded_text
    assert page.text.count("By arrival before and after 2022-01-01") == 2 and page.text.count("By team") == 1
    assert page.text.count("over the next 3 months") == 2 and "at an age of 3 months" in "".join(page.pictures)
    assert " ".join(asked) in page.commands[-1]


def test_many_networks_are_compared_and_credited_with_no_figures_of_their_own(session, monkeypatch):
    monkeypatch.setattr("pinf_tui.reports.writing._MOST_ILLUSTRATED", 1)
    names = ("atlas:CollegeMsg", "atlas:highschool-2011")
    write_report(session, ReportRequest(names))
    page = read()
    distance = pinf_tui.compare([pinf_tui.open(name) for name in names])[0, 1]
    assert f"{distance:.3f}" in page.text and "SocioPatterns" in page.text
    assert len(page.pictures) == 3 and "The table by age" in page.text and "own figures" in page.unfolded_text
    assert "For atlas:highschool-2011, the data cannot tell." in page.unfolded_text
    with pytest.raises(Exists):
        write_report(session, ReportRequest(names))


@pytest.mark.parametrize(
    ("wrong", "error", "message"),
    [
        ({"output": "report.pdf"}, InvalidSettings, "HTML"),
        ({"horizon": "soon"}, InvalidSettings, "takes a duration"),
        ({"cohorts": "weekly"}, InvalidSettings, "--cohorts takes"),
        ({"group": "team"}, PinfError, "has no attributes"),
    ],
)
def test_a_wrong_request_writes_nothing(session, wrong, error, message):
    add(session, "n", random_edges(1))
    with pytest.raises(error, match=message):
        write_report(session, ReportRequest(settings=Settings(snapshots=20), **wrong))
    assert not list(Path().glob("report.*"))


def test_halving_ages_are_compared_in_one_unit():
    papers = shipped_analysis("atlas:cit-HepPh")

    def halving_at(age, unit, name):
        """Gains of 4, 1 and 1/4 around half that age, one and a half and two and a half times it."""
        bins = [AgeBin(n * age, (n + 1) * age, 99, 99, *[4 / 4**n] * 4, None, 1) for n in range(3)]
        lifetime = replace(papers.lifetime, unit=unit, span=3 * age, bins=bins)
        assert lifetime.halving_age == pytest.approx(age)
        return replace(papers, network=name, lifetime=lifetime)

    found = words.findings([halving_at(2, "years", "a"), halving_at(30, "days", "b"), halving_at(9999, "", "c")])
    assert found.speed.startswith("Gains halve soonest in b, at an age of 1 month, and latest in a, at 2 years. But a")
    assert "same age" in words.findings([halving_at(1, "years", "a"), halving_at(400, "days", "b")]).speed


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
