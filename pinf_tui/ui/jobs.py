"""The queue of background jobs."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from pinf_tui.model.errors import PinfError
from pinf_tui.model.progress import ProgressClock
from pinf_tui.ui.lane import Call, Lane


class Priority(IntEnum):
    ASKED_FOR = 0
    SOON = 1
    BACKGROUND = 2


@dataclass(eq=False)
class Job:
    title: str
    call: Call
    on_done: Callable[[Any], object]
    on_failed: Callable[[PinfError], object]
    on_cancelled: Callable[[], object] = lambda: None
    priority: Priority = Priority.ASKED_FOR
    clock: ProgressClock = field(default_factory=ProgressClock)
    # "queued", "running", "done", "cancelled", or why it failed.
    state: str = "queued"

    def describe(self) -> str:
        return self.clock.describe() if self.state == "running" and self.clock.stage else self.state


class JobQueue:
    def __init__(self, lane: Lane, on_change: Callable[[], object]) -> None:
        self.waiting: list[Job] = []
        self.running: Job | None = None
        self.ended: deque[Job] = deque(maxlen=50)
        self._lane, self._on_change = lane, on_change
        self._wake = asyncio.Event()
        self._task: asyncio.Task[Any] | None = None

    @property
    def active(self) -> list[Job]:
        return [*filter(None, [self.running]), *self.waiting]

    def add(self, job: Job) -> Job:
        self.waiting.append(job)
        self.promote(job, job.priority)
        self._wake.set()
        return job

    def promote(self, job: Job, priority: Priority) -> None:
        job.priority = priority
        self.waiting.sort(key=lambda each: each.priority)
        self._on_change()

    def cancel(self, job: Job) -> None:
        if job in self.waiting:
            self.waiting.remove(job)
            self._end(job, "cancelled")
            job.on_cancelled()
        elif job is self.running and self._task and not self._task.cancelling():
            self._task.cancel()

    async def serve(self) -> None:
        while True:
            while not self.waiting:
                self._wake.clear()
                await self._wake.wait()
            await self._run(self.waiting.pop(0))

    async def _run(self, job: Job) -> None:
        def progress(stage: str, fraction: float | None) -> None:
            job.clock.update(stage, fraction)
            self._on_change()

        self.running, job.state = job, "running"
        self._on_change()
        self._task = task = asyncio.create_task(self._lane.run(job.call, progress))
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            self.running = None
        if task.cancelled():
            self._end(job, "cancelled")
            job.on_cancelled()
        elif isinstance(error := task.exception(), PinfError):
            self._end(job, f"failed: {error}")
            job.on_failed(error)
        else:
            self._end(job, "done")
            job.on_done(task.result())

    def _end(self, job: Job, state: str) -> None:
        job.state = state
        self.ended.appendleft(job)
        self._on_change()
