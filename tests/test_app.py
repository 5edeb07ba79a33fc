"""Each flow through Textual's Pilot, with real worker processes."""

import asyncio
import random
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from helpers import add, random_edges, rows_of, write_edges

from pinf_tui.model.settings import Settings
from pinf_tui.ui.app import PinfApp
from pinf_tui.workflows import networks
from pinf_tui.workflows.analysis import analyse
from pinf_tui.workflows.importing import ImportRequest
from pinf_tui.workflows.preferences import load_preferences, save_preferences

both_sizes = pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["80x24", "120x36"])


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.library = pilot, pilot.app, pilot.app.library

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def fill(self, text):
        self.app.focused.value = text
        await self.pilot.pause()

    async def until(self, condition):
        deadline = time.monotonic() + 40
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.05)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def idle(self):
        await self.until(lambda: self.library.is_loaded and not self.library.jobs.active)
        await self.pilot.pause()


@asynccontextmanager
async def using(session, size=(120, 36), *, atlas=False, imports=(), settings=None, **options):
    save_preferences(session, {**load_preferences(session), "atlas": atlas})
    async with PinfApp(session, settings or Settings(), imports, **options).run_test(size=size) as pilot:
        user = User(pilot)
        await user.until(lambda: user.library.is_loaded)
        await pilot.pause()
        yield user


@pytest.fixture
def three(session):
    for seed, name in enumerate(["alpha", "beta", "gamma"]):
        add(session, name, random_edges(seed, 600 + seed), domain="email" if seed else "social")
        analyse(session, name, Settings())


async def test_files_fill_all_four_panes_without_a_key(session):
    imports = [ImportRequest([write_edges(f"n{seed}.csv", random_edges(seed))]) for seed in range(2)]
    async with using(session, imports=imports) as user:
        await user.sees("n0", "n1", "▇", "● paper", "● pooled", "split-half", "cosine", "alike", " × ")


@both_sizes
async def test_first_run_import_question_and_export(session, size):
    write_edges("letters.csv", [(a, b, f"0{time % 9 + 1}/0{time % 7 + 1}/2020") for a, b, time in random_edges(1)])
    async with using(session, size) as user:
        await user.sees("Press i to import")
        assert "export" not in user.screen
        await user.press("i", "l", "tab")
        await user.sees("letters.csv", "Enter imports it", "/2020")
        await user.press("enter")
        await user.sees("day-first and month-first")
        await user.press("down", "enter")
        await user.sees("Curve · letters", "● paper")
        await user.press("e")
        await user.sees("$ pinf-tui export curves letters -o curves.csv")
        await user.press("enter")
        await user.until(Path("curves.csv").exists)
        assert len(rows_of("curves.csv")) == 400
        Path("curves.csv").write_text("mine")
        await user.press("e", "enter")
        await user.sees("Overwrite it?")
        await user.press("enter")
        await user.sees("$ pinf-tui export")
        assert Path("curves.csv").read_text() == "mine"
        await user.press("enter")
        await user.sees("Overwrite it?")
        await user.press("y")
        await user.until(lambda: Path("curves.csv").read_text() != "mine")


async def test_columns_are_chosen_in_the_preview(session):
    Path("trips.csv").write_text("left,came,a,b,note\n2020-01-01,2020-01-02,x,y,z\n")
    async with using(session, (80, 24)) as user:
        await user.press("i", "t", "down", "enter")
        await user.sees("Choose the source")
        await user.press("enter", "enter")
        assert user.app.screen.query_one("#source SelectOverlay").size.height >= 5
        await user.press("down", "down", "down", "enter")
        for role, column in (("target", 3), ("time", 1)):
            user.app.screen.query_one(f"#{role}").value = column
        await user.sees("Enter imports it")
        await user.pilot.click("#accept")
        await user.sees("One edge is left")
        assert networks.list_networks(session)[0].report.columns == {"source": "a", "target": "b", "time": "came"}


@both_sizes
async def test_managing_networks(session, three, size):
    async with using(session, size) as user:
        await user.press("o", "o")
        assert user.screen.index("gamma") < user.screen.index("beta")
        await user.press("slash", "b", "enter")
        await user.sees("Curve · beta")
        assert "gamma" not in user.screen.partition("Curve")[0]
        await user.press("escape", "r")
        await user.fill("alpha")
        await user.press("enter")
        await user.sees("already named")
        await user.fill("[/\x1b")
        await user.press("enter")
        await user.sees("Curve · [/\\x1b")
        await user.press("space", "up", "space")
        await user.sees("2 marked", "marked networks")
        await user.press("l")
        await user.fill("[b]")
        await user.press("enter")
        await user.until(lambda: user.screen.count("[b]") >= 2)
        await user.press("d", "n")
        assert len(networks.list_networks(session)) == 3
        await user.press("d", "y")
        await user.until(lambda: list(user.library.rows) == ["alpha"])
        add(session, "from elsewhere", random_edges(5))
        await user.sees("from elsewhere")


