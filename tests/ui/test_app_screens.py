"""The main screens as text. After a change that is meant, run pytest with --snapshot-update and read the diff."""

import re

from app_user import LARGE, analysed_home, both_sizes, three, using  # noqa: F401
from helpers import add

from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse

_SCREENS = {
    "main": [],
    "overlay of lifetimes": ["space", "space", "up"],
    "overlay of H": ["v", "v"],
    "matrix": ["n", "home", "3", "z"],
    "uniqueness": ["z", "4"],
    "page": ["1", "enter"],
    "lifetime": ["2"],
    "retention": ["3"],
    "settings": ["escape", "s"],
    "remove": ["escape", "d"],
}


def ageing_edges():
    """A newcomer every six hours, which links back to those of 1, 2, 4 ... steps before. No draw is random."""
    steps = [2**power for power in range(9)]
    return [(n, n - step, 1_600_000_000 + n * 21_600 + step) for n in range(1, 900) for step in steps if n >= step]


def without_decoration(screen):
    """Borders and scrollbars are Textual's to change, and single dots are too fine to hold."""
    lines = re.sub(r"[─-╿█-▏]|(?<![▁-▇])[▁-▇]{1,5}(?![▁-▇])", " ", re.sub("[\u2800-\u28ff]", "*", screen)).splitlines()
    return "\n".join(line.rstrip() for line in lines)


@both_sizes
async def test_screens(session, three, size, snapshot):  # noqa: F811
    add(session, "ageing", ageing_edges(), domain="social")
    analyse(session, "ageing", Settings())
    screens = {}
    async with using(session, size) as user:
        await user.idle()
        for name, keys in _SCREENS.items():
            await user.press(*keys)
            screens[name] = without_decoration(await user.steady_screen())
            assert screens[name] == snapshot(name=name)

    # The fixed parts, which no renewal of the snapshots may lose. A small screen has two of them in tabs.
    table, matrix = (screens["main" if size == LARGE else name] for name in ("uniqueness", "matrix"))
    assert len(re.findall(r"(?m)^ +(?:ageing|alpha|beta|gamma) .*[▁-▇]{10}", screens["main"])) == 4
    assert re.search(r"rho +L1 +L2 +cosine", table)
    assert re.findall(r" (\d+) +\S+e-\d+ +\S+e-\d+ +[01]\.\d{4}", table)[:3] == ["5", "10", "20"]
    assert "alike 0" in matrix and re.search(r"beta +gamma +ageing +alpha", matrix)
