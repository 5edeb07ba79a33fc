"""Running the app in a terminal, and leaving that terminal usable however the app ends."""

import gc
import io
import os
import select
import signal
import termios
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from rich.console import Console
from textual.drivers import linux_driver

from pinf_tui.core.session import Session, abandon_work
from pinf_tui.core.settings import Settings
from pinf_tui.datasets import managing
from pinf_tui.datasets.importing import ImportRequest
from pinf_tui.ui.app import PinfApp
from pinf_tui.ui.input_order import ParserWithoutAlt

# Mouse, focus, paste and resize reports off; line wrap on; keyboard, screen and cursor as they were.
_RESTORE = b"\x1b[?1000;1003;1006;1015;1004;2004;2048l\x1b[?7h\x1b[<u\x1b[?1049l\x1b[?25h"
_REPORT_WIDTH = 120
_SECONDS_TO_START = 1
_OBJECTS_BETWEEN_COLLECTIONS = 4000


class AppCrash(Exception):
    def __init__(self, report: str) -> None:
        # The error's own words follow the last frame's box.
        super().__init__(report.rpartition("╯")[2].strip())
        self.add_note(report)


def _shorten_collections() -> None:
    """Rare collections of garbage make for a quick start, but each would hold up a key by 50 ms or more."""
    time.sleep(_SECONDS_TO_START)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def launch(
    session: Session, settings: Settings, imports: Sequence[ImportRequest], *, is_demo: bool = False
) -> list[str]:
    """Gives the files that were still to be imported when the user quit."""
    managing.last_change(session)
    modes = termios.tcgetattr(0)

    def leave(number: int, _frame: object = None) -> NoReturn:
        """At once: waiting for the app hangs when its terminal is gone. Workers end when their pipes close."""
        abandon_work()
        if number != signal.SIGHUP:
            with suppress(OSError, termios.error):
                termios.tcsetattr(0, termios.TCSANOW, modes)
                os.write(2, _RESTORE)
        os._exit(128 + number)

    def leave_when_terminal_closes() -> None:
        """Under nohup or setsid no signal comes, and Textual would spin on the dead terminal."""
        watcher = select.poll()
        watcher.register(0, select.POLLHUP)
        if any(event & (select.POLLHUP | select.POLLERR) for _, event in watcher.poll()):
            leave(signal.SIGHUP)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    threading.Thread(target=leave_when_terminal_closes, daemon=True).start()
    threading.Thread(target=_shorten_collections, daemon=True).start()
    linux_driver.XTermParser = ParserWithoutAlt  # type: ignore[attr-defined]
    app = PinfApp(session, settings, imports, is_demo=is_demo)
    # Textual prints a crash's traceback there. It belongs in the log.
    crash_report = io.StringIO()
    app.error_console = Console(file=crash_report, color_system=None, width=_REPORT_WIDTH)
    app.run()
    if app.return_code:
        raise AppCrash(crash_report.getvalue())
    return app.main.imports.unfinished()
