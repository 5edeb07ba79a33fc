"""The process that runs the app's jobs, so that no job can hold up the interface.

It reads (session, "module.function", arguments, keywords) from standard input and answers with
("progress", stage, fraction) messages, then ("done", result) or ("failed", error). Closing its input
cancels the job and ends the process.
"""

import os
import pickle
import queue
import signal
import sys
import threading
from dataclasses import replace
from importlib import import_module
from typing import Any

from pinf_tui.model.errors import PinfError
from pinf_tui.model.progress import ProgressClock
from pinf_tui.workflows.crash_log import log_unexpected
from pinf_tui.workflows.session import abandon_work

LENGTH_BYTES = 8


def serve() -> None:
    # Processes that a job starts must not share the channel.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    requests: queue.Queue[Any] = queue.Queue()
    sending, clock = threading.Lock(), ProgressClock()

    def send(*message: object) -> None:
        data = pickle.dumps(message)
        with sending:
            outgoing.write(len(data).to_bytes(LENGTH_BYTES) + data)
            outgoing.flush()

    def progress(stage: str, fraction: float | None) -> None:
        if clock.update(stage, fraction):
            send("progress", stage, None if fraction is None else float(fraction))

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(incoming))
        finally:
            abandon_work()
            os.killpg(0, signal.SIGKILL)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        session, name, arguments, keywords = requests.get()
        module, function = name.split(".")
        try:
            work = getattr(import_module(f"pinf_tui.workflows.{module}"), function)
            send("done", work(replace(session, progress=progress), *arguments, **keywords))
        except PinfError as error:
            send("failed", error)
        except Exception as error:
            send("failed", log_unexpected(session, error))


# The lowest priority, set before the imports, so that a key is never behind a job.
COMMAND = [sys.executable, "-P", "-c", "import os; os.nice(19); from pinf_tui.workflows.worker import serve; serve()"]
