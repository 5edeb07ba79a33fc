"""The main screen's flows."""

import asyncio
import random
import re
import threading
import time
from contextlib import closing

import pytest
from app_user import SMALL, analysed_home, stored_names, three, using  # noqa: F401
from helpers import add, random_edges

from pinf_tui.core.settings import Settings
from pinf_tui.datasets import managing
from pinf_tui.datasets.managing import load_preferences, save_preferences
from pinf_tui.ui.jobs import Job, JobState
from pinf_tui.ui.look import BRIGHT, GREY
from pinf_tui.ui.rows import RowState
from pinf_tui.ui.widgets.heat_map import HeatMap, distance_text

pytestmark = pytest.mark.usefixtures("three")


async def test_keys_in_one_burst_act_on_the_row_that_they_reach(session):
    async with using(session, SMALL) as user:
        await user.press("down", "space", "space", "up", "up")
        assert user.shown.marked == ["beta", "gamma"] and user.shown.selected == "alpha"
        await user.press("end")
        assert user.shown.selected == "gamma"
        await user.press("home", "n", "down", "r", "z", "enter", "up", "l", "q", "a", "enter")
        assert {each.name: each.domain for each in managing.list_networks(session)} == {
            "alpha": "social",
            "gamma": "qa",
            "z": "email",
        }
        await user.press("up", "down", "down", "d", "y")
        assert stored_names(session) == ["alpha", "gamma"]
        await user.press("slash", "a", "l", "enter", "d", "y", "escape")
        assert stored_names(session) == ["gamma"] and user.shown.selected == "gamma"


async def test_news_of_a_job_does_not_put_the_cursor_back(session):
    async with using(session, SMALL) as user:
        user.app.screen.query_one("DataTable").action_cursor_down()
        user.app.main.panes.networks.show()
        await user.settled()
        assert user.shown.selected == "beta"


async def test_managing_networks(session):
    async with using(session, SMALL) as user:
        await user.press("slash", "b", "enter")
        await user.sees("Curve · beta")
        await user.press("down", "up")
        assert user.shown.selected == "beta"
        await user.press("escape", "r", *"alpha", "enter")
        await user.sees("already named")
        await user.fill("[/\x1b")
        await user.press("enter")
        await user.sees("Curve · [/\\x1b")
        await user.press("space", "end", "space")
        await user.sees("2 marked", "Curve · 2 networks")
        await user.press("l")
        await user.fill("[b]")
        await user.press("enter")
        await user.until(lambda: user.screen.count("[b]") >= 2)
        await user.press("d")
        await user.sees("Remove the 2 marked networks?", " Remove ", " Cancel")
        await user.press("enter")
        assert len(stored_names(session)) == 3
        await user.press("d", "left", "enter")
        assert list(user.shown.rows) == ["alpha"]
        add(session, "from elsewhere", random_edges(5))
        await user.sees("from elsewhere")


async def test_a_removal_can_be_undone_until_quitting(session):
    before = managing.list_networks(session)
    async with using(session) as user:
        await user.press("down", "d", "y")
        assert stored_names(session) == ["alpha", "gamma"] and user.shown.selected == "gamma"
        await user.sees("Removed beta", "U undo")
        await user.press("d", "y", "U", "U")
        assert managing.list_networks(session) == before and user.shown.selected == "beta"
        assert all(row.state is RowState.READY and row.job is None for row in user.shown.rows.values())
        await user.press("d", "y", "r", *"beta", "enter", "U")
        await user.sees("Name in use")
        await user.press("escape", "r", "c", "enter", "U")
        assert stored_names(session) == ["alpha", "beta", "c"]
        await user.press("d", "y")
    assert stored_names(session) == ["alpha", "c"]
    assert len(list(session.home.rglob("*.duckdb"))) == 2


