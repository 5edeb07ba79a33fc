"""The main screens as text. After a change that is meant, run pytest with --snapshot-update and read the diff."""

import re

from app_user import analysed_home, both_sizes, three, using  # noqa: F401
from helpers import add

from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse

_SCREENS = {
    "main": [],
    "overlay of H": ["space", "down", "space"],
    "overlay of lifetimes": ["v"],
    "matrix": ["n", "up", "3", "z"],
    "uniqueness": ["z", "4"],
    "page": ["1", "enter"],
    "lifetime": ["2"],
    "settings": ["escape", "s"],
    "remove": ["escape", "d"],
}


def ageing_edges():
    """A newcomer every six hours, which links back to those of 1, 2, 4 ... steps before. No draw is random."""
    steps = [2**power for power in range(9)]
    return [(n, n - step, 1_600_000_000 + n * 21_600 + step) for n in range(1, 900) for step in steps if n >= step]


def without_decoration(screen):
    """Borders and scrollbars are Textual's to change, and single dots are too fine to hold."""
    lines = re.sub(r"[─-╿▁-▏]", " ", re.sub("[\u2800-\u28ff]", "*", screen)).splitlines()
    return "\n".join(line.rstrip() for line in lines)


@both_sizes
async def test_screens(session, three, size, snapshot):  # noqa: F811
    add(session, "ageing", ageing_edges(), domain="social")
    analyse(session, "ageing", Settings())
    async with using(session, size) as user:
        await user.idle()
        for name, keys in _SCREENS.items():
            await user.press(*keys)
            assert without_decoration(await user.steady_screen()) == snapshot(name=name)
