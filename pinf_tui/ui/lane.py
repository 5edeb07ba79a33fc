"""The app's end of one worker process."""

import asyncio
import os
import pickle
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pinf_tui.model.errors import PinfError
from pinf_tui.workflows import worker
from pinf_tui.workflows.session import Session

_SECONDS_TO_CLEAN_UP = 0.5


@dataclass(frozen=True)
class Call:
    """A workflow by name, such as "analysis.analyse", so that the app never imports numpy or DuckDB."""

    name: str
    arguments: tuple[object, ...] = ()
    keywords: dict[str, object] = field(default_factory=dict)


class Lane:
    """Runs one call at a time. Cancelling a call ends the process, and the next call starts another."""

    def __init__(self, session: Session) -> None:
        self._session = session.silent()
        self._process: asyncio.subprocess.Process | None = None
        self._busy = asyncio.Lock()

    async def run(self, call: Call, progress: Callable[[str, float | None], None] | None = None) -> Any:
        async with self._busy:
            try:
                kind, value = await self._exchange(call, progress)
            except asyncio.CancelledError:
                await self.stop()
                raise
            except (EOFError, ConnectionError):
                await self.stop()
                raise PinfError(
                    "The job's process was killed, perhaps for lack of memory. Try a lower --memory-limit.",
                    "Job killed",
                ) from None
        if kind == "failed":
            raise value
        return value

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), _SECONDS_TO_CLEAN_UP)
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()

    async def _exchange(self, call: Call, progress: Callable[[str, float | None], None] | None) -> tuple[str, Any]:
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
        requests.write(pickle.dumps((self._session, call.name, call.arguments, call.keywords)))
        while True:
            size = int.from_bytes(await answers.readexactly(worker.LENGTH_BYTES))
            kind, *values = pickle.loads(await answers.readexactly(size))
            if kind != "progress":
                return kind, values[0]
            if progress:
                progress(*values)
