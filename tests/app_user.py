"""Someone at the app, through Textual's Pilot, with real worker processes."""

import asyncio
import os
import re
import shutil
import time
from contextlib import asynccontextmanager
from unittest.mock import patch

import pytest
from helpers import add, random_edges
from textual import events
from textual.geometry import Region
from textual.keys import key_to_character

from pinf_tui.comparison.stored import compare
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse
from pinf_tui.ui import input_order
from pinf_tui.ui.app import PinfApp
from pinf_tui.ui.dialogs import frontend

_PATIENCE = 60
_STEADY_LOOKS = 5
SMALL, LARGE = (80, 24), (120, 36)
both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "120x36"])


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.shown = pilot, pilot.app, pilot.app.shown

    @property
    def screen(self):
        """The text of the top screen, with each widget painted over its parent, and messages over all."""
        screen = self.app.screen
        lines = [[" "] * screen.size.width for _ in range(screen.size.height)]
        for widget in sorted(screen.walk_children(method="breadth"), key=lambda each: each.layer == "messages"):
            if not widget.region:
                continue
            visible = screen.find_widget(widget).visible_region
            strips = widget.render_lines(Region(*(visible.offset - widget.region.offset), *visible.size))
            for line, strip in zip(lines[visible.y : visible.bottom], strips, strict=False):
                line[visible.x : visible.right] = strip.text.ljust(visible.width)
        return "\n".join("".join(line).rstrip() for line in lines)

    async def press(self, *keys):
        """All in one burst, as over a stalled link."""
        for key in keys:
            self.app.post_message(events.Key(key, key_to_character(key)))
        await self.settled()

    async def click(self, *arguments, **options):
        await self.pilot.click(*arguments, **options)
        await self.settled()

    async def settled(self):
        reached = asyncio.Event()
        self.app.call_later(reached.set)
        await self.until(lambda: reached.is_set() and self.app.input_queue.is_idle)

    async def choose(self, answer):
        """By its number, in the question that is open."""
        await self.sees(answer)
        await self.press(re.search(rf"(\d) {answer}", self.screen)[1])

    async def fill(self, text):
        self.app.focused.value = text
        await self.pilot.pause(0)

    async def until(self, condition, pause=0.01):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert self.app.is_running and time.monotonic() < deadline, self.screen
            await asyncio.sleep(pause)

    async def sees(self, *texts):
        await self.until(lambda: (screen := self.screen) and all(text in screen for text in texts), pause=0.1)

    async def steady_screen(self):
        """Layout and the footer follow a key over several turns of the event loop."""
        seen = []
        while len(seen) < _STEADY_LOOKS or len(set(seen[-_STEADY_LOOKS:])) > 1:
            assert len(seen) < 500, self.screen
            await self.pilot.pause(0.03)
            seen.append(self.screen)
        return seen[-1]

    async def idle(self):
        await self.until(lambda: self.shown.is_loaded and not self.shown.jobs.active)
        await self.pilot.pause(0.05)


@asynccontextmanager
async def using(session, size=LARGE, *, imports=(), settings=None, term="xterm-256color", **options):
    session.workspace.create()
    terminal = {"TERM": term, "COLORTERM": ""}
    with (
        patch.object(input_order, "_LONGEST_WAIT", _PATIENCE),
        patch.object(frontend, "_SECONDS_FOR_A_MESSAGE", _PATIENCE),
        patch.dict(os.environ, terminal),
    ):
        async with PinfApp(session, settings or Settings(), imports, **options).run_test(size=size) as pilot:
            user = User(pilot)
            await user.until(lambda: user.shown.is_loaded)
            await pilot.pause(0)
            yield user
            # As `q` does, which stops the workers first. Pilot alone would take the screens from under them.
            user.app.exit()
            await user.until(lambda: not user.app.is_running)


@pytest.fixture(scope="session")
def analysed_home(tmp_path_factory):
    session = Session(tmp_path_factory.mktemp("three") / "home", threads=1)
    for seed, name in enumerate(["alpha", "beta", "gamma"]):
        add(session, name, random_edges(seed, 600 + seed), domain="email" if seed else "social")
        analyse(session, name, Settings())
    compare(session, [], Settings())
    return session.home


@pytest.fixture
def three(session, analysed_home):
    shutil.copytree(analysed_home, session.home)


def stored_names(session):
    return [network.name for network in session.workspace.networks()]
