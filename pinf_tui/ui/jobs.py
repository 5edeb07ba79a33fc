"""The queue of background jobs."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum, auto
from typing import Any, Generic, TypeVar

from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import ProgressClock
from pinf_tui.ui.worker import Call, Progress, Skipped, WorkerProcess

_ENDED_JOBS_KEPT = 50
_Result = TypeVar("_Result")


class Priority(IntEnum):
    ASKED_FOR = auto()
    SOON = auto()
    BACKGROUND = auto()
    # It gives way to any other job, and starts again later.
    LAST = auto()


class JobState(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


@dataclass(eq=False)
class Job(Generic[_Result]):
    title: str
    call: Call[_Result]
    on_done: Callable[[_Result], object]
    on_failed: Callable[[PinfError], object] = lambda _error: None
    on_cancelled: Callable[[], object] = lambda: None
    priority: Priority = Priority.ASKED_FOR
    clock: ProgressClock = field(default_factory=ProgressClock)
    state: JobState = JobState.QUEUED
    error: PinfError | None = None
    # The errors of the networks that it went on without.
    skipped: list[PinfError] = field(default_factory=list)

    @property
    def is_active(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.RUNNING)

    def describe(self) -> str:
        if self.state is JobState.RUNNING and self.clock.stage:
            return self.clock.describe()
        return f"{self.state}: {self.error}" if self.error else self.state


class JobQueue:
    def __init__(self, process: WorkerProcess, on_change: Callable[[], object]) -> None:
        self.waiting: list[Job[Any]] = []
        self.running: Job[Any] | None = None
        self.ended: deque[Job[Any]] = deque(maxlen=_ENDED_JOBS_KEPT)
        self._process, self._on_change = process, on_change
        self._wake = asyncio.Event()
        self._task: asyncio.Task[Any] | None = None
        self._is_giving_way = False

    @property
    def active(self) -> list[Job[Any]]:
        return [self.running, *self.waiting] if self.running else list(self.waiting)

    def add(self, job: Job[_Result]) -> Job[_Result]:
        self.waiting.append(job)
        self.promote(job, job.priority)
        self._wake.set()
        if self.running and self.running.priority is Priority.LAST and job.priority is not Priority.LAST:
            self._stop_running(for_now=True)
        return job

    def promote(self, job: Job[Any], priority: Priority) -> None:
        job.priority = priority
        self.waiting.sort(key=lambda each: each.priority)
        self._on_change()

    def withdraw(self, job: Job[Any] | None) -> None:
        """Drop a job that has not started and is no longer needed, without a trace."""
        if job and job in self.waiting:
            self.waiting.remove(job)
            job.state = JobState.CANCELLED
            self._on_change()

    def cancel(self, job: Job[Any]) -> None:
        if job in self.waiting:
            self.waiting.remove(job)
            self._end(job, JobState.CANCELLED)
            job.on_cancelled()
        elif job is self.running:
            self._stop_running(for_now=False)

    def cancel_all(self) -> None:
        for job in reversed(self.active):
            self.cancel(job)

    async def serve(self) -> None:
        while True:
            while not self.waiting:
                self._wake.clear()
                await self._wake.wait()
            await self._run(self.waiting.pop(0))

    def _stop_running(self, *, for_now: bool) -> None:
        if self._task and not self._task.cancelling():
            self._is_giving_way = for_now
            self._task.cancel()
        elif not for_now:
            self._is_giving_way = False

    async def _run(self, job: Job[_Result]) -> None:
        def listen(message: Progress | Skipped) -> None:
            if isinstance(message, Skipped):
                job.skipped.append(message.error)
            else:
                job.clock.update(message.stage, message.fraction)
                self._on_change()

        self.running, job.state = job, JobState.RUNNING
        self._on_change()
        self._task = task = asyncio.create_task(self._process.run(job.call, listen))
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            self.running = None
        if task.cancelled() and self._is_giving_way:
            job.state = JobState.QUEUED
            self.add(job)
        elif task.cancelled():
            self._end(job, JobState.CANCELLED)
            job.on_cancelled()
        elif isinstance(error := task.exception(), PinfError):
            job.error = error
            self._end(job, JobState.FAILED)
            job.on_failed(error)
        else:
            self._end(job, JobState.DONE)
            job.on_done(task.result())

    def _end(self, job: Job[Any], state: JobState) -> None:
        job.state = state
        self.ended.appendleft(job)
        self._on_change()
