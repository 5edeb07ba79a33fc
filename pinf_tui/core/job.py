"""What a computation on one network works with."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pinf_tui.core.errors import ChangedMeanwhile, PinfError
from pinf_tui.core.session import Session
from pinf_tui.core.settings import MOST_SNAPSHOTS, Settings
from pinf_tui.core.workers import Array, Workers, start_workers
from store.engine import Engine
from store.errors import Impossible
from store.queries.reading import Reading, read_log
from store.queries.selection import Edges, select_edges
from store.queries.snapshots import Slicing, Snapshots, take_snapshots
from store.queries.spool import write_table
from store.workspace.records import Network
from store.workspace.results import Results


@dataclass(frozen=True)
class Job:
    session: Session
    network: Network
    engine: Engine
    workers: Workers

    @property
    def results(self) -> Results:
        return self.session.results(self.network)

    def select(self, settings: Settings) -> Edges:
        edges = select_edges(self.engine, self.network, settings.since, settings.until, settings.exclude)
        if edges.is_activity and settings.influence not in ("degree", "out-degree"):
            message = f"This is an activity log, and {settings.influence} needs edges between participants."
            raise PinfError(f"{message} Leave out --influence.", options=("influence",))
        if not (edges.has_direction or edges.is_activity) and settings.influence in ("in-degree", "out-degree"):
            message = f"This network is undirected, so it has no {settings.influence}."
            raise PinfError(f"{message} Leave out --influence.", options=("influence",))
        return edges

    def read(self, settings: Settings, edges: Edges | None = None) -> Reading:
        """`edges` are those that `select` gave, where the caller has them already."""
        columns = self.network.report.columns
        return read_log(self.engine, edges or self.select(settings), settings.asked("influence"), columns)

    def snapshots(self, edges: Edges, settings: Settings) -> Snapshots:
        slicing = Slicing(settings.snapshots, settings.split, settings.ties, MOST_SNAPSHOTS)
        return take_snapshots(self.engine, edges, slicing)

    def store_table(self, key: str, pieces: Iterable[dict[str, Array]]) -> Path:
        with self.session.workspace.scratch() as folder:
            write_table(self.engine, pieces, folder / "table.parquet")
            return self.results.put_table(key, folder / "table.parquet")


@contextmanager
def start_job(session: Session, network: Network, *, holds_little: bool = False) -> Iterator[Job]:
    """Its refusals name the network. `holds_little` is for the jobs that need least memory for each participant."""
    session.workspace.create()
    with (
        session.reading(network, holds_little=holds_little) as engine,
        start_workers(engine.resources.threads, session.progress) as workers,
    ):
        try:
            yield Job(session, network, engine, workers)
        except ChangedMeanwhile:
            raise
        except (PinfError, Impossible) as error:
            raise PinfError(f"{network.name}: {error}", error.title, error.remedies, error.options) from None
