"""The process that runs the app's jobs, so that no job can hold up the interface, and the app's end of it.

It reads a session and a `Call` from standard input, and answers with `Progress` and `Skipped` messages, then
`Done` or `Failed`. Closing its input cancels the job and ends the process.
"""

import asyncio
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Concatenate, Generic, ParamSpec, TypeVar

from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import ProgressClock, Session, abandon_work, log_unexpected

LENGTH_BYTES = 8
# The lowest priority, set before the imports, so that a key is never behind a job.
COMMAND = [sys.executable, "-P", "-c", "import os; os.nice(19); from pinf_tui.ui.worker import serve; serve()"]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Call(Generic[_Result]):
    """A workflow, with every argument but the session."""

    def __init__(
        self,
        function: Callable[Concatenate[Session, _Arguments], _Result],
        /,
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> None:
        self._function: Callable[..., _Result] = function
        self._arguments, self._keywords = arguments, keywords

    def run(self, session: Session) -> _Result:
        return self._function(session, *self._arguments, **self._keywords)


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float | None


@dataclass(frozen=True)
class Skipped:
    """One network of many failed, and the job goes on with the rest."""

    error: PinfError


@dataclass(frozen=True)
class Done(Generic[_Result]):
    result: _Result


@dataclass(frozen=True)
class Failed:
    error: PinfError


def serve() -> None:
    # Processes that a job starts must not share the channel.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    requests: queue.Queue[tuple[Session, Call[object]]] = queue.Queue()
    sending, clock = threading.Lock(), ProgressClock()

    def send(message: Progress | Skipped | Done[object] | Failed) -> None:
        data = pickle.dumps(message)
        with sending:
            outgoing.write(len(data).to_bytes(LENGTH_BYTES) + data)
            outgoing.flush()

    def progress(stage: str, fraction: float | None) -> None:
        if clock.update(stage, fraction):
            send(Progress(stage, None if fraction is None else float(fraction)))

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(incoming))
        finally:
            abandon_work()
            with suppress(PermissionError):
                os.killpg(0, signal.SIGKILL)
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        session, call = requests.get()
        try:
            send(Done(call.run(replace(session, progress=progress, on_skipped=lambda error: send(Skipped(error))))))
        except PinfError as error:
            send(Failed(error))
        except Exception as error:
            send(Failed(log_unexpected(session, error)))


_SECONDS_TO_CLEAN_UP = 0.5
Listener = Callable[[Progress | Skipped], object]


class WorkerProcess:
    """Runs one call at a time. Cancelling a call ends the process, and the next call starts another."""

    def __init__(self, session: Session) -> None:
        self._session = session.silent()
        self._process: asyncio.subprocess.Process | None = None
        self._busy = asyncio.Lock()

    async def run(self, call: Call[_Result], listener: Listener | None = None) -> _Result:
        async with self._busy:
            try:
                outcome = await self._exchange(call, listener)
            except asyncio.CancelledError:
                await self.stop()
                raise
            except (EOFError, ConnectionError):
                await self.stop()
                raise PinfError(
                    "The job's process was killed, perhaps for lack of memory. Try a lower --memory-limit.",
                    "Job killed",
                ) from None
        if isinstance(outcome, Failed):
            raise outcome.error
        return outcome.result

    async def stop(self) -> None:
        """It may be cancelled halfway, so the process is kept for the next call to finish off."""
        if (process := self._process) and process.stdin:
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), _SECONDS_TO_CLEAN_UP)
            if process.returncode is None:
                # macOS refuses with EPERM when the group holds only processes that have ended.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()

    async def _exchange(self, call: Call[_Result], listener: Listener | None) -> Done[_Result] | Failed:
        last = self._process
        if not (last and last.stdin) or last.stdin.is_closing() or last.returncode is not None:
            await self.stop()
            self._process = await asyncio.create_subprocess_exec(
                *COMMAND,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                process_group=0,
            )
        assert self._process
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(pickle.dumps((self._session, call)))
        while True:
            size = int.from_bytes(await answers.readexactly(LENGTH_BYTES))
            message = pickle.loads(await answers.readexactly(size))
            if isinstance(message, Done | Failed):
                return message
            if listener:
                listener(message)