async def test_reading_the_panes(session):
    async with using(session, SMALL) as user:
        await user.press("2", "right", "right", "x", "y")
        await user.sees("age 1, ", f"paper {user.shown.current.h[1]:.3g}", "observed")
        assert "log age" not in user.screen
        await user.press("o")
        await user.sees("social: 1 network ")
        await user.press("question_mark")
        await user.sees("What a newcomer gains at each age")
        await user.press("escape", "3", "m", "z")
        await user.sees("Similarity · dtw-avg", "alike", "nearest to alpha")
        await user.press("z", "o")
        await user.until(lambda: user.shown.matrix.comparison.clusters)
        await user.press("enter")
        await user.sees("DTW matches", "After stretching")
        await user.press("escape", "4", "o")
        grade = user.shown.current.analysis.grade("paper")
        await user.sees("all networks", "cos 5", grade)
        await user.press("c")
        await user.until(lambda: user.app.clipboard.count("\n") == 10)
        await user.press("z")
        await user.until(lambda: "1 Networks" not in user.screen)


def lines(user):
    return {series.label: series.colour for series in user.app.main.panes.curve.plots[0].chart.series}


async def test_a_line_has_the_colour_of_its_mark_and_no_other(session):
    async with using(session) as user:
        await user.press("space", "space")
        assert lines(user) == {"alpha": 0, "beta": 1, "gamma": BRIGHT}
        await user.press("home", "space", "down")
        assert lines(user) == {"beta": 1, "gamma": BRIGHT}
        await user.press("home", "2", "o", "o")
        assert lines(user) == {"beta": 1, "alpha": BRIGHT}


async def test_many_marks_are_grey_behind_the_cursor_and_the_matrix_follows_them(session):
    async with using(session) as user:
        assert list(user.shown.rows) == ["alpha", "beta", "gamma"]
        await user.press("a", "slash", *"atlas:cit", "enter", "asterisk")
        marked = user.shown.marked
        assert len(marked) > 6 and set(marked) == {name for name in user.shown.rows if name.startswith("atlas:cit")}
        await user.sees(f"the {len(marked)} marked", "others", "· lifetime")
        assert set(user.app.screen.query_one(HeatMap).comparison.names) == set(marked)
        assert [name for name, colour in lines(user).items() if colour != GREY] == [user.shown.selected]
        await user.press("escape", "home", "space")
        await user.sees("· lifetime", "not drawn: beta")
        await user.press("asterisk", "asterisk")
        assert not user.shown.marked


async def test_every_column_sorts_both_ways(session):
    def names():
        return re.findall(r"(?m)^.   (alpha|beta|gamma)  ", user.screen)

    async with using(session, (200, 50)) as user:
        await user.press("z", "o")
        await user.until(lambda: names() == ["beta", "gamma", "alpha"])
        await user.press("o")
        await user.until(lambda: "by edges" in user.screen and names() == ["gamma", "beta", "alpha"])
        await user.press("O")
        await user.until(lambda: names() == ["alpha", "beta", "gamma"])
        await user.press("o", "o", "o", "o")
        await user.sees("by shape of H")
        await user.click("DataTable", offset=(4, 0))
        await user.click("DataTable", offset=(4, 0))
        await user.until(lambda: "by name, reversed" in user.screen and names() == ["gamma", "beta", "alpha"])


async def test_the_matrix_names_columns_groups_by_predicted_domains_and_shows_the_cursors_cell(session):
    managing.label(session, ["alpha"], "", None)
    async with using(session) as user:
        await user.until(lambda: user.shown.predicted.domains and user.shown.matrix.comparison)
        domain, heat_map = user.shown.predicted.domains["alpha"], user.app.screen.query_one(HeatMap)
        await user.sees(f"│{domain}")
        assert dict(zip(heat_map.comparison.names, heat_map.comparison.groups, strict=True))["alpha"] == domain
        row, column = heat_map.cursor
        screen = await user.steady_screen()
        assert re.search(rf"\[ +{distance_text(heat_map.comparison.distances[row][column])} +\]", screen)
        assert re.search(" +".join(heat_map.comparison.names), screen)


