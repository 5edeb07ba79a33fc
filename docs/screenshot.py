"""Writes screenshot.svg from the real app, showing the atlas in an empty workspace."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.ui.app import PinfApp


async def main(home):
    os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
    app = PinfApp(Session(home), Settings())
    app.shown.shows_atlas, app.shown.selected = True, "atlas:CollegeMsg"
    async with app.run_test(size=(120, 36)) as pilot:
        while app.is_running and not app.shown.matrix.comparison:
            await pilot.pause(0.1)
        await pilot.pause(0.5)
        # The web font's address would make every viewer of the README call a third party.
        svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
    Path(__file__).with_suffix(".svg").write_text(svg, "utf-8")


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))
