"""One job's DuckDB instance: offline, bounded in memory, with progress."""

import errno
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import duckdb

from store import files
from store.errors import Damaged, StoreError
from store.quoting import literal
from store.records import Network
from store.resources import Resources
from store.workspace import Workspace

# Takes a stage and the fraction of it that is done. Raising from it cancels the job.
Progress = Callable[[str, float | None], None]


class Engine:
    def __init__(self, folder: Path, resources: Resources, progress: Progress) -> None:
        self.folder = folder
        self.resources = resources
        self.progress = progress
        # The rest is for the arrays that are filled from it.
        self._memory = resources.memory * 45 // 100
        self._paths = 0
        self._scripts: set[str] = set()
        self.connection = duckdb.connect(
            config={
                "threads": resources.threads,
                "memory_limit": f"{self._memory}B",
                "temp_directory": str(folder / "spill"),
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                # It turns a long IN list into a join, which loses the order of rows, and so of ties.
                "disabled_optimizers": "in_clause",
                "python_enable_replacements": False,
                "storage_compatibility_version": "v1.4.0",
            }
        )
        self.run("set global TimeZone = 'UTC'")
        self.run("set enable_progress_bar = true; set enable_progress_bar_print = false")

    def new_path(self, suffix: str = "") -> Path:
        self._paths += 1
        return self.folder / f"{self._paths}{suffix}"

    def run(self, sql: str, stage: str | None = None) -> None:
        if stage is None:
            self.connection.execute(sql)
        else:
            with self._reporting(stage):
                self.connection.execute(sql)

    def release_memory(self) -> None:
        """Drop what DuckDB has cached, by lowering its limit for a moment."""
        with suppress(duckdb.OutOfMemoryException):
            self.run(f"set memory_limit = '{self._memory // 4}B'")
        self.run(f"set memory_limit = '{self._memory}B'")

    def load(self, script: str) -> None:
        """Define the macros of a file in `store/sql`."""
        if script not in self._scripts:
            self.run(package_files("store").joinpath("sql", f"{script}.sql").read_text("utf-8"))
            self._scripts.add(script)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.sql(sql).fetchall()

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def value(self, sql: str) -> Any:
        """The first cell, or None where there is no row."""
        rows = self.rows(sql)
        return rows[0][0] if rows else None

    def columns(self, sql: str) -> dict[str, Any]:
        """One array for each column. Safe on any thread, but blind to temporary tables."""
        with self.connection.cursor() as cursor:
            return cursor.sql(sql).fetchnumpy()

    def arrays(self, sql: str) -> list[Any]:
        return list(self.columns(sql).values())

    @contextmanager
    def _reporting(self, stage: str) -> Iterator[None]:
        done = threading.Event()
        cancelled: list[BaseException] = []

        def poll() -> None:
            while not done.wait(0.2):
                percent = self.connection.query_progress()
                try:
                    self.progress(stage, percent / 100 if percent > 0 else None)
                except BaseException as reason:
                    cancelled.append(reason)
                    self.connection.interrupt()

        self.progress(stage, None)
        poller = threading.Thread(target=poll, daemon=True)
        poller.start()
        try:
            yield
        finally:
            done.set()
            poller.join()
            if cancelled:
                raise cancelled[0]


@contextmanager
def start(parent: Path, resources: Resources, progress: Progress) -> Iterator[Engine]:
    """An engine whose temporary files live under `parent`, unless `resources` says elsewhere."""
    with files.scratch(resources.temp_dir or parent) as folder:
        engine = Engine(folder, resources, progress)
        try:
            yield engine
        except duckdb.Error as error:
            raise (_explain(error) or error) from None
        finally:
            engine.connection.close()


@contextmanager
def reading(engine: Engine, workspace: Workspace, network: Network, alias: str = "network") -> Iterator[None]:
    """Attach a network's file."""
    path = workspace.edges_file(network)
    damaged = Damaged(
        f"The stored edges of {network.name!r} ({path}) are damaged or missing. "
        "Import its file again with --replace, or remove it. No other network is affected."
    )
    try:
        engine.run(f"attach {literal(path)} as {alias} (type duckdb, read_only)")
        engine.rows(f"from {alias}.edges limit 1")
    except duckdb.Error:
        raise damaged from None
    try:
        yield
    except (duckdb.IOException, duckdb.SerializationException, duckdb.FatalException) as error:
        if any(word in str(error).lower() for word in ("corrupt", "checksum", "could not read")):
            raise damaged from None
        raise


def _explain(error: duckdb.Error) -> BaseException | None:
    text = str(error)
    if any(sign in text for sign in ("No space left", "quota exceeded", "File too large", "max_temp_dir")):
        return OSError(errno.ENOSPC, "No space left")
    if "Broken pipe" in text:
        return BrokenPipeError()
    if isinstance(error, duckdb.OutOfMemoryException):
        return MemoryError()
    if isinstance(error, duckdb.IOException):
        return StoreError(text.splitlines()[0])
    return None