async def test_marks_and_pages_follow_a_renaming_here_or_elsewhere(session):
    async with using(session, SMALL) as user:
        await user.press("space", "space", "up", "r", *"zeta", "enter")
        assert user.shown.marked == ["alpha", "zeta"] and user.shown.selected == "zeta"
        await user.press("enter")
        managing.rename(session, "zeta", "omega")
        await user.sees("omega: ")
        assert "zeta" not in await user.steady_screen() and user.shown.marked == ["alpha", "omega"]
        with closing(managing.Removals(session)) as elsewhere:
            elsewhere.remove(["omega"])
        await user.sees("omega was removed")
        await user.press("4", "e", "escape")
        await user.sees("1 marked")


async def test_a_message_moves_no_pane(session):
    async with using(session, SMALL) as user:
        await user.steady_screen()
        before = user.app.main.panes.region
        user.app.frontend.tell("A long message. " * 8 + "Try --burn-in, `pinf-tui analyze --seed 1` or --threads.")
        await user.sees("“burn-in”", "--seed 1", "--threads")
        assert user.app.main.panes.region == before


async def test_a_wrong_date_is_refused_beside_its_field_and_a_default_can_be_named(session):
    async with using(session, SMALL) as user:
        await user.press("s")
        user.app.screen.query_one("#since").focus()
        await user.press(*"2004-13-45", "enter")
        await user.sees("“since” takes")
        field, problem = (user.app.screen.query_one(each).region for each in ("#since", ".problem"))
        assert problem.y == field.y + 1 and "--" not in user.screen
        await user.press("ctrl+r")
        assert user.app.screen.query_one("#influence").value == "automatic"
        user.app.screen.query_one("#influence").value = "degree"
        await user.sees("analyze alpha --influence degree")
        await user.press("enter")
        assert [user.shown.settings.asked(name) for name in ("influence", "estimator")] == ["degree", None]


async def test_the_c_locale_gets_ascii_whatever_was_remembered(session, monkeypatch):
    save_preferences(session, {"ascii": False})
    monkeypatch.setenv("LC_ALL", "C")
    async with using(session) as user:
        await user.sees("alike", "Curve . alpha")
        assert user.screen.isascii()
    assert not load_preferences(session)["ascii"]


async def test_settings_are_checked_and_reset_and_earlier_results_return_at_once(session):
    async with using(session, SMALL) as user:
        await user.press("s", "1", "enter")
        await user.sees("takes 2 to 4,000", "Which edges count", "Reset")
        await user.fill("50")
        await user.sees("$ pinf-tui analyze alpha --snapshots 50")
        await user.press("enter")
        await user.idle()
        assert [len(row.h) for row in user.shown.rows.values()] == [50, 50, 50]
        await user.press("s", "ctrl+r", "enter")
        assert [len(row.h) for row in user.shown.rows.values()] == [400, 400, 400]


async def test_a_slow_setting_starts_on_one_network_and_jobs_can_be_cancelled(session):
    def states():
        return {name: row.state for name, row in user.shown.rows.items()}

    add(session, "a big one", random_edges(1, 60_000, 9000))
    add(session, "tiny", random_edges(3, 9))
    async with using(session, settings=Settings(influence="betweenness", exact=True)) as user:
        await user.sees("Analysing a big one", "esc cancels", "J cancel all", "not run")
        assert list(states().values()).count(RowState.NOT_STARTED) == 4
        await user.press("A")
        await user.sees("+4 queued")
        await user.press("J")
        await user.idle()
        assert set(states().values()) == {RowState.CANCELLED}
        await user.press("u", "pagedown", "u", "escape")
        await user.sees("9 edges cannot fill")
        await user.idle()
        assert (states()["a big one"], states()["tiny"]) == (RowState.CANCELLED, RowState.FAILED)
        await user.until(lambda: not list(session.workspace.temp.glob(".pinf-tui-job-*")))
        await user.press("j")
        await user.sees("Analysing tiny  failed: ")