@both_sizes
async def test_reading_the_panes(session, three, size):
    async with using(session, size) as user:
        await user.press("2", "right", "right", "x", "y")
        value = user.library.current.analysis.h[0][1]
        await user.sees("age 1", f"paper {value:.3g}"[:10], "observed")
        assert "log age 0" not in user.screen
        await user.press("o")
        await user.sees("domain social")
        await user.press("question_mark")
        await user.sees("when in its life")
        await user.press("escape", "3", "m")
        await user.sees("Similarity · dtw-avg", "alike")
        await user.press("o")
        await user.until(lambda: user.library.comparison.clusters)
        await user.press("enter")
        await user.sees("DTW matches", "warped")
        await user.press("escape", "4", "o")
        await user.sees("all networks", "cos 20")
        await user.press("c")
        await user.until(lambda: user.app.clipboard.count("\n") == 10)
        await user.press("z")
        assert "1 Networks" not in user.screen
        await user.press("w")
        await user.sees("1 to 38 of 38", "W × H")
        await user.press("slash", "3", "3")
        await user.sees("1 to 1 of 1")


@both_sizes
async def test_settings_are_validated_and_earlier_results_return_at_once(session, three, size):
    async with using(session, size) as user:
        await user.press("s")
        await user.fill("1")
        await user.press("enter")
        await user.sees("takes 2 to 4,000")
        await user.fill("50")
        await user.sees("$ pinf-tui analyze alpha --snapshots 50")
        await user.press("enter")
        await user.until(lambda: (shown := user.library.current.analysis) and len(shown.h[0]) == 50)
        await user.idle()
        analysed = sum("Analysing" in job.title for job in user.library.jobs.ended)
        await user.press("s")
        await user.fill("")
        await user.press("enter")
        await user.until(lambda: len(user.library.current.analysis.h[0]) == 400)
        await user.idle()
        assert sum("Analysing" in job.title for job in user.library.jobs.ended) == analysed == 3


@both_sizes
async def test_atlas_prediction_and_the_palette(session, three, size):
    async with using(session, size) as user:
        await user.press("colon", *"atlas")
        await user.sees("Show or hide the atlas")
        await user.press("enter")
        await user.until(lambda: len(user.library.rows) == 34)
        await user.press("p", "s")
        await user.idle()
        assert "Most like:" not in user.screen
        await user.press("escape")
        await user.sees("Most like:", "What decided it")


async def test_a_job_can_be_cancelled_and_a_failure_harms_no_other(session):
    add(session, "big", random_edges(1, 60_000, 9000))
    add(session, "small", random_edges(2))
    add(session, "tiny", random_edges(3, 9))
    async with using(session, settings=Settings(influence="betweenness", exact=True)) as user:
        await user.sees("Analysing big", "betweenness", "queued", "esc cancels")
        await user.press("escape")
        await user.sees("cancelled", "failed")
        await user.idle()
        assert user.library.rows["small"].analysis and not list(session.workspace.temp.iterdir())
        await user.press("j")
        await user.sees("9 edges cannot fill")


async def test_the_mouse_and_remembered_choices(session, three):
    async with using(session, (80, 24)) as user:
        await user.pilot.click(offset=(5, 3))
        await user.sees("Curve · beta")
        await user.pilot.click(offset=(40, 14))
        await user.sees("observed")
        await user.pilot.click("#tabs", offset=(16, 0))
        await user.sees("alike")
        await user.press("t", "g", "2")
        await user.until(lambda: user.screen.isascii())
    async with using(session) as user:
        await user.sees("Curve . beta")
        assert user.screen.isascii() and not user.app.current_theme.dark


async def test_without_colour_lines_and_cells_differ_by_shape(session, three, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(session) as user:
        await user.sees("o pooled", "▓▓▒▒░░")


async def test_the_demo_says_that_it_is_synthetic(session):
    async with using(session, is_demo=True) as user:
        await user.until(lambda: user.library.comparison and len(user.library.comparison.names) == 9)
        await user.sees("these networks are synthetic")
        within, between = (
            [
                d
                for a, row in zip(groups, user.library.comparison.distances, strict=True)
                for b, d in zip(groups, row, strict=True)
                if (a == b) == same
            ]
            for groups in [user.library.comparison.groups]
            for same in (True, False)
        )
        assert sum(within) / len(within) < sum(between) / len(between)


@pytest.mark.parametrize("seed", range(2))
async def test_random_keys_and_resizes_never_crash_it(session, three, seed):
    rng = random.Random(seed)
    keys = [*"iespazwmxycjutgorldnb1234", "slash", "space", "question_mark", "tab", "shift+tab", "pagedown"]
    keys += ["up", "down", "left", "right", "enter"] * 2 + ["escape"] * 8
    async with using(session, atlas=bool(seed)) as user:
        for _ in range(100):
            if rng.random() < 0.1:
                await user.pilot.resize_terminal(rng.choice([8, 40, 80, 120, 200]), rng.choice([3, 12, 24, 36, 50]))
            await user.press(rng.choice(keys))
        assert user.app.is_running and user.app.crash is None
    assert not (session.home / "errors.log").exists()
