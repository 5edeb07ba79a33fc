"""Where an export or a report goes: a file appears whole or not at all, and replaces none unasked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pinf_tui.model.errors import Exists, PinfError
from store import files


@contextmanager
def destination(output: str, *, force: bool) -> Iterator[Path | BinaryIO]:
    """A temporary path that becomes `output` if the block succeeds, or a stream where that is a pipe or a device."""
    path = Path(output).expanduser()
    if path.is_dir():
        raise PinfError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise PinfError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    exists = Exists(f"{path} exists. Use --force to overwrite it.", "File exists", {"Overwrite it": {"force": True}})
    if path.exists() and not force:
        raise exists
    try:
        with files.replacing(path.resolve(), overwrite=force) as draft:
            yield draft
            if path.exists():
                draft.chmod(path.stat().st_mode)
    except FileExistsError:
        raise exists from None