async def test_the_atlas_scrolls_in_the_matrix_and_the_palette_finds_it(session):
    async with using(session, SMALL) as user:
        await user.press("colon", *"atlas")
        await user.sees("Show or hide the atlas")
        await user.press("enter", "3", "z")
        await user.until(lambda: (matrix := user.shown.matrix.comparison) and len(matrix.names) > 3)
        names = user.shown.matrix.comparison.names
        await user.press(*["pageup"] * 9)
        await user.sees("rows 1–", f" of {len(names)}", f"{names[0][-5:]} × ")
        await user.press(*["pagedown"] * 9)
        await user.sees(f"–{len(names)}", f"{names[-1][-5:]} × ")


async def test_the_cursor_stays_on_its_job_when_an_earlier_one_ends(session):
    async with using(session, SMALL) as user:
        await user.idle()
        ends = {name: asyncio.Event() for name in "abc"}
        user.shown.job_process.run = lambda name, _listener: ends[name].wait()
        first, second, third = (user.shown.jobs.add(Job(name, name, lambda _: None)) for name in "abc")
        await user.press("j", "down")
        ends["a"].set()
        await user.sees("b  running")
        await user.press("d")
        await user.until(lambda: user.shown.jobs.running is not second)
        assert (first.state, second.state, third.is_active) == (JobState.DONE, JobState.CANCELLED, True)


async def test_a_slow_save_does_not_undo_a_later_choice(session, monkeypatch):
    def save_the_dark_theme_slowly(session, values):
        if values["theme"].endswith("dark"):
            is_saving.set()
            time.sleep(0.5)
        save_preferences(session, values)
        saves.append(values)

    is_saving, saves = threading.Event(), []
    monkeypatch.setattr("pinf_tui.ui.app.save_preferences", save_the_dark_theme_slowly)
    async with using(session, SMALL) as user:
        await user.until(is_saving.is_set)
        await user.press("t")
    assert len(saves) == 2 and load_preferences(session)["theme"].endswith("light")


async def test_the_mouse_and_remembered_choices(session):
    async with using(session, SMALL) as user:
        await user.click("DataTable", offset=(5, 2))
        await user.sees("Curve · beta")
        await user.click("Plot", offset=(40, 4))
        await user.sees("observed")
        await user.click("TabBar", offset=(14, 0))
        await user.sees("alike")
        await user.press("t", "2", "colon", *"ASCII")
        await user.sees("without braille")
        await user.press("enter")
        await user.until(lambda: "Curve . beta" in user.screen and user.screen.isascii())
    async with using(session) as user:
        await user.sees("Curve . beta")
        assert user.screen.isascii() and not user.app.current_theme.dark


async def test_without_colour_lines_and_cells_differ_by_shape(session, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(session) as user:
        await user.sees("o pooled", "█▓▒░")
        await user.press("space")
        await user.sees("@ beta", "● alpha")


async def test_the_cursor_row_shows_with_sixteen_colours(session):
    async with using(session, term="xterm") as user:
        table = user.app.screen.query_one("DataTable")
        await user.sees("gamma")
        is_reversed = [user.app.screen.get_style_at(4, table.region.y + line).reverse for line in (1, 2)]
        assert is_reversed[0] and not is_reversed[1]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 6))])
async def test_random_keys_and_resizes_never_crash_it(session, seed):
    rng = random.Random(seed)
    keys = [
        *"iespazwmxycjutgorldnbfvOUAJ1234567",
        "asterisk",
        "slash",
        "space",
        "question_mark",
        "tab",
        "shift+tab",
        "pagedown",
    ]
    keys += ["up", "down", "left", "right", "enter"] * 2 + ["escape"] * 10
    async with using(session, SMALL) as user:
        for _ in range(12 if seed else 4):
            await user.pilot.resize_terminal(rng.choice([8, 40, 80, 120]), rng.choice([3, 12, 24, 36]))
            await user.press(*rng.choices(keys, k=10))
        assert user.app.is_running
    assert not (session.home / "errors.log").exists()
