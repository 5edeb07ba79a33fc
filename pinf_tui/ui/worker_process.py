"""The app's end of one worker process."""

import asyncio
import os
import pickle
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import Session
from pinf_tui.ui import worker
from pinf_tui.ui.worker import Call, Done, Failed, Progress, Skipped

_SECONDS_TO_CLEAN_UP = 0.5
_Result = TypeVar("_Result")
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
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), _SECONDS_TO_CLEAN_UP)
            if process.returncode is None:
                # macOS refuses with EPERM when the group holds only processes that have ended.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()

    async def _exchange(self, call: Call[_Result], listener: Listener | None) -> Done[_Result] | Failed:
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *worker.COMMAND,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                process_group=0,
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(pickle.dumps((self._session, call)))
        while True:
            size = int.from_bytes(await answers.readexactly(worker.LENGTH_BYTES))
            message = pickle.loads(await answers.readexactly(size))
            if isinstance(message, Done | Failed):
                return message
            if listener:
                listener(message)
