"""A second computation beside the first, on the cores that the first leaves idle."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from pinf_tui.workflows.session import Session
from store.records import Network
from store.resources import LEAST_MEMORY

# With this much, neither job spills or comes near the limit.
_AMPLE_BYTES_FOR_AN_EDGE = 200
# From here on one job leaves no core idle, and a second beside it would only take memory.
_EDGES_THAT_BUSY_A_THREAD = 2_500_000
# With fewer, starting a second job takes as long as its work.
_FEWEST_EDGES = 20_000
_SECONDS_BETWEEN_REPORTS = 0.2
_Result = TypeVar("_Result")


def is_worth_two_jobs(session: Session, network: Network) -> bool:
    threads, edges = session.resources.threads, network.report.edges
    needed = 2 * LEAST_MEMORY + _AMPLE_BYTES_FOR_AN_EDGE * edges
    leaves_cores_idle = threads > 1 and edges < _EDGES_THAT_BUSY_A_THREAD * threads
    return edges >= _FEWEST_EDGES and leaves_cores_idle and session.resources.memory >= needed


@contextmanager
def alongside(session: Session, stage: str, work: Callable[[Session], _Result]) -> Iterator[Future[_Result]]:
    """The work is finished when the block ends, or is stopped if the block fails."""
    is_stopped = threading.Event()

    def stop_if_asked(_stage: str, _fraction: float | None) -> None:
        if is_stopped.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, replace(session, threads=session.resources.threads // 2, progress=stop_if_asked))
        try:
            yield future
            while not wait([future], _SECONDS_BETWEEN_REPORTS).done:
                session.progress(stage, None)
        finally:
            is_stopped.set()
