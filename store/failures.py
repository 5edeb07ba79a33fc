"""What DuckDB's errors mean: damage to a network's file, or trouble that leaves the file whole."""

import errno
import os
import re
from pathlib import Path

import duckdb

from store.errors import Damaged, StoreError
from store.quoting import identifier, literal

OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_CHECK_MEMORY = "100MB"
_LOCKED = "Could not set lock"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENFILE, errno.EMFILE, errno.ENOMEM)
_NO_ACCESS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EIO, errno.ESTALE, errno.EPIPE)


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
