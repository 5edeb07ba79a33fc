"""One job's DuckDB instance: offline, bounded in memory, with progress, and with its errors explained."""

import errno
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import duckdb

from store.errors import Damaged, StoreError
from store.quoting import identifier, literal
from store.resources import Resources
from store.workspace import files
from store.workspace.folder import Workspace
from store.workspace.records import Network

# Takes a stage and the fraction of it that is done. Raising from it cancels the job.
Progress = Callable[[str, float | None], None]
# The rest of a job's memory is for Python and for the arrays that are filled from DuckDB.
_DUCKDB_MEMORY_PERCENT = 45
_POLL_SECONDS = 0.2
OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_CHECK_MEMORY = "100MB"
_LOCKED = "Could not set lock"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENFILE, errno.EMFILE, errno.ENOMEM)
_NO_ACCESS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EIO, errno.ESTALE, errno.EPIPE)


class Engine:
    def __init__(self, folder: Path, resources: Resources, progress: Progress) -> None:
        self.folder = folder
        self.resources = resources
        self.progress = progress
        self._memory = resources.memory * _DUCKDB_MEMORY_PERCENT // 100
        self._paths = 0
        self._scripts: set[str] = set()
        self.connection = duckdb.connect(
            config={
                **OFFLINE,
                "threads": resources.threads,
                "memory_limit": f"{self._memory}B",
                "temp_directory": str(folder / "spill"),
                # It turns a long IN list into a join, which loses the order of rows, and so of ties.
                "disabled_optimizers": "in_clause",
                "python_enable_replacements": False,
                "storage_compatibility_version": "v1.4.0",
            }
        )
        self.run("set global TimeZone = 'UTC'")
        # In Jupyter without ipywidgets DuckDB refuses to track progress, and stages then have no percentage.
        with suppress(duckdb.InvalidInputException):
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

    @contextmanager
    def one_thread_a_query(self) -> Iterator[None]:
        """For many small queries from several threads of ours, where splitting each one only adds work."""
        self.run("set threads = 1")
        try:
            yield
        finally:
            with suppress(duckdb.Error):
                self.run(f"set threads = {self.resources.threads}")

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
        return self.connection.execute(sql).fetchall()

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def value(self, sql: str) -> Any:
        """The first cell, or None where there is no row."""
        rows = self.rows(sql)
        return rows[0][0] if rows else None

    def has_table(self, name: str, database: str = "network") -> bool:
        return bool(self.rows(f"from duckdb_tables() where database_name = '{database}' and table_name = '{name}'"))

    def columns(self, sql: str) -> dict[str, Any]:
        """One array for each column. Safe on any thread, but blind to temporary tables."""
        with self.connection.cursor() as cursor:
            return cursor.sql(sql).fetchnumpy()

    def arrays(self, sql: str) -> list[Any]:
        return list(self.columns(sql).values())

    @contextmanager
    def reading(self, workspace: Workspace, network: Network) -> Iterator[None]:
        """Attach a network's file as `network` while the block runs."""
        path = workspace.edges_file(network)
        try:
            self.run(f"attach {literal(path)} as network (type duckdb, read_only)")
            self.rows("from network.edges limit 1")
            yield
        except duckdb.Error as error:
            raise explain_reading(error, path, network.name) from None
        finally:
            with suppress(duckdb.Error):
                self.run("detach database if exists network")

    @contextmanager
    def _reporting(self, stage: str) -> Iterator[None]:
        done = threading.Event()
        cancelled: list[BaseException] = []

        def poll() -> None:
            while not done.wait(_POLL_SECONDS):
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
            raise explain(error) from None
        finally:
            engine.connection.close()


@contextmanager
def writing(engine: Engine, path: Path) -> Iterator[None]:
    """Attach a new file, which is whole and closed once the block has succeeded."""
    # DuckDB cannot write a database whose path holds a "?", which it takes for the start of options.
    folders = [path.parent, engine.folder.parent, Path(tempfile.gettempdir())]
    usable = next((folder for folder in folders if "?" not in str(folder.resolve())), path.parent)
    with files.scratch(usable) as folder:
        draft = folder / path.name
        # A draft is thrown away after a crash, so it needs no write-ahead log, which is synced at every statement.
        engine.run(f"attach {literal(draft)} as network (type duckdb, recovery_mode no_wal_writes)")
        yield
        # Detaching would checkpoint too, but would not report a full disk.
        engine.run("checkpoint network; detach network", "storing edges")
        shutil.move(draft, path)


def explain(error: duckdb.Error) -> Exception:
    """The error itself, where it is a fault of ours."""
    if "max_temp_dir" in str(error):
        return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if isinstance(error, duckdb.OutOfMemoryException):
        return MemoryError()
    if system_error := _system_error(error):
        return system_error
    if isinstance(error, duckdb.IOException):
        return StoreError(str(error).splitlines()[0])
    return error


def is_the_machines(error: Exception) -> bool:
    """Whether DuckDB ran out of something, so that the input is not to blame."""
    return isinstance(error, duckdb.Error) and isinstance(explain(error), OSError | MemoryError)


def explain_reading(error: duckdb.Error, path: Path, name: str) -> Exception:
    """For an error that came while the file of the network `name` was attached."""
    if _LOCKED in str(error):
        return StoreError(
            f"The stored edges of {name!r} ({path}) cannot be locked for reading. "
            "If another program has them open, close them there or open them read-only."
        )
    explained = explain(error)
    if isinstance(explained, OSError | MemoryError) or not _is_damaged(path):
        return explained
    return Damaged(
        f"The stored edges of {name!r} ({path}) are damaged or missing. "
        "Import its file again with --replace, or remove it. No other network is affected."
    )


def _is_damaged(path: Path) -> bool:
    """Reads the whole file apart from the failed job, whose error may be about anything."""
    try:
        with duckdb.connect(config={**OFFLINE, "threads": 1, "memory_limit": _CHECK_MEMORY}) as checker:
            checker.execute(f"attach {literal(path)} as checked (type duckdb, read_only); use checked")
            tables = [name for (name,) in checker.sql("show tables").fetchall()]
            for table in {"edges", "participants", *tables}:
                checker.sql(f"select max(hash(columns(*))) from {identifier(table)}").fetchall()
    except duckdb.Error as error:
        return _LOCKED not in str(error) and not isinstance(explain(error), OSError | MemoryError)
    return False


def _system_error(error: duckdb.Error) -> OSError | None:
    """DuckDB passes on only the text of the system's errors."""
    path = re.search(r'"(/[^"]*)"', str(error))
    for code in (*_NO_ROOM, *_NO_ACCESS):
        if os.strerror(code) in str(error):
            return OSError(code, os.strerror(code), path[1] if path else None)
    return None
