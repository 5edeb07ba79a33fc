"""The answers, the lifetime and a network's page, on a network that ages."""

import re
import shutil
from pathlib import Path

import pytest
from app_user import SMALL, using
from helpers import rows_of

from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets import demo
from pinf_tui.ui.widgets.plot import Plot

SOCIAL, CITATION = demo.name_of("social", 1), demo.name_of("citation", 1)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    session = Session(tmp_path_factory.mktemp("page") / "home", threads=1)
    for kind in ("citation", "social"):
        analyse(session, demo.generate(session, kind, 1).network.name, Settings())
    return session.home


@pytest.fixture(autouse=True)
def two(session, generated):
    shutil.copytree(generated, session.home)


async def test_the_answers_lead_and_the_curve_pane_has_both_views(session):
    async with using(session, SMALL) as user:
        lifetime = user.shown.current.lifetime
        await user.sees(
            "Ageing   Yes",
            "Why      They slow down, and leave",
            " both ",
            f"{SOCIAL}: ",
            "95% band",
            "1 week",
            "1 year",
        )
        await user.press("2", "right")
        await user.sees(f"{lifetime.bins[0].reached:,} observed")
        await user.press("v")
        await user.sees(f"{SOCIAL} · H", "● paper")
        await user.press("1", "space", "v")
        await user.sees("2 networks · lifetime", f"● {SOCIAL}", f"● {CITATION}")
        await user.press("v")
        await user.sees("lifetime on one date")
        drawn = {series.label: series.values for series in user.app.main.panes.curve.plots[0].chart.series}
        factor = drawn[SOCIAL][0] / lifetime.bins[0].same_time
        await user.sees(f"gains a { {1: 'day', 30: 'month', 365: 'year'}[round(factor)] }")
        assert drawn[SOCIAL] == pytest.approx([each.same_time * factor for each in lifetime.bins])


async def test_the_page_has_the_answers_the_report_and_the_lifetime(session):
    async with using(session, SMALL) as user:
        await user.press("enter")
        analysis = user.shown.current.analysis
        await user.sees(curve_words.heading(analysis)[:60], "Basis")
        await user.press("end")
        await user.sees("Import report", f"{analysis.fit.edges:,} edges kept")
        await user.press("2")
        await user.sees("same time", f" {analysis.lifetime.bins[0].reached:,} ", "1 week")
        await user.press("question_mark")
        await user.sees("active: the share")
        await user.press("escape", "e", "enter")
        await user.sees("to lifetime.csv")
        assert len(rows_of("lifetime.csv")) == len(analysis.lifetime.bins)
        await user.press("escape", "p")
        await user.sees(f"{SOCIAL}: ", "nearest known", "atlas:")
        assert "DTW" not in user.screen


async def test_retention_is_a_curve_and_a_heat_map_under_the_why(session):
    async with using(session) as user:
        await user.press("enter", "3")
        retention = user.shown.current.lifetime.retention
        first = retention.cohorts[0]
        await user.sees("Why", "came only once", "% still active", "95% band", first.name)
        lines = (await user.steady_screen()).splitlines()
        y, line = next((y, line) for y, line in enumerate(lines) if f" {first.name} " in line)
        cells = list(re.finditer(r"(\d+)%", line))
        shares = [round(100 * each / first.active[0]) for each in first.active[1:]]
        assert [int(cell[1]) for cell in cells[:20]] == shares[:20]
        young, old = (user.app.screen.get_style_at(cell.start(), y).bgcolor.triplet for cell in (cells[0], cells[-1]))
        assert sum(young) > sum(old)
        await user.press("e", "enter")
        await user.sees("to retention.csv")
        await user.press("escape", "down", "enter", "3")
        await user.sees("do not leave")


async def test_cohorts_and_attributes(session):
    Path("teams.csv").write_text("id,team\n" + "".join(f"{n},{'ab'[n % 2]}\n" for n in range(200)))
    async with using(session, SMALL) as user:
        await user.press("g")
        await user.sees("of arrival, at an age of", "retained")
        await user.press("h", *"30d", "enter")
        await user.sees("at an age of 1 month")
        await user.press("d", *"2021-09-01,2022-09-01", "enter")
        await user.sees("● from 2022-09-01")
        await user.until(lambda: re.search(r"group +size .* p_retained", user.screen))
        *_, plot = (each for each in user.app.screen.query(Plot) if each.region)
        colours = [each.style(user.app.look) for each in plot.chart.series]
        assert (colours[0], colours[-1]) == ("#af87ff", "#ffff5f") and len(set(colours)) == len(colours)
        await user.press("a", "t", "tab", "enter", "1", "4")
        await user.sees("by team", "p_curve", "● a  ● b")
        await user.press("e")
        await user.sees("export groups", "--horizon 30d --group team")


async def test_dates_that_are_typed_while_the_groups_load_are_kept(session):
    async with using(session) as user:
        await user.press("g", "d", *"2022")
        await user.sees("year of arrival")
        await user.press(*"-01-01", "enter")
        await user.sees("before and after 2022-01-01", "by age")


async def test_the_forecast_and_a_trajectory_that_continues_into_it(session):
    async with using(session, SMALL) as user:
        await user.press("f")
        await user.sees("Backtest", "80% interval", "1 to 100 of")
        await user.press("n")
        await user.sees("101 to 200 of")
        await user.press("h", *"soon", "enter")
        await user.sees("takes a duration")
        await user.press("6")
        await user.sees("against peers", "percentile", "● forecast", "80% interval")
        await user.press("o")
        await user.sees("paper's W")
        await user.press("slash", *"nobody")
        await user.sees("Nobody matches")
