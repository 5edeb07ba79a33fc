"""The app as a process on a pseudo-terminal."""

import os
import pty
import select
import signal
import subprocess
import sys
import termios
import time

import pytest
from conftest import COMMAND
from helpers import heed_signals

LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"


def start(command):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (36, 120))
    env = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(command, env=env, start_new_session=True, preexec_fn=heed_signals, **streams)
    return process, ours, theirs


def read(terminal, until=None, quiet=30):
    output = b""
    while not (until and until in output) and select.select([terminal], [], [], quiet)[0]:
        output += os.read(terminal, 1 << 16)
    return output


@pytest.mark.parametrize("ending", ["q", "SIGTERM", "hang up"])
def test_it_is_silent_when_idle_and_ends_cleanly(session, ending):
    session.workspace.create()
    process, ours, theirs = start([COMMAND])
    try:
        read(ours, b"Press i")
        os.write(ours, b"a")
        assert b"alike" in read(ours, b"alike")
        if ending == "hang up":
            os.close(ours)
            assert process.wait(10) == 128 + signal.SIGHUP
            return
        if ending == "q":
            # Escape and the next key arrive together.
            os.write(ours, b"s\x1b2")
            read(ours, b"Which edges count")
            os.write(ours, b"\x1b[C")
            assert b"observed" in read(ours, b"observed")
            # Longer than the pause between the app's looks at the workspace.
            deadline = time.monotonic() + 30
            while read(ours, b"\x1b", quiet=1.5):
                assert time.monotonic() < deadline
            os.write(ours, b"q")
        else:
            process.terminate()
        assert LEAVE_ALTERNATE_SCREEN in read(ours, LEAVE_ALTERNATE_SCREEN)
        assert process.wait(10) == (0 if ending == "q" else 128 + signal.SIGTERM)
        assert termios.tcgetattr(theirs)[3] & termios.ECHO
    finally:
        process.kill()


def test_a_crash_restores_the_terminal_and_logs(session):
    broken = "import pinf_tui.ui.panes.curve as c, pinf_tui.cli.main as m; c.CurvePane.show = lambda s: 1 / 0; m.main()"
    process, ours, _ = start([sys.executable, "-c", broken])
    after = read(ours, b"errors.log").rpartition(LEAVE_ALTERNATE_SCREEN)[2]
    assert process.wait(10) == 1 and b"Unexpected" in after and b"ZeroDivisionError" in after
    assert b"Traceback" not in after
    assert "Traceback" in (session.home / "errors.log").read_text()
